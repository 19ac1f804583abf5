package explore

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/scenarios"
)

// A Job asks for one trial.
type Job struct {
	Scenario *scenarios.Scenario
	// Trial is what the scenario was made from.
	Trial Trial
	// Repeat is added to the seed.
	Repeat int
	// Control runs the scenario's control, and Stock runs it without what is under test.
	Control, Stock bool
	// Slower is set if the host could not keep up with the first attempt.
	Slower bool
}

// A Search is one exploration.
type Search struct {
	Subject Subject
	Seed    int64
	Shard   Shard
	// Trials bounds all trials, with those that shrink and confirm. Zero is no bound.
	Trials int
	// Expired, if it is set, ends the search. Failures that have been seen by then are still examined.
	Expired func() bool
	// Parallel is how many trials are worth asking for at once. It does not change the plan.
	Parallel int
	// Run is called concurrently. Its error ends the search.
	Run func(context.Context, Job) (results.Trial, iter.Seq2[history.Record, error], error)
	// Progress, if it is set, is called after each trial of the plan, and Found with each new entry.
	Progress func(*Result)
	Found    func(List, *Finding)
	// Dir, if it is set, gets each new entry at once, so that nothing can lose it.
	Dir string

	result Result
	// life has the moments of the life with no fault.
	life []Moment
	// begun counts the trials that have been asked for, and ended those that have run.
	begun, ended atomic.Int64
}

// Explore returns what it has found, even with an error.
func (s *Search) Explore(ctx context.Context) (*Result, error) {
	s.result = newResult(s.Seed, s.Subject.stock())
	err := s.explore(ctx)
	if err != nil {
		s.result.fallShort("the search was cut short")
	}
	s.result.Trials = int(s.ended.Load())
	return &s.result, err
}

// Life is the first job: the workload's whole life, with no fault.
func (s Subject) Life() (Job, error) {
	t := Trial{Stages: s.life()}
	scenario, err := s.traced(t, "try")
	return Job{Scenario: scenario, Trial: t}, err
}

func (s *Search) explore(ctx context.Context) error {
	first, err := s.Subject.Life()
	if err := cmp.Or(err, s.keep()); err != nil {
		return err
	}
	life, err := s.runUntilAnswered(ctx, first)
	s.life, s.result.Unchecked = life.moments, maps.Clone(life.result.Unchecked)
	s.result.fit(s.Subject, append([]Moment{atRest}, life.moments...))
	if err := cmp.Or(err, s.examine(ctx, &planned{Job: first, number: 1, observation: life})); err != nil {
		return err
	}
	// The stages that have settled are still worth a search.
	if stages := first.Trial.Stages; !life.whole() {
		s.result.fallShort("the workload's life with no fault gave no answer: %s", life.why())
	} else if n := len(life.settled); n < len(stages) {
		s.result.fallShort("with no fault, the stage %q did not settle, so the search ends before it", stages[n])
	}
	if !slices.Contains(life.settled, Create) {
		return nil
	}
	return s.follow(ctx, newPlan(s.Subject, s.Seed, s.Shard, life))
}
