package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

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
	runs    map[string]*results.Results
	profile profile
	// remedies names the pairs of runs that time one.
	remedies []string
	err      error
}

func (b *bench) run(ctx context.Context, name string, args ...[]string) {
	if b.err == nil {
		b.runs[name], b.err = b.runner.run(ctx, name, nil, slices.Concat(args...)...)
	}
}

// explore makes enough trials for the slow faults at rest, which come first, not to set the rate.
func (b *bench) explore(ctx context.Context, name string, args ...string) {
	if b.err == nil {
		b.runs[name], b.err = b.command(ctx, name, words(b.wedge, "explore", "--trials", "60"), args)
	}
}

func words(args ...string) []string { return args }

func (w runner) bench(ctx context.Context) error {
	b := &bench{runner: w, runs: map[string]*results.Results{}}
	b.run(ctx, "warm-up", words(headline))
	b.run(ctx, "one-fast", words(headline))
	b.profile = profiled(func() { b.run(ctx, "fast", families) })
	b.run(ctx, "one-real", words(headline, "--clock", "1"))
	b.run(ctx, "real", families, inRealTime)
	if b.err != nil {
		return b.err
	}
	again := append(b.runs["real"].Counted().Ending(scenarios.Recovered).Distinct(scenarioOf), "--seed", "2", "--repeat", "2")
	b.run(ctx, "fast-again", again)
	b.run(ctx, "real-again", again, inRealTime)
	b.withRemedy(ctx)
	b.againstKind(ctx)
	b.explore(ctx, "explore-stock")
	b.explore(ctx, "explore-remedy", "--with", "release-dead-node")
	b.run(ctx, "repeat-3", words("labels/pinned-mismatch", "--repeat", "3"))
	b.run(ctx, "repeat-30", words("labels/pinned-mismatch", "--repeat", "30"))
	stop := busyLoops(ctx, 2)
	b.run(ctx, "busy", families)
	if err := errors.Join(b.err, stop()); err != nil {
		return err
	}
	return b.print()
}

// withRemedy times a Go component that has not opted in to anything.
func (b *bench) withRemedy(ctx context.Context) {
	dir := filepath.Join(b.out, "patient")
	if b.err = cmp.Or(b.err, os.RemoveAll(dir)); b.err != nil {
		return
	}
	var files patient.Components
	files, b.err = patient.Build(ctx, dir)
	family := words("node-loss", "--with", files.InPod, "--set", "age=2m")
	b.run(ctx, "component-fast", family)
	b.run(ctx, "component-real", family, inRealTime)
	for _, file := range []string{files.InPod, files.OnHost} {
		for _, set := range []string{"age=2m", "poll=45s"} {
			name := strings.TrimSuffix(filepath.Base(file), ".yaml") + "-" + set
			one := words("node-loss/node-kept", "--repeat", "3", "--with", file, "--set", set)
			b.run(ctx, name+"-fast", one)
			b.run(ctx, name+"-real", one, inRealTime)
			b.remedies = append(b.remedies, name)
		}
	}
}

func (b *bench) againstKind(ctx context.Context) {
	b.run(ctx, "local", words(small, "--clock", "1", "--no-fault", "--repeat", "3", "--parallel", "1"))
	if _, done := b.finished("kind"); !done && b.err == nil {
		b.err = exec.CommandContext(ctx, b.wedge, "node-image").Run()
	}
	if b.err == nil {
		b.runs["kind"], b.err = b.runner.run(ctx, "kind", words("hack/with-podman"), small, "--provider", "kind", "--no-fault")
	}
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
