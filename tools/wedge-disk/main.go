//go:build linux

// Command wedge-disk is the disk service: a CSI driver for loop-backed block
// devices, which runs inside a cluster's machines.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/kubewedge/wedge/internal/guest/disk/command"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := command.Main(ctx, os.Args[1:], os.Stdin, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "wedge-disk:", err)
		os.Exit(1)
	}
}
