//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/kubewedge/wedge/internal/guest/agent"
)

// startupWait covers an agent that systemd or a kubelet has only just started.
const startupWait = 10 * time.Second

func call(ctx context.Context, args []string) error {
	if len(args) != 1 {
		return errors.New("usage: wedge-agent call METHOD < input.json")
	}
	input, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	if len(bytes.TrimSpace(input)) == 0 {
		input = []byte("{}")
	}
	client := agent.NewClient(agent.Socket)
	defer client.Disconnect()
	tick := time.NewTicker(50 * time.Millisecond)
	defer tick.Stop()
	for began := time.Now(); ; <-tick.C {
		output, err := client.CallJSON(ctx, args[0], input)
		if err == nil {
			_, err = fmt.Printf("%s\n", output)
			return err
		}
		notListening := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED)
		if !notListening || time.Since(began) > startupWait {
			return err
		}
	}
}
