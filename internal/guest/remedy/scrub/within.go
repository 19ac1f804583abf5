//go:build linux

package scrub

import (
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// within runs work, and any command that it starts, with the mounts and the root
// folder of another process. It uses a thread of its own, which ends with it.
func within(pid int, work func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		// The main thread never ends, and would keep the namespace's mounts alive.
		if unix.Gettid() == unix.Getpid() {
			defer runtime.UnlockOSThread()
			done <- within(pid, work)
			return
		}
		if err := enter(pid); err != nil {
			done <- fmt.Errorf("entering the mount namespace of process %d: %w", pid, err)
			return
		}
		done <- work()
	}()
	return <-done
}

func enter(pid int) error {
	namespace, err := os.Open(fmt.Sprintf("/proc/%d/ns/mnt", pid))
	if err != nil {
		return err
	}
	defer namespace.Close()
	root, err := os.Open(fmt.Sprintf("/proc/%d/root", pid))
	if err != nil {
		return err
	}
	defer root.Close()
	// A thread may change namespace only once it has a root and a working folder of its own.
	if err := unix.Unshare(unix.CLONE_FS); err != nil {
		return err
	}
	if err := unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNS); err != nil {
		return err
	}
	if err := root.Chdir(); err != nil {
		return err
	}
	return unix.Chroot(".")
}
