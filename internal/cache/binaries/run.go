package binaries

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"
)

const (
	heartbeat = 30 * time.Second
	// A download reports more often, as it has something new to say.
	downloadHeartbeat = 5 * time.Second
)

// Step runs something slow, and reports its start, its end and that it goes on.
func (c *Cache) Step(what string, run func() error) error { return c.step(what, nil, run) }

// step also reports the bytes received, if they are counted.
func (c *Cache) step(what string, received *atomic.Int64, run func() error) error {
	period, amount := heartbeat, func() string { return "" }
	if received != nil {
		period, amount = downloadHeartbeat, func() string { return fmt.Sprintf(" (%.0f MB)", float64(received.Load())/1e6) }
	}
	c.Say("%s", what)
	start, finished := time.Now(), make(chan error, 1)
	go func() { finished <- run() }()
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			c.Say("%s: %s so far%s", what, time.Since(start).Round(time.Second), amount())
		case err := <-finished:
			if err != nil {
				reason, _, _ := strings.Cut(err.Error(), "\n")
				c.Say("%s: failed: %s", what, reason)
			} else {
				c.Say("%s: done in %s%s", what, time.Since(start).Round(100*time.Millisecond), amount())
			}
			return err
		}
	}
}

// Say reports one line of progress.
func (c *Cache) Say(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, _ = fmt.Fprintf(c.progress, format+"\n", args...)
}

// Run returns what a command prints, even if it fails. Its error ends with the command's last lines.
func Run(ctx context.Context, dir string, env []string, program string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	// An interrupt lets the go command stop its compilers and remove their files.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 5 * time.Second
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		lines := strings.Split(strings.TrimSpace(string(stdout)+stderr.String()), "\n")
		last := strings.Join(lines[max(0, len(lines)-15):], "\n")
		return stdout, fmt.Errorf("%s %s: %w\n%s", filepath.Base(program), args[0], err, last)
	}
	return stdout, nil
}
