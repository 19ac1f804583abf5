//go:build linux

// Command wedge-remedy runs one of the reference remedies, or one of the
// known-bad ones that prove the rules.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/kubewedge/wedge/internal/guest/remedy/command"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := command.Main(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "wedge-remedy:", err)
		os.Exit(1)
	}
}
