// Package upgrade says whether to go from one Kubernetes version, with its
// components, to another.
package upgrade

import (
	"context"
	"slices"

	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/internal/regression/compare"
	"github.com/kubewedge/wedge/scenarios"
)

// A Check is the question.
type Check struct {
	From, To kubeversion.Version
	// FromWith and ToWith are the components that only that side has.
	FromWith, ToWith []string
	// Scenarios run on both sides.
	Scenarios []*scenarios.Scenario
	// InPlace scenarios start on the old side and upgrade it.
	InPlace []*scenarios.Scenario
	// Repeat is how many trials each gets at first.
	Repeat int
	// LeftOut has a line for each thing that is not going to be tried, with the reason.
	LeftOut []string
	// Excuse, if set, gives the reason for accepting what happened in a trial, or nothing.
	Excuse func(*results.Trial) string
}

// A Job is one trial to run.
type Job struct {
	Scenario *scenarios.Scenario
	// Upgraded asks for the new version and components.
	Upgraded bool
}

// A Try runs jobs, and returns the trial that counts for each, in order.
type Try func(ctx context.Context, jobs []Job) (results.Trials, error)

// Run tries everything, and then both sides again of whatever looks worse.
// With an error, it returns the answer that there is none.
func (c Check) Run(ctx context.Context, try Try) (*Answer, error) {
	var jobs []Job
	for _, s := range c.InPlace {
		jobs = append(jobs, slices.Repeat([]Job{{Scenario: s}}, c.Repeat)...)
	}
	for _, s := range c.Scenarios {
		jobs = append(jobs, bothSides(s, c.Repeat)...)
	}

	// Scripts get [] rather than null.
	answer := &Answer{
		From: c.From.String(), To: c.To.String(), FromWith: c.FromWith, ToWith: c.ToWith,
		Skipped: append([]string{}, c.LeftOut...),
		Reasons: []string{}, Unsettled: []string{}, Differences: []string{}, Unchecked: []string{},
		Changes: []compare.Change{}, InPlace: []InPlace{},
	}
	done := map[Job]results.Trials{}
	rule := compare.Rule{Among: len(c.Scenarios), Excuse: c.Excuse}
	var changes []compare.Change
	for round := 0; len(jobs) > 0 && round <= compare.MostRounds; round++ {
		trials, err := try(ctx, jobs)
		if err != nil {
			answer.Unsettled = []string{"the check was cut short: " + err.Error()}
			answer.decide()
			return answer, err
		}
		for i, job := range jobs {
			done[job] = append(done[job], trials[i])
		}
		jobs, changes = nil, nil
		for _, s := range c.Scenarios {
			change := rule.Assess(done[Job{s, false}], done[Job{s, true}])
			jobs, changes = append(jobs, bothSides(s, change.Wanted)...), append(changes, change)
		}
	}

	for _, s := range c.InPlace {
		answer.addInPlace(done[Job{Scenario: s}], c.Excuse)
	}
	for _, change := range changes {
		answer.addChange(change)
	}
	answer.decide()
	return answer, nil
}

func bothSides(s *scenarios.Scenario, times int) []Job {
	return slices.Repeat([]Job{{s, false}, {s, true}}, times)
}
