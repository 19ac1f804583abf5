package run

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/internal/run/worker"
	"github.com/kubewedge/wedge/internal/trial"
	"github.com/kubewedge/wedge/scenarios"
)

// slowdown divides the clock of a trial that is run again because the host could not keep up.
const slowdown = 4

// execute returns each job's last trial, in the jobs' order. It stops early only if
// results can no longer be stored, it panics, or ctx ends. It may be called concurrently.
func (r *Run) execute(ctx context.Context, p *plan, jobs []job) ([]results.Trial, error) {
	trials := make([]results.Trial, len(jobs))
	group, running := errgroup.WithContext(ctx)
	for _, e := range r.entries(jobs, p.noClock) {
		if p.gate.enter(running) != nil {
			break
		}
		group.Go(func() error {
			defer p.gate.leave()
			return exit.CatchPanic(func() (err error) {
				trials[e.index], err = r.runWithRetry(running, p, e)
				return err
			})
		})
	}
	err := group.Wait()
	if r.Provider.Shared() {
		r.mu.Lock()
		defer r.mu.Unlock()
		alignVersions(r.results.Trials, r.results.Trials)
		alignVersions(trials, r.results.Trials)
	}
	return trials, interrupted(ctx, exit.NoAnswer.With(err))
}

// runWithRetry runs a trial, and once more if that gives no answer. The caller has entered the gate.
func (r *Run) runWithRetry(ctx context.Context, p *plan, e entry) (results.Trial, error) {
	result, err := r.attempt(ctx, p, e)
	if err != nil {
		return result, err
	}
	if result.Outcome != scenarios.Inconclusive || ctx.Err() != nil {
		return result, r.add(result)
	}
	result.Superseded = true
	if err := r.add(result); err != nil {
		return result, err
	}
	if result.Cause == history.Starved {
		e.request.Result.Clock = max(1, e.request.Result.Clock/slowdown)
	}
	if err := p.gate.restart(ctx); err != nil {
		return result, err
	}
	if result, err = r.attempt(ctx, p, e); err != nil {
		return result, err
	}
	return result, r.add(result)
}

func (r *Run) attempt(ctx context.Context, p *plan, e entry) (results.Trial, error) {
	booted := sync.OnceFunc(p.gate.started)
	defer booted()
	request := e.request
	dir, err := r.dir.NewTrial(folderName(request.Result))
	if err != nil {
		return results.Trial{}, err
	}
	request.Dir, request.Result.Dir, request.Cluster = filepath.Join(r.dir.Path, dir), filepath.ToSlash(dir), r.nextCluster()
	if request.Result.Command, err = r.command(e.job, request); err != nil {
		return results.Trial{}, err
	}

	task := r.display.Start(request.Result.Title())
	result := request.Result
	if err := r.Provider.Preflight(request.Scenario, e.andApp(e.installed())); errors.Is(err, errors.ErrUnsupported) {
		result.Outcome, result.Cause, result.Verdict, result.Reason = scenarios.Skipped, history.Unsupported, results.None, err.Error()
	} else {
		began := time.Now()
		result = r.work(ctx, p, request, worker.Listener{Progress: task.Update, Booted: func() {
			// Installing a component takes long on any machine. Such a trial tells the speed only when it ends.
			if len(request.With) == 0 && e.request.SkipReason() == nil {
				r.pace(p, time.Since(began))
			}
			booted()
		}})
		if result.SetupSeconds > 0 {
			r.pace(p, time.Duration(result.SetupSeconds*float64(time.Second)))
		}
	}
	r.config.Accept(&result, time.Now())
	task.Finish(Summary(result))
	result.Variant = e.variant
	return result, nil
}

// work has a worker run the trial, and cleans up after one that dies.
func (r *Run) work(ctx context.Context, p *plan, request trial.Request, listener worker.Listener) results.Trial {
	request.Unattended = true
	result, err := worker.Run(ctx, worker.Order{Request: request, Provider: r.Provider}, listener)
	if err == nil {
		return result
	}
	result = request.Result
	result.Outcome, result.Cause, result.Verdict = scenarios.Inconclusive, history.Infrastructure, results.None
	if inventory, ok := p.provider.(infra.Inventory); ok {
		err = errors.Join(err, inventory.Remove(context.WithoutCancel(ctx), request.Cluster))
	}
	if result.Reason = err.Error(); ctx.Err() == nil {
		result.HarnessError = result.Reason
	}
	return result
}

func (r *Run) nextCluster() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.clusters++
	return fmt.Sprint(r.results.Run, "-", r.clusters)
}

func folderName(t results.Trial) string {
	parts := append([]string{strings.ReplaceAll(t.Scenario, "/", "_"), t.Kubernetes}, t.With[:min(len(t.With), 2)]...)
	parts = append(parts, nonEmpty(t.Workload)...)
	if t.NoFault {
		parts = append(parts, "no-fault")
	}
	return fmt.Sprint(strings.Join(parts, "_"), "_seed", t.Seed)
}

// Summary is the line that says how a trial ended.
func Summary(t results.Trial) string {
	text := string(t.Outcome)
	if t.Outcome == scenarios.Recovered {
		text += " after " + results.Duration(t.RecoverySeconds)
	}
	if t.Outcome.Conclusive() {
		text += fmt.Sprintf(" (%s)", t.Verdict)
	}
	if t.Verdict == results.Fail || !t.Outcome.Conclusive() {
		text += ": " + t.Reason
	}
	return strings.Join(append([]string{text}, t.Warnings...), "; ")
}

// alignVersions is for a shared cluster, whose patch version is not wedge's to
// choose. A trial that never reached the cluster has only the version that was
// asked for. It takes that of one that did, or they would not count as repeats.
func alignVersions(trials, known []results.Trial) {
	reported := map[int]string{}
	for _, t := range known {
		if t.Outcome.Conclusive() {
			reported[minorOf(t)] = t.Kubernetes
		}
	}
	for i, t := range trials {
		if version, ok := reported[minorOf(t)]; ok && !t.Outcome.Conclusive() {
			trials[i].Kubernetes = version
		}
	}
}

func minorOf(t results.Trial) int {
	version, _ := kubeversion.Parse(t.Kubernetes) // Only a trial that never started has none.
	return version.Minor
}
