package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/component"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/internal/regression/bisect"
	"github.com/kubewedge/wedge/internal/report"
	"github.com/kubewedge/wedge/scenarios"
)

// Bisect searches the versions of --k8s, or else the builds of a component, for where a scenario's outcome changes.
func (r *Run) Bisect(ctx context.Context, selector string, builds []string) (extras report.Extras, err error) {
	s, err := LoadOne(selector)
	if err != nil {
		return extras, err
	}
	names, sides, err := r.candidates(ctx, builds)
	if err != nil {
		return extras, err
	}
	if err := r.checkInputs([]*scenarios.Scenario{s}, sides); err != nil {
		return extras, err
	}
	made := repeats{}
	extras.Bisection, err = bisect.Search(ctx, s.Name, names, func(ctx context.Context, places ...int) ([]results.Trials, error) {
		var jobs []job
		for _, i := range places {
			for range r.Repeat {
				jobs = append(jobs, made.next(s, &sides[i]))
			}
		}
		trials, err := pointers(r.trials(ctx, jobs))
		return slices.Collect(slices.Chunk(trials, r.Repeat)), err
	})
	return extras, err
}

// LoadOne finds a scenario, and refuses a selector that names several.
func LoadOne(selector string) (*scenarios.Scenario, error) {
	chosen, err := scenarios.Load(selector)
	if err != nil {
		return nil, err
	}
	if len(chosen) > 1 {
		return nil, fmt.Errorf("%s is %d scenarios; name one, such as %s", selector, len(chosen), chosen[0].Name)
	}
	return chosen[0], nil
}

// candidates returns a name and a template for each version or build, the oldest first.
func (r *Run) candidates(ctx context.Context, builds []string) (names []string, sides []job, err error) {
	versions, err := r.versions(ctx, r.Kubernetes)
	switch {
	case err != nil:
		return nil, nil, err
	case len(builds) > 0 && len(versions) > 1:
		return nil, nil, errors.New("search either versions or builds: with --with-each, give --k8s one version")
	case len(builds) < 2 && len(versions) < 2:
		return nil, nil, errors.New("give at least two versions to --k8s, or two builds to --with-each")
	case len(builds) == 0:
		slices.SortFunc(versions, results.CompareVersions)
		sides, err = r.templatesOn(ctx, r.Setup, versions...)
		return versions, sides, err
	}
	for _, build := range builds {
		side, err := r.side(ctx, Side{With: []string{build}}, versions[0])
		if err != nil {
			return nil, nil, err
		}
		side.variant = build
		sides = append(sides, side)
	}
	return builds, sides, nil
}

// A Side is one of the things that are compared. Its components and overrides add to the run's.
type Side struct {
	Kubernetes string
	With, Set  []string
}

func (r *Run) side(ctx context.Context, s Side, version string) (job, error) {
	setup := r.Setup
	// A side's version of a built-in component replaces the run's.
	shared := lo.Reject(r.With, func(source string, _ int) bool {
		name := component.BuiltinName(source)
		return name != "" && slices.ContainsFunc(s.With, func(own string) bool { return component.BuiltinName(own) == name })
	})
	setup.With, setup.Set = slices.Concat(shared, s.With), slices.Concat(r.Set, s.Set)
	templates, err := r.templatesOn(ctx, setup, version)
	if err != nil {
		return job{}, err
	}
	return templates[0], nil
}

// repeats counts the jobs of each scenario on each side, so that each gets the next seed in whichever batch.
type repeats map[[2]any]int64

func (made repeats) next(s *scenarios.Scenario, side *job) job {
	j, key := *side, [2]any{s, side}
	j.scenario, j.seed, j.with = s, j.seed+made[key], component.Complete(j.with, s.Requires.With)
	made[key]++
	return j
}

// pointers gives a whole batch in the form that comparisons take, and none if it was cut short.
func pointers(trials []results.Trial, err error) (results.Trials, error) {
	if err != nil {
		return nil, err
	}
	return (&results.Results{Trials: trials}).All(), nil
}
