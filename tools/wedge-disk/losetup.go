//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/kubewedge/wedge/internal/guest/loop"
)

const (
	// holdersDir has a file for each device, with the id of the process that keeps it.
	holdersDir = "/run/wedge-losetup"
	holdFlag   = "--hold"
)

// losetup takes the place of that program for a kubelet, which locks a raw volume with a loop device. The real
// program's device would outlive the node. This one's lasts as long as a process of the node holds it open.
func losetup(ctx context.Context, args []string) error {
	switch {
	case len(args) == 1 && args[0] == holdFlag:
		<-ctx.Done()
		return nil
	case len(args) == 2 && args[0] == "-f":
		return hold(args[1])
	case len(args) == 2 && args[0] == "-d" && release(args[1]):
		return nil
	}
	for _, dir := range []string{"/usr/sbin", "/sbin", "/usr/bin"} {
		// This returns only if there is no such program.
		_ = syscall.Exec(filepath.Join(dir, "losetup"), os.Args, os.Environ())
	}
	return fmt.Errorf("the host has no losetup to run with %q", args)
}

func hold(file string) error {
	device, err := loop.Attach(file)
	if err != nil {
		return err
	}
	defer device.Close()
	held, err := os.Open(device.Path)
	if err != nil {
		return err
	}
	defer held.Close()
	holder := exec.Command("/proc/self/exe", holdFlag)
	holder.Args[0], holder.Stdin, holder.SysProcAttr = "losetup", held, &syscall.SysProcAttr{Setsid: true}
	if err := os.MkdirAll(holdersDir, 0o700); err != nil {
		return err
	}
	if err := holder.Start(); err != nil {
		return err
	}
	return os.WriteFile(holderFile(device.Path), []byte(strconv.Itoa(holder.Process.Pid)), 0o600)
}

// release reports false for a device that hold did not make.
func release(device string) bool {
	text, _ := os.ReadFile(holderFile(device))
	pid, err := strconv.Atoi(string(text))
	if err != nil {
		return false
	}
	// The id may have passed to another process.
	if held, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/0", pid)); held == device {
		_ = syscall.Kill(pid, syscall.SIGKILL) // It may have ended since.
	}
	return os.Remove(holderFile(device)) == nil
}

func holderFile(device string) string { return filepath.Join(holdersDir, filepath.Base(device)) }
