//go:build linux

// Package remote runs commands on a machine that shares this kernel. The
// caller hands three pipes over a Unix socket, and the machine's agent starts
// the command on them: it is then the machine's own process in every respect,
// and dies with it.
package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// Socket is where a machine takes commands.
const Socket = "/run/wedge-agent/exec.sock"

// killWait bounds the wait for a cancelled command, which may be stuck in the kernel.
const killWait = 2 * time.Second

type result struct {
	Error string `json:"error,omitempty"`
}

// Run returns when the command has ended and its output is delivered. It kills
// the command when the context ends. Either stream may be nil.
func Run(ctx context.Context, socket string, args []string, stdin io.Reader, stdout io.Writer) error {
	dialed, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return fmt.Errorf("the machine does not answer: %w", err)
	}
	conn := dialed.(*net.UnixConn)
	defer conn.Close()
	pipes, err := handOver(conn, args)
	defer closeAll(pipes)
	if err != nil {
		return fmt.Errorf("sending the command: %w", err)
	}
	defer context.AfterFunc(ctx, func() {
		_ = conn.CloseWrite()
		_ = conn.SetReadDeadline(time.Now().Add(killWait))
		closeAll(pipes)
	})()

	// A reader may block for good, so nothing waits for this copy.
	unreadable := make(chan error, 1)
	go func() {
		defer pipes[0].Close()
		if stdin == nil {
			return
		}
		if _, err := io.Copy(pipes[0], stdin); err != nil && !errors.Is(err, unix.EPIPE) && !errors.Is(err, os.ErrClosed) {
			unreadable <- fmt.Errorf("reading its input: %w", err)
		}
	}()
	var stderr bytes.Buffer
	var output errgroup.Group
	output.Go(func() error { return drain(stdout, pipes[1]) })
	output.Go(func() error { return drain(&stderr, pipes[2]) })

	var ended result
	lost := json.NewDecoder(conn).Decode(&ended)
	undelivered := output.Wait()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case lost != nil:
		return fmt.Errorf("the machine went away: %w", lost)
	case undelivered != nil:
		return fmt.Errorf("delivering its output: %w", undelivered)
	case len(unreadable) > 0:
		return <-unreadable
	case ended.Error != "" && stderr.Len() > 0:
		return fmt.Errorf("%s: %s", ended.Error, bytes.TrimSpace(stderr.Bytes()))
	case ended.Error != "":
		return errors.New(ended.Error)
	}
	return nil
}

// handOver sends the command with its standard streams, and returns our ends of them.
func handOver(conn *net.UnixConn, args []string) (ours []*os.File, err error) {
	var theirs []int
	for stream := range 3 {
		near, far, err := os.Pipe()
		if err != nil {
			return ours, err
		}
		if stream == unix.Stdin {
			near, far = far, near
		}
		defer far.Close()
		ours, theirs = append(ours, near), append(theirs, int(far.Fd()))
	}
	if _, _, err := conn.WriteMsgUnix([]byte{0}, unix.UnixRights(theirs...), nil); err != nil {
		return ours, err
	}
	return ours, json.NewEncoder(conn).Encode(args)
}

// drain closes the pipe, so that a command whose output is refused does not block.
func drain(to io.Writer, pipe *os.File) error {
	defer pipe.Close()
	if to == nil {
		to = io.Discard
	}
	_, err := io.Copy(to, pipe)
	return err
}

func closeAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}
