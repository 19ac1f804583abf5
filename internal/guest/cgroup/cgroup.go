//go:build linux

// Package cgroup gives a machine a control group of its own, on cgroup v1 or v2.
package cgroup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A Group is one control group: a folder in each hierarchy.
type Group []string

// Create makes the group, empty.
func (g Group) Create() error {
	for _, dir := range g {
		if err := os.Mkdir(dir, 0o755); err != nil {
			return fmt.Errorf("making a cgroup: %w", err)
		}
		if IsV2() {
			continue
		}
		// A new v1 cpuset has no CPU and no memory, and so admits no process.
		for _, file := range []string{"cpuset.cpus", "cpuset.mems"} {
			inherited, err := os.ReadFile(filepath.Join(filepath.Dir(dir), file))
			if err == nil {
				err = write(dir, file, string(inherited))
			}
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("making a cgroup: %w", err)
			}
		}
	}
	return nil
}

// join moves this process into the group.
func (g Group) join() error {
	for _, dir := range g {
		if err := write(dir, "cgroup.procs", strconv.Itoa(os.Getpid())); err != nil {
			return fmt.Errorf("joining a cgroup: %w", err)
		}
	}
	return nil
}

// Destroy kills every process in the group and below it, and removes it. A
// group that is gone, or was only partly made, is no error.
func (g Group) Destroy(ctx context.Context) error {
	tick := time.NewTicker(20 * time.Millisecond)
	defer tick.Stop()
	for {
		var busy error
		for _, top := range g {
			for _, dir := range deepestFirst(top) {
				if err := os.Remove(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
					busy = err
					killMembers(dir)
				}
			}
		}
		if !errors.Is(busy, unix.EBUSY) {
			return busy
		}
		select {
		case <-tick.C:
		case <-ctx.Done():
			return fmt.Errorf("waiting for a cgroup's processes to end: %w; last seen: %w", ctx.Err(), busy)
		}
	}
}

func killMembers(dir string) {
	members, _ := os.ReadFile(filepath.Join(dir, "cgroup.procs"))
	for member := range strings.FieldsSeq(string(members)) {
		// A member in another PID namespace is listed as 0, which kill would take to mean us.
		if pid, _ := strconv.Atoi(member); pid > 0 {
			_ = unix.Kill(pid, unix.SIGKILL)
		}
	}
	// On v1 a frozen process cannot die, and runc may have been killed between freeze and thaw.
	_ = write(dir, "freezer.state", "THAWED")
}

func deepestFirst(top string) []string {
	var dirs []string
	// Groups vanish during the walk; Destroy notices what matters when it removes them.
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			dirs = append(dirs, path)
		}
		return nil
	})
	slices.Reverse(dirs)
	return dirs
}

func write(dir, name, value string) error {
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(value)
	return errors.Join(err, file.Close())
}
