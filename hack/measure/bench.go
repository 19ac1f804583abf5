package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/internal/testkit/patient"
	"github.com/kubewedge/wedge/scenarios"
)

const (
	headline = "node-loss/node-deleted"
	// small is quick, and has three nodes on local and on kind alike.
	small = "labels/removed-then-restart"
)

// families are those that the figures have always been taken on.
var families = []string{"labels", "local-disk", "node-loss", "rwo", "scale", "topology"}

// inRealTime trials are nearly idle, so more of them fit.
var inRealTime = []string{"--clock", "1", "--parallel", "12"}

// A bench has its runs by name. After a failure it makes no more.
type bench struct {
	runner
	profile profile
	// remedies has the arguments of the runs that time one, by name.
	remedies map[string][]string

	mu   sync.Mutex
	runs map[string]*results.Results
	err  error
}

func (b *bench) keep(name string, run func() (*results.Results, error)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.err != nil {
		return
	}
	b.mu.Unlock()
	done, err := run()
	b.mu.Lock()
	b.runs[name], b.err = done, cmp.Or(b.err, err)
}

func (b *bench) run(ctx context.Context, name string, args ...[]string) {
	b.keep(name, func() (*results.Results, error) { return b.runner.run(ctx, name, nil, slices.Concat(args...)...) })
}

// explore makes enough trials for the slow faults at rest, which come first, not to set the rate.
func (b *bench) explore(ctx context.Context, name string, args ...string) {
	b.keep(name, func() (*results.Results, error) {
		return b.command(ctx, name, words(b.wedge, "explore", "--trials", "60"), args)
	})
}

func words(args ...string) []string { return args }

func (w runner) bench(ctx context.Context) error {
	dir := filepath.Join(w.out, "patient")
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	// It is a Go component that has not opted in to anything.
	files, err := patient.Build(ctx, dir)
	if err != nil {
		return err
	}
	b := &bench{runner: w, runs: map[string]*results.Results{}}
	if b.remedies, err = remedyRuns(dir, files); err != nil {
		return err
	}
	component := words("node-loss", "--with", files.InPod, "--set", "age=2m")

	b.run(ctx, "warm-up", words(headline, "--with", files.InPod, "--set", "age=2m"))
	b.run(ctx, "one-fast", words(headline))
	b.profile = profiled(func() { b.run(ctx, "fast", families) })
	if b.err != nil {
		return b.err
	}
	again := append(b.runs["fast"].Counted().Ending(scenarios.Recovered).Distinct(scenarioOf), "--seed", "2", "--repeat", "2")
	b.run(ctx, "fast-again", again)
	b.run(ctx, "component-fast", component)
	for name, args := range b.remedies {
		b.run(ctx, name+"-fast", args)
	}
	b.explore(ctx, "explore-stock")
	b.explore(ctx, "explore-remedy", "--with", "release-dead-node")
	stop := busyLoops(ctx, 2)
	b.run(ctx, "busy", families)
	b.err = errors.Join(b.err, stop())
	b.run(ctx, "repeat-3", words("labels/pinned-mismatch", "--repeat", "3"))
	b.run(ctx, "repeat-30", words("labels/pinned-mismatch", "--repeat", "30"))
	b.againstKind(ctx)

	b.run(ctx, "real", families, inRealTime)
	// These are nearly idle once they have started.
	var together sync.WaitGroup
	together.Go(func() { b.run(ctx, "one-real", words(headline, "--clock", "1")) })
	together.Go(func() { b.run(ctx, "component-real", component, inRealTime) })
	// The wall times of those two count, so their clusters start first.
	if _, done := b.finished("real-again"); !done {
		select {
		case <-time.After(time.Minute):
		case <-ctx.Done():
		}
	}
	b.run(ctx, "real-again", again, inRealTime)
	together.Wait()
	for name, args := range b.remedies {
		together.Go(func() { b.run(ctx, name+"-real", args, words("--clock", "1", "--parallel", "4")) })
	}
	if together.Wait(); b.err != nil {
		return b.err
	}
	return b.print()
}

func (b *bench) againstKind(ctx context.Context) {
	b.run(ctx, "local", words(small, "--clock", "1", "--no-fault", "--repeat", "3", "--parallel", "1"))
	if _, done := b.finished("kind"); !done && b.err == nil {
		b.err = exec.CommandContext(ctx, b.wedge, "node-image").Run()
	}
	b.keep("kind", func() (*results.Results, error) {
		return b.runner.run(ctx, "kind", words("hack/with-podman"), small, "--provider", "kind", "--no-fault")
	})
}

func scenarioOf(t *results.Trial) string { return t.Scenario }

func busyLoops(ctx context.Context, n int) (stop func() error) {
	ctx, cancel := context.WithCancel(ctx)
	var loops errgroup.Group
	for range n {
		loops.Go(func() error {
			if err := exec.CommandContext(ctx, "sh", "-c", "while :; do :; done").Run(); ctx.Err() == nil {
				return err
			}
			return nil
		})
	}
	return func() error {
		cancel()
		return loops.Wait()
	}
}
