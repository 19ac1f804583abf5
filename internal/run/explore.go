package run

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"time"

	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/internal/explore"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/outcome/outdir"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/internal/report"
	"github.com/kubewedge/wedge/scenarios"
)

// Explore is wedge explore: it searches for failures, and writes a scenario for each.
func (r *Run) Explore(ctx context.Context, budget Budget) (extras report.Extras, err error) {
	if r.Provider.Shared() {
		return extras, errors.New("explore needs a new cluster for each trial: use local or kind")
	}
	if len(r.Kubernetes) > 1 {
		return extras, errors.New("explore searches one version of Kubernetes at a time")
	}
	search := &explore.Search{Seed: r.Seed, Shard: explore.Shard{Index: r.shard.index, Of: r.shard.of}}
	if search.Trials, err = budget.share(r.shard); err != nil {
		return extras, err
	}
	templates, err := r.templates(ctx, r.Setup)
	if err != nil {
		return extras, err
	}
	template := templates[0]
	if search.Subject, err = subjectOf(template); err != nil {
		return extras, err
	}
	p, err := r.prepareSearch(ctx, search.Subject, template)
	if err != nil {
		return extras, err
	}
	if r.shard.of > 0 {
		digest := sha256.Sum256(fmt.Append(nil, search.Subject, r.Seed, budget, template.version, r.Provider.Name))
		r.results.Shard = &results.Shard{Index: r.shard.index, Of: r.shard.of, Plan: fmt.Sprintf("%x", digest[:8])}
	}

	spent := &spending{Budget: Budget{search.Trials, budget.For}, began: time.Now(), standing: "no fault yet"}
	search.Parallel, search.Expired, search.Dir = p.room, spent.expired, r.dir.Path
	search.Run = func(ctx context.Context, j explore.Job) (results.Trial, iter.Seq2[history.Record, error], error) {
		result, err := r.runOnce(ctx, p, template.asked(j), j.Slower)
		if err == nil {
			r.display.Printf("%s", spent.oneMore())
		}
		return result, history.Read(filepath.Join(r.dir.Path, result.Dir, history.FileName)), err
	}
	search.Progress = func(found *explore.Result) { spent.note(report.Progress(found)) }
	search.Found = func(list explore.List, f *explore.Finding) {
		r.display.Printf("New under %s: %s", list, report.Plain(f.Summary))
	}
	extras.Exploration, err = search.Explore(ctx)
	return extras, interrupted(ctx, exit.NoAnswer.With(err))
}

// subjectOf goes by what the components' files declare.
func subjectOf(j job) (explore.Subject, error) {
	subject := explore.Subject{Moves: j.storageClass == ""}
	for _, c := range j.with {
		declared := explore.Component{Name: c.Name, Runs: c.Runs(), Stores: c.Storage != nil}
		subject.Components = append(subject.Components, declared)
		if c.Cloud != nil && c.Cloud.Autoscaler {
			subject.Autoscaler = c.Name
		}
		if c.Storage != nil && (j.storageClass == "" || j.storageClass == c.Storage.Class) {
			subject.Moves = slices.Contains(c.Storage.Traits, scenarios.Attaches)
		}
	}
	if app := j.described; app != nil {
		subject.App, subject.Controller, subject.Replicas = true, scenarios.Controller(app.Kind), app.Replicas
		if subject.Controller != scenarios.Deployment && subject.Controller != scenarios.StatefulSet {
			return subject, fmt.Errorf("explore needs a Deployment or a StatefulSet, not a %s", app.Kind)
		}
	}
	return subject, nil
}

// prepareSearch finds bad input, takes the output folder, and fills the cache, for stock Kubernetes too.
func (r *Run) prepareSearch(ctx context.Context, subject explore.Subject, template job) (*plan, error) {
	life, err := subject.Life()
	if err != nil {
		return nil, err
	}
	first := template.asked(life)
	if unfit := r.request(first, nil).SkipReason(); unfit != nil {
		return nil, fmt.Errorf("explore cannot run a volume's life: %w", unfit)
	}
	if err := r.checkInputs(nil, []job{template}); err != nil {
		return nil, err
	}
	for _, list := range explore.Lists {
		written := []string{filepath.Join(r.Out, string(list))}
		if err := outdir.Apart("--out "+r.Out, written, r.Config, r.Workload); err != nil {
			return nil, err
		}
	}
	if err := r.approve(ctx, []job{first}, false); err != nil {
		return nil, err
	}
	p, err := r.prepare(ctx, []job{first})
	if err != nil {
		return nil, err
	}
	if life, err = subject.WithOwnNodes().Life(); err != nil {
		return nil, err
	}
	// An autoscaler's workers take as much room as any.
	whole := template.asked(life)
	life.Stock = true
	if err := r.prepareClusters(ctx, p, r.entries([]job{template.asked(life)}, p.noClock)); err != nil {
		return nil, interrupted(ctx, err)
	}
	if err := r.fit(p, r.entries(slices.Repeat([]job{whole}, explore.MostAtOnce), p.noClock)); err != nil {
		return nil, err
	}
	r.display.Printf("That is a volume's life with no fault. The search follows, with up to %d at once.", p.room)
	return p, nil
}

// asked fills in a template.
func (j job) asked(by explore.Job) job {
	j.scenario, j.seed, j.noFault, j.reference = by.Scenario, j.seed+int64(by.Repeat), by.Control, by.Stock
	if by.Stock {
		j.app, j.described = nil, nil
	}
	return j
}

// runOnce leaves it to the search whether a trial with no answer is worth another.
func (r *Run) runOnce(ctx context.Context, p *plan, j job, slower bool) (results.Trial, error) {
	if err := p.gate.enter(ctx); err != nil {
		return results.Trial{}, err
	}
	defer p.gate.leave()
	e := r.entries([]job{j}, p.noClock)[0]
	if slower {
		e.request.Result.Clock = max(1, e.request.Result.Clock/slowdown)
	}
	result, err := r.attempt(ctx, p, e)
	if err != nil {
		return result, err
	}
	return result, r.add(result)
}
