//go:build linux

package cgroup

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

const mountFlags = unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC

// Enter moves this process into the group, and mounts the group in a new root
// file system as if it were the whole tree. The new cgroup namespace is the
// calling thread's alone, so the caller stays locked to it and forks from it.
func (g Group) Enter(root string) error {
	var hierarchies []hierarchy
	if !IsV2() {
		var err error
		if hierarchies, err = ownHierarchies(); err != nil {
			return err
		}
	}
	if err := g.join(); err != nil {
		return err
	}
	if err := unix.Unshare(unix.CLONE_NEWCGROUP); err != nil {
		return fmt.Errorf("making a cgroup namespace: %w", err)
	}
	top := filepath.Join(root, mountPoint)
	if hierarchies == nil {
		return mountV2(top)
	}
	return mountV1(top, hierarchies)
}

func mountV1(top string, hierarchies []hierarchy) error {
	if err := unix.Mount("tmpfs", top, "tmpfs", mountFlags, "mode=755"); err != nil {
		return fmt.Errorf("mounting %s: %w", top, err)
	}
	for _, h := range hierarchies {
		name := strings.TrimPrefix(h.controllers, "name=")
		if err := os.Mkdir(filepath.Join(top, name), 0o755); err != nil {
			return err
		}
		if err := unix.Mount("cgroup", filepath.Join(top, name), "cgroup", mountFlags, h.controllers); err != nil {
			return fmt.Errorf("mounting the cgroup hierarchy %s: %w", name, err)
		}
		for alias := range strings.SplitSeq(name, ",") {
			if alias == name {
				continue
			}
			if err := os.Symlink(name, filepath.Join(top, alias)); err != nil {
				return err
			}
		}
	}
	return nil
}

func mountV2(top string) error {
	if err := unix.Mount("cgroup2", top, "cgroup2", mountFlags, ""); err != nil {
		return fmt.Errorf("mounting %s: %w", top, err)
	}
	// Only a group with no process of its own may hand controllers down.
	leaf := filepath.Join(top, "init")
	if err := os.Mkdir(leaf, 0o755); err != nil {
		return err
	}
	if err := (Group{leaf}).join(); err != nil {
		return err
	}
	controllers, err := os.ReadFile(filepath.Join(top, "cgroup.controllers"))
	if err != nil {
		return err
	}
	for controller := range strings.FieldsSeq(string(controllers)) {
		if err := write(top, "cgroup.subtree_control", "+"+controller); err != nil {
			return fmt.Errorf("enabling the cgroup controller %s: %w", controller, err)
		}
	}
	return nil
}
