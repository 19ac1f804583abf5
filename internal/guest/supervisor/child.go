package supervisor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/kubewedge/wedge/internal/guest/statefile"
	"github.com/kubewedge/wedge/internal/protocol"
)

const (
	// stopGrace is short because an API server with open watches would
	// otherwise take a minute to leave.
	stopGrace = 2 * time.Second
	// The pause before a restart doubles from the first to the last of these.
	firstBackoff = 100 * time.Millisecond
	lastBackoff  = 5 * time.Second
	// steadyAfter is how long a process must last for its crashes to be forgotten.
	steadyAfter = 10 * time.Second
)

// A child is a service that the supervisor runs itself.
type child struct {
	options Options
	process atomic.Int64
	crashes atomic.Int64

	mu   sync.Mutex
	spec protocol.Service
	// halt ends the process and its restarts. It is nil while the service is stopped.
	halt func()
}

func (c *child) replace(spec protocol.Service) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopLocked()
	c.spec = spec
	return c.resetLocked(!spec.Stopped)
}

func (c *child) setRunning(_ context.Context, running bool) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if running && c.process.Load() != 0 {
		return nil
	}
	return c.resetLocked(running)
}

// resetLocked ends the process, or the pause after its crash, and starts another if asked to.
// It saves the outcome for the machine's next boot.
func (c *child) resetLocked(running bool) error {
	c.stopLocked()
	if running {
		if err := c.startLocked(); err != nil {
			return err
		}
	}
	spec := c.spec
	spec.Stopped = !running
	return statefile.Save(c.options.StateDir, spec.Name, spec)
}

func (c *child) pid(context.Context) (int, error) { return int(c.process.Load()), nil }

func (c *child) definition(context.Context) (protocol.Service, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	spec := c.spec
	spec.Stopped = c.halt == nil
	return spec, nil
}

func (c *child) stopLocked() {
	if c.halt != nil {
		c.halt()
		c.halt = nil
		c.crashes.Store(0)
	}
}

func (c *child) startLocked() error {
	if err := os.MkdirAll(c.options.LogDir, 0o700); err != nil {
		return err
	}
	log, err := os.OpenFile(filepath.Join(c.options.LogDir, c.spec.Name+".log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	cmd, err := c.spawn(ctx, log)
	if err != nil {
		cancel()
		log.Close()
		return err
	}
	// The spec does not change until halt has returned.
	var keeper sync.WaitGroup
	keeper.Go(func() { c.keepRunning(ctx, cmd, log) })
	c.halt = func() {
		cancel()
		keeper.Wait()
		log.Close()
	}
	return nil
}

func (c *child) spawn(ctx context.Context, log *os.File) (*exec.Cmd, error) {
	cmd := exec.CommandContext(ctx, c.spec.Command[0], c.spec.Command[1:]...)
	cmd.Env = append(os.Environ(), c.spec.Env...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = stopGrace
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	c.process.Store(int64(cmd.Process.Pid))
	return cmd, nil
}

func (c *child) keepRunning(ctx context.Context, cmd *exec.Cmd, log *os.File) {
	var err error
	for backoff := firstBackoff; ; backoff = min(2*backoff, lastBackoff) {
		if cmd != nil {
			steady := time.AfterFunc(steadyAfter, func() { c.crashes.Store(0) })
			err = cmd.Wait()
			// What it started goes with it, unless that has left the group, as containers do.
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
			c.process.Store(0)
			if !steady.Stop() {
				backoff = firstBackoff
			}
		}
		if ctx.Err() != nil {
			return
		}
		c.crashes.Add(1)
		if err == nil {
			err = &exec.ExitError{ProcessState: cmd.ProcessState}
		}
		_, _ = fmt.Fprintf(log, "wedge-agent: %s ended (%v); starting it again in %v\n", c.spec.Name, err, backoff)
		select {
		case <-ctx.Done():
			return
		case <-time.After(backoff):
		}
		cmd, err = c.spawn(ctx, log)
	}
}
