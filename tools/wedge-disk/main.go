//go:build linux

// Command wedge-disk is the disk service: a CSI driver for loop-backed block
// devices, which runs inside a cluster's machines.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/kubewedge/wedge/internal/guest/disk/backend"
	"github.com/kubewedge/wedge/internal/guest/disk/filesystem"
	"github.com/kubewedge/wedge/internal/guest/disk/sidecar"
	"github.com/kubewedge/wedge/internal/protocol"
)

const usage = `usage: wedge-disk COMMAND

  hub         run the backend, the CSI controller service and the stand-in for EC2
  attacher    run the attacher
  node        run the CSI node service and register it with the kubelet
  sidecar     run the attacher, registrar or liveness-probe of any CSI driver

and, on the hub:
  ready       wait until the backend serves
  filesystem  print the kind that can grow while it is mounted here
  list        print the disks
  journal     print every call, and follow until standard input closes
  inject      replace the faults in force by the JSON array on standard input
  call        create, delete, attach or detach a disk, as the JSON on standard input says
  instance    tell the stand-in for EC2 of the machine that the JSON on standard input describes`

const (
	adminSocket      = protocol.DiskSocketDir + "/admin.sock"
	controllerSocket = protocol.DiskSocketDir + "/" + protocol.DiskControllerSocket
	readyTimeout     = 2 * time.Minute
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	command := run
	if filepath.Base(os.Args[0]) == "losetup" {
		command = losetup
	}
	err := command(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "wedge-disk:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return errors.New(usage)
	}
	name, args := args[0], args[1:]
	admin := backend.Client{Target: "unix:" + adminSocket}
	switch {
	case name == "hub":
		return hub(ctx, args)
	case name == "attacher":
		return attach(ctx, args)
	case name == "node":
		return node(ctx, args)
	case name == protocol.SidecarCommand:
		return sidecar.Run(ctx, args)
	case len(args) > 0:
		return errors.New(usage)
	case name == "ready":
		return ready(ctx)
	case name == "filesystem":
		return json.NewEncoder(os.Stdout).Encode(filesystem.Growable())
	case name == "list":
		return list()
	case name == "journal":
		return journal(ctx)
	case name == "inject":
		return exchange(func(faults []protocol.DiskFault) (any, error) { return protocol.None{}, admin.Inject(ctx, faults) })
	case name == "call":
		return exchange(func(request protocol.DiskRequest) (any, error) { return admin.Call(ctx, request) })
	case name == "instance":
		return exchange(func(i protocol.Instance) (any, error) { return protocol.None{}, admin.Report(ctx, i) })
	}
	return errors.New(usage)
}

func parse(flags *flag.FlagSet, args []string) error {
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("%s takes only flags, not %q", flags.Name(), flags.Arg(0))
	}
	return nil
}

func ready(ctx context.Context) error {
	var lastSeen error
	err := wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, readyTimeout, true, func(context.Context) (bool, error) {
		var conn net.Conn
		if conn, lastSeen = net.Dial("unix", controllerSocket); lastSeen != nil {
			return false, nil
		}
		return true, conn.Close()
	})
	if err != nil {
		return fmt.Errorf("%w; last seen: %v", err, lastSeen)
	}
	return nil
}

func list() error {
	disks, err := backend.List(protocol.DiskStateDir)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(disks)
}

func journal(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		// However the input ends, the reader has gone.
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	return backend.Follow(ctx, protocol.DiskStateDir, os.Stdout)
}

// exchange reads one JSON value, and prints the answer to it.
func exchange[In any](answer func(In) (any, error)) error {
	var in In
	decoder := json.NewDecoder(os.Stdin)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&in); err != nil {
		return fmt.Errorf("reading JSON from standard input: %w", err)
	}
	out, err := answer(in)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(out)
}
