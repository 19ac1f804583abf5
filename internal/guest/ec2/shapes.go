package ec2

import (
	"cmp"

	"github.com/kubewedge/wedge/internal/protocol"
)

// volumeTypes has the limits of each. Sizes are in GiB, and a type with no IOPS takes no such parameter.
var volumeTypes = map[string]struct{ minSize, maxSize, minIOPS, maxIOPS int }{
	"gp2": {1, 16 << 10, 0, 0}, "gp3": {1, 64 << 10, 3000, 80_000},
	"io1": {4, 16 << 10, 100, 64_000}, "io2": {4, 64 << 10, 100, 256_000},
	"st1": {125, 16 << 10, 0, 0}, "sc1": {125, 16 << 10, 0, 0}, "standard": {1, 1 << 10, 0, 0},
}

const gp3Throughput = 125

func (s Shape) bytes() int64 { return int64(s.Size) << 30 }

// shape gives what the request makes of an old one, which it may not shrink.
func (r *request) shape(old Shape, multiAttach bool) (Shape, error) {
	iops, throughput := r.number("Iops"), r.number("Throughput")
	s := Shape{Size: cmp.Or(r.number("Size"), old.Size), Type: cmp.Or(r.text("VolumeType"), old.Type)}
	limits, known := volumeTypes[s.Type]
	if limits.maxIOPS > 0 {
		s.IOPS = cmp.Or(iops, old.IOPS)
	}
	if s.Type == "gp3" {
		s.IOPS, s.Throughput = max(s.IOPS, limits.minIOPS), cmp.Or(throughput, old.Throughput, gp3Throughput)
	}
	switch {
	case !known:
		return s, refuse("UnknownVolumeType", "Unsupported volume type '%s'.", s.Type)
	case iops > 0 && s.IOPS == 0, throughput > 0 && s.Throughput == 0,
		multiAttach && s.Type != "io1" && s.Type != "io2":
		return s, refuse(invalidCombination, "One of iops, throughput and multi-attach is not for %s volumes.", s.Type)
	case s.IOPS > limits.maxIOPS:
		return s, refuse(invalidValue, "Volume iops of %d is too high; maximum is %d.", s.IOPS, limits.maxIOPS)
	case s.IOPS < limits.minIOPS:
		return s, refuse(invalidValue, "Volume iops of %d is too low; minimum is %d.", s.IOPS, limits.minIOPS)
	case s.Size < max(old.Size, limits.minSize):
		return s, refuse(invalidValue, "Volume of %dGiB is too small; minimum is %dGiB.",
			s.Size, max(old.Size, limits.minSize))
	case s.Size > limits.maxSize:
		return s, refuse(invalidValue, "Volume of %dGiB is too large; maximum is %dGiB.", s.Size, limits.maxSize)
	case s.bytes() > protocol.MaxDiskBytes:
		return s, errLacks("volumes of more than %d TiB", protocol.MaxDiskBytes>>40)
	}
	return s, nil
}
