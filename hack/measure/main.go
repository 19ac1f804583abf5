// Measure runs wedge to get the figures in the docs. Run it from the top of the checkout.
//
//	bench       the faster clock against real time, and the rate of a search
//	versions    each version boundary on both sides, into docs/versions.md
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/internal/outcome/results"
)

func main() {
	var w runner
	flag.StringVar(&w.wedge, "wedge", "bin/wedge", "the program to measure")
	flag.StringVar(&w.out, "out", filepath.Join("wedge-results", time.Now().Format("measure-20060102-150405")),
		"the folder for the runs; those that it already holds are not made again")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := errors.New("give bench or versions")
	switch flag.Arg(0) {
	case "bench":
		err = w.bench(ctx)
	case "versions":
		err = w.versions(ctx)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "measure:", err)
		os.Exit(1)
	}
}

type runner struct{ wedge, out string }

// run gives the results of `wedge run ARGS`, under a wrapper if one is given. A failed verdict is a result too.
func (w runner) run(ctx context.Context, name string, wrapper []string, args ...string) (*results.Results, error) {
	return w.command(ctx, name, append(wrapper, w.wedge, "run"), args)
}

func (w runner) command(ctx context.Context, name string, command, args []string) (*results.Results, error) {
	dir := filepath.Join(w.out, name)
	if done, ok := w.finished(name); ok {
		return done, nil
	}
	fmt.Fprintf(os.Stderr, "\n== %s\n", name)
	line := slices.Concat(command, words("--out", dir), args)
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	err := cmd.Run()
	if code := cmd.ProcessState.ExitCode(); err != nil && (ctx.Err() != nil || code < 0 || code == int(exit.Usage)) {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return results.Read(dir)
}

func (w runner) finished(name string) (*results.Results, bool) {
	done, err := results.Read(filepath.Join(w.out, name))
	return done, err == nil && !done.Unfinished
}
