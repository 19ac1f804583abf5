// Package program keeps a program running on this host, and never beyond the
// life of the process that started it.
package program

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/kubewedge/wedge/internal/base/patience"
)

const (
	restartDelay = time.Second
	grace        = 3 * time.Second
)

// A Spec is what to run.
type Spec struct {
	Command []string
	Dir     string
	// Env is its whole environment.
	Env []string
	// Output takes both of its streams.
	Output io.Writer
	// Sleep, if set, is the clock for the pause before a restart.
	Sleep patience.Sleep
}

// A Process is a program that is started again whenever it exits.
type Process struct {
	stop    context.CancelFunc
	running sync.WaitGroup

	mu       sync.Mutex
	exits    int
	lastExit error
}

// Start returns once the program runs. It does so until [Process.Stop].
func Start(spec Spec) (*Process, error) {
	ctx, stop := context.WithCancel(context.Background())
	if spec.Sleep != nil {
		ctx = patience.OnClock(ctx, spec.Sleep)
	}
	wait, err := launch(ctx, spec)
	if err != nil {
		stop()
		return nil, err
	}
	p := &Process{stop: stop}
	p.running.Go(func() { p.supervise(ctx, spec, wait) })
	return p, nil
}

func (p *Process) supervise(ctx context.Context, spec Spec, wait func() error) {
	for ended := wait(); ctx.Err() == nil; {
		p.mu.Lock()
		p.exits, p.lastExit = p.exits+1, ended
		p.mu.Unlock()
		_, _ = fmt.Fprintf(spec.Output, "wedge: the program ended: %v\n", ended)
		if patience.SleepOf(ctx)(ctx, restartDelay) != nil {
			return
		}
		if wait, ended = launch(ctx, spec); ended == nil {
			ended = wait()
		}
	}
}

// Exits counts the times that the program has ended by itself, and says how it last did.
func (p *Process) Exits() (count int, last error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.exits, p.lastExit
}

// Stop ends the program and its children. It may be called twice.
func (p *Process) Stop() {
	p.stop()
	p.running.Wait()
}

// launch starts the program in the process group of a new watchdog. The error
// of wait is never nil.
func launch(ctx context.Context, spec Spec) (wait func() error, err error) {
	watchdog, err := startWatchdog()
	if err != nil {
		return nil, fmt.Errorf("starting the program's watchdog: %w", err)
	}
	cmd := exec.CommandContext(ctx, spec.Command[0], spec.Command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = spec.Dir, spec.Env, spec.Output, spec.Output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: watchdog.group()}
	cmd.Cancel = func() error { return syscall.Kill(-watchdog.group(), syscall.SIGTERM) }
	cmd.WaitDelay = grace
	if err := cmd.Start(); err != nil {
		watchdog.endGroup()
		return nil, err
	}
	return func() error {
		defer watchdog.endGroup()
		if err := cmd.Wait(); cmd.ProcessState == nil {
			return err
		}
		return errors.New(cmd.ProcessState.String())
	}, nil
}
