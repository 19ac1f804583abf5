//go:build linux

package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kubewedge/wedge/internal/guest/api"
)

// SaveLogs writes dir/MACHINE/SERVICE.log, for terminated machines too.
func (c *cluster) SaveLogs(ctx context.Context, dir string) error {
	done, err := c.use()
	if err != nil {
		return err
	}
	defer done()
	c.mu.Lock()
	machines := []machine{c.controlPlane}
	for _, n := range c.nodes {
		machines = append(machines, n.machine)
	}
	c.mu.Unlock()

	failures := []error{copyLog(c.state.agentLog(), filepath.Join(dir, controlPlaneName))}
	for _, m := range machines {
		logs, err := filepath.Glob(m.log("*"))
		failures = append(failures, err)
		for _, log := range logs {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			failures = append(failures, copyLog(log, filepath.Join(dir, m.name)))
		}
	}
	if err := errors.Join(failures...); err != nil {
		return fmt.Errorf("saving the logs of %s: %w", c.Name(), err)
	}
	return nil
}

func copyLog(log, dir string) error {
	from, err := os.Open(log)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer from.Close()
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	to, err := os.Create(filepath.Join(dir, filepath.Base(log)))
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

func (m machine) log(service string) string { return filepath.Join(m.root, api.LogDir, service+".log") }

func (m machine) lastWords(service string) string {
	log, err := os.ReadFile(m.log(service))
	if err != nil {
		return err.Error()
	}
	return lastWords(string(log))
}

var fatalLine = regexp.MustCompile(`^(F\d{4} |Error: |error: |panic: |unknown flag)|"command failed"`)

// lastWords prefers a fatal line, which a page of usage or stack may follow.
func lastWords(log string) string {
	lines := slices.DeleteFunc(strings.Split(log, "\n"), func(line string) bool {
		return line == "" || strings.HasPrefix(line, api.AgentProgram+": ")
	})
	for _, line := range slices.Backward(lines) {
		if fatalLine.MatchString(line) {
			return line
		}
	}
	return strings.Join(lines[max(0, len(lines)-5):], "\n")
}
