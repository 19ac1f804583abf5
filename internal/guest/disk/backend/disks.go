//go:build linux

package backend

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/kubewedge/wedge/internal/protocol"
)

// MinBytes is the size of the smallest disk, which has room for a journal.
const MinBytes = 16 << 20

func idFor(kind, name string) string {
	return fmt.Sprintf("%s-%.8x", kind, sha256.Sum256([]byte(name)))
}

// Create makes the disk of that name, unless it exists, and returns its id and
// what it really is.
func (b *Backend) Create(name string, spec Spec) (string, Spec, error) {
	id := idFor("disk", name)
	call := protocol.DiskCall{Call: protocol.DiskCreate, Disk: id, Claim: spec.Claim, Zone: spec.Zone, Bytes: spec.Bytes}
	err := b.perform(&call, func() (err error) {
		if b.state.Disks[id] == nil {
			err = b.create(id, spec)
		}
		if err == nil {
			spec = b.state.Disks[id].Spec
		}
		return err
	})
	return id, spec, err
}

func (b *Backend) create(id string, spec Spec) error {
	spec.Bytes = max(spec.Bytes, MinBytes)
	if err := checkSize(spec.Bytes); err != nil {
		return err
	}
	if err := b.checkSource(spec); err != nil {
		return err
	}
	if err := b.makeImage(id, spec.Source, spec.Bytes); err != nil {
		return err
	}
	b.state.Disks[id] = &storedDisk{Spec: spec, Attachments: map[string]*attachment{}}
	return nil
}

// checkSource lets a snapshot be restored in any zone, but a disk be cloned only in its own.
func (b *Backend) checkSource(spec Spec) error {
	disk, least := b.state.Disks[spec.Source], b.state.Snapshots[spec.Source].Bytes
	switch {
	case spec.Source == "":
		return nil
	case disk == nil && least == 0:
		return status.Errorf(codes.NotFound, "the source %s does not exist", spec.Source)
	case disk != nil && spec.Zone != "" && disk.Zone != "" && disk.Zone != spec.Zone:
		return status.Errorf(codes.ResourceExhausted, "disk %s can be cloned only in zone %s", spec.Source, disk.Zone)
	case disk != nil:
		least = disk.Bytes
	}
	if spec.Bytes < least {
		return status.Errorf(codes.OutOfRange, "the source %s has %d bytes, more than %d", spec.Source, least, spec.Bytes)
	}
	return nil
}

func checkSize(bytes int64) error {
	if bytes > protocol.MaxDiskBytes {
		return status.Errorf(codes.OutOfRange, "a disk has at most %d TiB, not %d bytes", protocol.MaxDiskBytes>>40, bytes)
	}
	return nil
}

// Delete removes a disk that is attached nowhere. A missing disk is no error.
func (b *Backend) Delete(id string) error {
	return b.perform(&protocol.DiskCall{Call: protocol.DiskDelete, Disk: id}, func() error { return b.delete(id) })
}

func (b *Backend) delete(id string) error {
	disk, ok := b.state.Disks[id]
	if !ok {
		return nil
	}
	if len(disk.Attachments) > 0 {
		return errInUse(id, disk)
	}
	if err := b.removeImage(id); err != nil {
		return err
	}
	delete(b.state.Disks, id)
	return nil
}

// Expand grows a disk to at least that size, and returns its size. Its nodes see that at once.
func (b *Backend) Expand(id string, bytes int64) (size int64, err error) {
	err = b.perform(&protocol.DiskCall{Call: protocol.DiskExpand, Disk: id, Bytes: bytes}, func() error {
		err := b.expand(id, bytes)
		if err == nil {
			size = b.state.Disks[id].Bytes
		}
		return err
	})
	return size, err
}

func (b *Backend) expand(id string, size int64) error {
	disk, ok := b.state.Disks[id]
	if !ok {
		return errNoDisk(id)
	}
	if size <= disk.Bytes {
		return nil
	}
	if err := checkSize(size); err != nil {
		return err
	}
	if disk.OfflineExpansion && len(disk.Attachments) > 0 {
		return errInUse(id, disk)
	}
	if err := os.Truncate(b.image(id), size); err != nil {
		return err
	}
	for _, a := range disk.Attachments {
		if a.device != nil {
			if err := a.device.Grow(); err != nil {
				return err
			}
		}
	}
	disk.Bytes = size
	return nil
}

// Describe returns a disk's spec, and the nodes that have it.
func (b *Backend) Describe(id string) (spec Spec, nodes []string, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	disk, ok := b.state.Disks[id]
	if !ok {
		return spec, nil, errNoDisk(id)
	}
	return disk.Spec, disk.nodes(), nil
}

func errNoDisk(id string) error { return status.Errorf(codes.NotFound, "disk %s does not exist", id) }

func errInUse(id string, disk *storedDisk) error {
	return status.Errorf(codes.FailedPrecondition, "disk %s is attached to %s", id, strings.Join(disk.nodes(), ", "))
}
