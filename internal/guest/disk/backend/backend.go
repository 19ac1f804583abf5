//go:build linux

// Package backend stands in for a cloud's block storage. Its disks are sparse
// images, and each attachment is a loop device of its own, so that two nodes
// share no more of a disk than they would in a cloud. Errors carry gRPC codes.
package backend

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/kubewedge/wedge/internal/guest/loop"
	"github.com/kubewedge/wedge/internal/protocol"
)

// A Backend keeps its disks in one folder, and loads them again after a restart.
type Backend struct {
	dir string

	mu       sync.Mutex
	state    state
	journal  *os.File
	inFlight map[subject]bool
	// completed has the last call on each subject, if that succeeded.
	completed map[subject]work
	// faultsReplaced is closed, and made anew, by Inject.
	faultsReplaced chan struct{}
}

// A subject is what a call acts on: a disk, its attachment to one node, or one of its snapshots.
type subject struct{ disk, node, snapshot string }

// work tells a repeat from another call on the same subject.
type work struct {
	call  string
	bytes int64
}

// Open loads the backend in dir, or starts an empty one.
func Open(dir string) (*Backend, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	saved, err := loadState(dir)
	if err != nil {
		return nil, err
	}
	for _, disk := range saved.Disks {
		for _, a := range disk.Attachments {
			if err := a.adopt(); err != nil {
				return nil, err
			}
		}
	}
	journal, err := os.OpenFile(filepath.Join(dir, journalFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	b := &Backend{
		dir: dir, state: saved, journal: journal,
		inFlight: map[subject]bool{}, completed: map[subject]work{}, faultsReplaced: make(chan struct{}),
	}
	return b, b.plugAgain()
}

// adopt reopens a device that a node's mount kept alive over a restart.
func (a *attachment) adopt() (err error) {
	if a.Ref == nil {
		return nil
	}
	if a.device, err = loop.Open(*a.Ref); errors.Is(err, loop.ErrGone) {
		a.Ref = nil
		return nil
	}
	return err
}

// Close closes the devices. Those that are mounted go on working.
func (b *Backend) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, disk := range b.state.Disks {
		for _, a := range disk.Attachments {
			if a.device != nil {
				// A node for a device that has gone could come to mean another's. The error leaves nothing to do.
				_ = a.unplug()
				a.device.Close()
			}
		}
	}
	return b.journal.Close()
}

// perform runs one call: injected faults first, then the change under the lock,
// then the journal. As in a cloud, a call goes on after its caller gives up, so
// a second one on the same subject is refused rather than allowed to overtake it.
// Once it has succeeded, a repeat finds the work done and meets no fault: that
// is how a caller learns the result of a call that outlasted its timeout.
func (b *Backend) perform(call *protocol.DiskCall, change func() error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	on, this := subject{call.Disk, call.Node, call.Snapshot}, work{call.Call, call.Bytes}
	if b.inFlight[on] {
		return status.Errorf(codes.Aborted, "an earlier call on disk %s is still in progress", call.Disk)
	}
	b.inFlight[on] = true
	defer delete(b.inFlight, on)

	b.describe(call)
	if b.completed[on] != this {
		if err := b.applyFaults(call); err != nil {
			return err
		}
	}
	Carry(call, change)
	delete(b.completed, on)
	if err := cmp.Or(b.save(), b.record(call), ErrorOf(*call)); err != nil {
		return err
	}
	b.completed[on] = this
	return nil
}

// describe adds to a call what the backend knows of its disk.
func (b *Backend) describe(call *protocol.DiskCall) {
	if disk, ok := b.state.Disks[call.Disk]; ok {
		call.Zone, call.Claim = disk.Zone, disk.Claim
	}
}
