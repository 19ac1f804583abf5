//go:build linux

package backend

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/kubewedge/wedge/internal/guest/loop"
	"github.com/kubewedge/wedge/internal/guest/statefile"
	"github.com/kubewedge/wedge/internal/protocol"
)

const stateName = "state"

// A Spec describes a disk.
type Spec struct {
	// Zone is empty for a disk that any node can attach.
	Zone             string `json:"zone"`
	Bytes            int64  `json:"bytes"`
	MultiAttach      bool   `json:"multiAttach,omitempty"`
	OfflineExpansion bool   `json:"offlineExpansion,omitempty"`
	// Source is the snapshot or disk that this one began as a copy of.
	Source string `json:"source,omitempty"`
	// Claim is the one that the provisioner made the disk for, if it said.
	Claim  string `json:"claim,omitempty"`
	ByStep bool   `json:"byStep,omitempty"`
}

// A Node is a machine that disks can be attached to.
type Node struct {
	Name string `json:"name"`
	Zone string `json:"zone"`
	// AttachLimit is zero for no limit.
	AttachLimit int `json:"attachLimit,omitempty"`
}

type state struct {
	Disks     map[string]*storedDisk `json:"disks"`
	Nodes     map[string]Node        `json:"nodes"`
	Snapshots map[string]Snapshot    `json:"snapshots"`
	Faults    []*fault               `json:"faults"`
}

type storedDisk struct {
	Spec
	Attachments map[string]*attachment `json:"attachments"`
}

func (d *storedDisk) nodes() []string { return slices.Sorted(maps.Keys(d.Attachments)) }

// An attachment has no device until its node asks for one.
type attachment struct {
	Ref *loop.Ref `json:"device,omitempty"`
	// Path is where Plug has shown the device.
	Path   string `json:"path,omitempty"`
	device *loop.Device
}

func loadState(dir string) (state, error) {
	s := state{Disks: map[string]*storedDisk{}, Nodes: map[string]Node{}, Snapshots: map[string]Snapshot{}}
	file := statefile.Path(dir, stateName)
	if err := statefile.Load(file, &s); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s, fmt.Errorf("reading %s: %w", file, err)
	}
	return s, nil
}

func (b *Backend) save() error { return statefile.Save(b.dir, stateName, b.state) }

// List returns the disks in dir, whether or not their backend is running.
func List(dir string) ([]protocol.Disk, error) {
	if err := checkBackendDir(dir); err != nil {
		return nil, err
	}
	s, err := loadState(dir)
	if err != nil {
		return nil, err
	}
	disks := []protocol.Disk{}
	for _, id := range slices.Sorted(maps.Keys(s.Disks)) {
		d := s.Disks[id]
		disks = append(disks, protocol.Disk{ID: id, Zone: d.Zone, Size: d.Bytes, AttachedTo: d.nodes(), ByStep: d.ByStep})
	}
	return disks, nil
}

// checkBackendDir keeps the wrong machine from passing for a backend with no disks.
func checkBackendDir(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, journalFile)); err != nil {
		return fmt.Errorf("no disk backend has run here; use the control-plane machine of a cluster with disks: %w", err)
	}
	return nil
}

const journalFile = "journal.jsonl"

func (b *Backend) record(call *protocol.DiskCall) error {
	call.Time = time.Now()
	if err := json.NewEncoder(b.journal).Encode(call); err != nil {
		return fmt.Errorf("writing the journal: %w", err)
	}
	return nil
}

// Follow copies the journal in dir to out as it grows, across restarts of the
// backend. When the context ends, it copies what is left and returns.
func Follow(ctx context.Context, dir string, out io.Writer) error {
	if err := checkBackendDir(dir); err != nil {
		return err
	}
	journal, err := os.Open(filepath.Join(dir, journalFile))
	if err != nil {
		return err
	}
	defer journal.Close()
	writes, err := watchWrites(journal.Name())
	if err != nil {
		return fmt.Errorf("watching the journal (is fs.inotify.max_user_instances too low?): %w", err)
	}
	defer writes.Close()
	defer context.AfterFunc(ctx, func() { writes.Close() })()

	events := make([]byte, 4096)
	for {
		last := ctx.Err() != nil
		if _, err := io.Copy(out, journal); err != nil || last {
			return err
		}
		if _, err := writes.Read(events); err != nil && ctx.Err() == nil {
			return err
		}
	}
}

func watchWrites(path string) (*os.File, error) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, err
	}
	writes := os.NewFile(uintptr(fd), "inotify")
	if _, err := unix.InotifyAddWatch(fd, path, unix.IN_MODIFY); err != nil {
		writes.Close()
		return nil, err
	}
	return writes, nil
}
