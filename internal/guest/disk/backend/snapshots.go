//go:build linux

package backend

import (
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/kubewedge/wedge/internal/protocol"
)

// A Snapshot is a copy of a disk at one moment. It outlives the disk.
type Snapshot struct {
	ID    string    `json:"id"`
	Disk  string    `json:"disk"`
	Claim string    `json:"claim,omitempty"`
	Bytes int64     `json:"bytes"`
	Taken time.Time `json:"taken"`
}

// TakeSnapshot makes the snapshot of that name, unless it exists.
func (b *Backend) TakeSnapshot(name, diskID string) (taken Snapshot, err error) {
	id := idFor("snapshot", name)
	err = b.perform(&protocol.DiskCall{Call: protocol.DiskSnapshot, Disk: diskID, Snapshot: id}, func() error {
		err := b.snapshot(id, diskID)
		taken = b.state.Snapshots[id]
		return err
	})
	return taken, err
}

func (b *Backend) snapshot(id, diskID string) error {
	taken, disk := b.state.Snapshots[id], b.state.Disks[diskID]
	switch {
	case taken.Disk == diskID:
		return nil
	case taken.ID != "":
		return status.Errorf(codes.AlreadyExists, "the snapshot %s is one of disk %s", id, taken.Disk)
	case disk == nil:
		return errNoDisk(diskID)
	}
	if err := b.makeImage(id, diskID, disk.Bytes); err != nil {
		return err
	}
	b.state.Snapshots[id] = Snapshot{ID: id, Disk: diskID, Claim: disk.Claim, Bytes: disk.Bytes, Taken: time.Now()}
	return nil
}

// DeleteSnapshot removes a snapshot. A missing one is no error.
func (b *Backend) DeleteSnapshot(id string) error {
	found, _ := lo.Find(b.Snapshots(), func(s Snapshot) bool { return s.ID == id })
	call := protocol.DiskCall{Call: protocol.DiskDeleteSnapshot, Disk: found.Disk, Claim: found.Claim, Snapshot: id}
	return b.perform(&call, func() error { return b.deleteSnapshot(id) })
}

func (b *Backend) deleteSnapshot(id string) error {
	if _, exists := b.state.Snapshots[id]; !exists {
		return nil
	}
	delete(b.state.Snapshots, id)
	return b.removeImage(id)
}

// Snapshots lists them all, by id.
func (b *Backend) Snapshots() []Snapshot {
	b.mu.Lock()
	defer b.mu.Unlock()
	all := lo.Values(b.state.Snapshots)
	slices.SortFunc(all, func(a, b Snapshot) int { return strings.Compare(a.ID, b.ID) })
	return all
}
