package ec2

import (
	"cmp"
	"slices"
	"time"

	"github.com/samber/lo"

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
	case iops > 0 && s.IOPS == 0, throughput > 0 && s.Throughput == 0, multiAttach && s.Type != "io1" && s.Type != "io2":
		return s, refuse(invalidCombination, "One of iops, throughput and multi-attach is not for %s volumes.", s.Type)
	case s.IOPS > limits.maxIOPS:
		return s, refuse(invalidValue, "Volume iops of %d is too high; maximum is %d.", s.IOPS, limits.maxIOPS)
	case s.IOPS < limits.minIOPS:
		return s, refuse(invalidValue, "Volume iops of %d is too low; minimum is %d.", s.IOPS, limits.minIOPS)
	case s.Size < max(old.Size, limits.minSize):
		return s, refuse(invalidValue, "Volume of %dGiB is too small; minimum is %dGiB.", s.Size, max(old.Size, limits.minSize))
	case s.Size > limits.maxSize:
		return s, refuse(invalidValue, "Volume of %dGiB is too large; maximum is %dGiB.", s.Size, limits.maxSize)
	case s.bytes() > protocol.MaxDiskBytes:
		return s, errLacks("volumes of more than %d TiB", protocol.MaxDiskBytes>>40)
	}
	return s, nil
}

const (
	modifying  = "modifying"
	optimizing = "optimizing"

	modifyTime   = 2 * time.Second
	optimizeTime = time.Minute
	// A volume can be modified so many times in a day.
	modificationsPerDay = 4
)

// A modification is a volume's latest.
type modification struct {
	State            string
	Original, Target Shape
	// Starts has that of each so far.
	Starts []time.Time
	Next   *transition
}

func modifyVolume(r *request) (any, error) {
	v, err := volumes.find(r, r.Volumes, "VolumeId")
	if err != nil {
		return nil, err
	}
	target, err := r.shape(v.Shape, v.MultiAttach)
	if err := cmp.Or(err, v.checkUsable(), r.mayProceed()); err != nil {
		return nil, err
	}
	last, now := lo.FromPtr(v.Modification), r.cloud.now()
	today := slices.DeleteFunc(slices.Clone(last.Starts), func(t time.Time) bool { return now.Sub(t) > 24*time.Hour })
	switch {
	case last.Next != nil:
		return nil, refuse("IncorrectModificationState", "Volume %s cannot be modified while it is %s.", v.ID, last.State)
	case len(today) >= modificationsPerDay:
		return nil, refuse("VolumeModificationRateExceeded", "Volume %s has been modified too often in 24 hours.", v.ID)
	}
	v.Modification = &modification{modifying, v.Shape, target, append(today, now), r.after(modifyTime)}
	return struct {
		Modification any `xml:"volumeModification"`
	}{modificationOf(v)}, nil
}

// advanceModification gives the volume its new size as it begins to optimize.
func (c *Cloud) advanceModification(v *Volume) error {
	m := v.Modification
	if m.State == optimizing {
		m.State = completed
		return nil
	}
	if v.Shape, m.State, m.Next = m.Target, optimizing, c.after(optimizeTime); v.Size == m.Original.Size || v.State == deleting {
		return nil
	}
	line := v.line(protocol.DiskExpand)
	line.Bytes = v.bytes()
	return c.backend.Apply(line)
}

func describeModifications(r *request) (any, error) {
	if _, err := volumes.known(r, r.Volumes, r.list("VolumeId")); err != nil {
		return nil, err
	}
	modified := volumes
	modified.set, modified.notFound, modified.noun = "volumeModificationSet", "InvalidVolumeModification.NotFound", "modification"
	return modified.describeAs(r, lo.Filter(r.Volumes, func(v *Volume, _ int) bool { return v.Modification != nil }), modificationOf)
}

func modificationOf(v *Volume) any {
	m := v.Modification
	return struct {
		Volume       string    `xml:"volumeId"`
		State        string    `xml:"modificationState"`
		Start        time.Time `xml:"startTime"`
		OriginalSize int       `xml:"originalSize"`
		OriginalType string    `xml:"originalVolumeType"`
		Size         int       `xml:"targetSize"`
		Type         string    `xml:"targetVolumeType"`
		IOPS         int       `xml:"targetIops,omitempty"`
		Throughput   int       `xml:"targetThroughput,omitempty"`
	}{
		v.ID, m.State, m.Starts[len(m.Starts)-1], m.Original.Size, m.Original.Type,
		m.Target.Size, m.Target.Type, m.Target.IOPS, m.Target.Throughput,
	}
}
