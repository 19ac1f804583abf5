//go:build linux

package clock

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	// patience bounds the wait for idleness. A program that never rests then
	// sees about one advance a second, instead of stopping the clock for all.
	patience = time.Second
	// lookAgain is the pause between two looks at busy programs.
	lookAgain = 2 * time.Millisecond
)

// A Clock is shared by the programs that it starts. The zero value is ready,
// and level with real time.
type Clock struct {
	mu      sync.Mutex
	seconds uint64 // how far ahead of real time
	fast    []*process

	advancing sync.Mutex // held for a whole advance; guards census
	census    census
}

// Available says why no Clock can work here, or returns nil.
func Available() error {
	// The probe is killed where it was stopped, so none of its code runs.
	probe := exec.Command("/proc/self/exe")
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	p, err := startPatched(probe)
	if err != nil {
		return err
	}
	abandon(probe)
	p.close()
	return nil
}

// Start takes the place of cmd.Start; the caller still waits for cmd. The
// program joins the clock where it stands now.
func (c *Clock) Start(cmd *exec.Cmd) error {
	// Only the thread that started a tracee may control it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	p, err := startPatched(cmd)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := errors.Join(p.setOffset(c.seconds), p.detach()); err != nil {
		abandon(cmd)
		p.close()
		return fmt.Errorf("starting %s on the faster clock: %w", cmd.Path, err)
	}
	c.fast = append(c.fast, p)
	return nil
}

// Advance moves the clock ahead by a whole number of seconds, and has the
// timers that this makes due fire at once. First it waits, for a second at
// most, until its own programs and the busy ones (the servers that they call,
// by process id) have nothing left to do.
func (c *Clock) Advance(ctx context.Context, by time.Duration, busy ...int) error {
	if by <= 0 || by%time.Second != 0 {
		return fmt.Errorf("the clock advances by a positive, whole number of seconds, not by %v", by)
	}
	c.advancing.Lock()
	defer c.advancing.Unlock()
	if err := c.awaitIdle(ctx, append(c.pids(), busy...)); err != nil {
		return err
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	c.seconds += uint64(by / time.Second)
	var failures []error
	c.fast = slices.DeleteFunc(c.fast, func(p *process) bool {
		err := p.setOffset(c.seconds)
		if errors.Is(err, errGone) {
			p.close()
			return true
		}
		failures = append(failures, err)
		return false
	})
	for _, p := range c.fast {
		c.census.wake(p.pid)
	}
	return errors.Join(failures...)
}

func (c *Clock) pids() []int {
	c.mu.Lock()
	defer c.mu.Unlock()
	var pids []int
	for _, p := range c.fast {
		pids = append(pids, p.pid)
	}
	return pids
}

func (c *Clock) awaitIdle(ctx context.Context, pids []int) error {
	deadline := time.Now().Add(patience)
	ticker := time.NewTicker(lookAgain)
	defer ticker.Stop()
	for ctx.Err() == nil {
		c.census.update(pids)
		if c.census.idle() || time.Now().After(deadline) {
			return nil
		}
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
	return fmt.Errorf("waiting for processes %v to fall idle: %w", pids, context.Cause(ctx))
}
