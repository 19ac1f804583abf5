//go:build linux

package backend

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/kubewedge/wedge/internal/guest/loop"
	"github.com/kubewedge/wedge/internal/protocol"
)

// This file serves the stand-in for EC2, which has rules of its own, and meets faults at its calls.

// Meet lets a call to EC2 run into the delays, and returns the faults that have caught it and are still in force.
func (b *Backend) Meet(call *protocol.DiskCall) (caught []protocol.DiskFault, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	// The caller decides what the call answers.
	met := *call
	err = b.applyFaults(&met)
	call.Faults = met.Faults
	for _, f := range b.state.Faults {
		if slices.Contains(call.Faults, f.Number) && f.matches(*call) {
			caught = append(caught, f.DiskFault)
		}
	}
	return caught, err
}

// offered faults may make no difference to a call, which only EC2 can tell. A delay always makes one.
func (f *fault) offered() bool { return f.Cloud.On && f.Delay == 0 }

// Offer returns the other faults that are for the call. None has caught it until it is given to Count.
func (b *Backend) Offer(call protocol.DiskCall) (faults []protocol.DiskFault) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, f := range b.state.Faults {
		if f.offered() && !f.spent() && f.matches(call) && !slices.Contains(call.Faults, f.Number) {
			faults = append(faults, f.DiskFault)
		}
	}
	return faults
}

// Count notes that the faults of those numbers have caught the call.
func (b *Backend) Count(call *protocol.DiskCall, numbers []int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, f := range b.state.Faults {
		if slices.Contains(numbers, f.Number) && !slices.Contains(call.Faults, f.Number) {
			f.count(call)
		}
	}
}

// InForce reports whether the fault of that number has yet to be lifted.
func (b *Backend) InForce(number int) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.ContainsFunc(b.state.Faults, func(f *fault) bool { return f.Number == number })
}

// Make creates the disk that a line of the journal describes.
func (b *Backend) Make(line protocol.DiskCall, source string, multiAttach bool) error {
	spec := Spec{Zone: line.Zone, Bytes: line.Bytes, Claim: line.Claim, Source: source, MultiAttach: multiAttach}
	return b.change(&line, func() error { return b.create(line.Disk, spec) })
}

// Apply makes any other change that such a line describes.
func (b *Backend) Apply(line protocol.DiskCall) error {
	return b.change(&line, func() error {
		switch line.Call {
		case protocol.DiskAttach:
			return b.attach(line.Disk, line.Node)
		case protocol.DiskDetach:
			return b.detach(&line)
		case protocol.DiskDelete:
			return b.delete(line.Disk)
		case protocol.DiskExpand:
			return b.expand(line.Disk, line.Bytes)
		case protocol.DiskSnapshot:
			return b.snapshot(line.Snapshot, line.Disk)
		case protocol.DiskDeleteSnapshot:
			return b.deleteSnapshot(line.Snapshot)
		}
		return fmt.Errorf("%q is no change to a disk", line.Call)
	})
}

func (b *Backend) change(line *protocol.DiskCall, work func() error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := work(); err != nil {
		return fmt.Errorf("the %s of disk %s: %w", line.Call, line.Disk, err)
	}
	return cmp.Or(b.save(), b.record(line))
}

// Plug makes a node for an attached disk's device at that path, which lasts until the disk is detached.
func (b *Backend) Plug(id, node, path string) error {
	return b.onDevice(id, node, func(device *loop.Device) error {
		a := b.state.Disks[id].Attachments[node]
		if err := a.unplug(); err != nil {
			return err
		}
		a.Path = path
		return cmp.Or(b.save(), device.Show(path))
	})
}

// plugAgain is for after a restart, when a device that nothing had mounted has gone, and its number may be another's.
func (b *Backend) plugAgain() (err error) {
	for id, disk := range b.state.Disks {
		for node, a := range disk.Attachments {
			if a.Path != "" {
				err = errors.Join(err, b.Plug(id, node, a.Path))
			}
		}
	}
	return err
}

func (a *attachment) unplug() error {
	if err := os.Remove(a.Path); a.Path != "" && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Mounted reports whether the node has the disk mounted, or in use as a raw device.
func (b *Backend) Mounted(id, node string) (bool, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if disk := b.state.Disks[id]; disk != nil && disk.Attachments[node] != nil && disk.Attachments[node].device != nil {
		return disk.Attachments[node].device.Mounted()
	}
	return false, nil
}
