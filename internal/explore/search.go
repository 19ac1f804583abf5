package explore

import (
	"context"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kubewedge/wedge/internal/base/exit"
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
	Found    func(List, *Finding) error

	result Result
	// begun counts the trials that have been asked for, and ended those that have run.
	begun, ended atomic.Int64
}

// MostAtOnce is how far the plan runs ahead. So many trials may still be running, and must not decide what comes next.
const MostAtOnce = 16

// A planned trial is one of the plan's.
type planned struct {
	Trial
	// number is its place among all trials, from 1.
	number int
	observation
	err  error
	done chan struct{}
}

// Explore returns what it has found, even with an error.
func (s *Search) Explore(ctx context.Context) (*Result, error) {
	s.result = newResult(s.Seed, s.Subject.stock())
	err := s.explore(ctx)
	s.result.Trials = int(s.ended.Load())
	return &s.result, err
}

// Life is the first job: the workload's whole life, with no fault.
func (s Subject) Life() (Job, error) {
	t := Trial{Stages: s.life()}
	scenario, err := s.traced(t)
	return Job{Scenario: scenario, Trial: t}, err
}

func (s *Search) explore(ctx context.Context) error {
	first, err := s.Subject.Life()
	if err != nil {
		return err
	}
	life, err := s.runUntilAnswered(ctx, first)
	if err != nil || !life.answered() {
		s.result.Incomplete = "the workload's life with no fault gave no answer: " + life.result.Reason
		return err
	}
	s.result.Coverage = s.Subject.coverageOf(life.moments)
	if err := s.examine(ctx, &planned{Trial: first.Trial, number: 1, observation: life}); err != nil {
		return err
	}
	if !slices.Contains(life.settled, Create) {
		s.result.Incomplete = "with no fault, the workload never became healthy: " + life.result.Reason
		return nil
	}
	return s.follow(ctx, newPlan(s.Subject, s.Seed, s.Shard, life))
}

// follow keeps some trials running ahead, and takes their results in the plan's order.
func (s *Search) follow(ctx context.Context, p *plan) error {
	var wg sync.WaitGroup
	defer wg.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var running, unlearnt []*planned
	for {
		// Trials that run ahead must leave enough to examine the one before them.
		ahead := len(running) == 0 || len(running) < min(s.Parallel+1, MostAtOnce) && s.left() > examination
		if ahead && s.left() > 0 && (s.Expired == nil || !s.Expired()) {
			for len(unlearnt) > 0 && len(unlearnt)+len(running) >= MostAtOnce {
				p.learn(unlearnt[0].Trial, unlearnt[0].observation)
				unlearnt = unlearnt[1:]
			}
			if t, found := p.next(); found {
				running = append(running, s.start(ctx, &wg, t)...)
				continue
			} else if len(running) == 0 && len(unlearnt) > 0 {
				p.learn(unlearnt[0].Trial, unlearnt[0].observation)
				unlearnt = unlearnt[1:]
				continue
			}
		}
		if len(running) == 0 {
			return nil
		}
		t := running[0]
		if <-t.done; t.err != nil {
			return t.err
		}
		running, unlearnt = running[1:], append(unlearnt, t)
		s.result.cover(t.Trial, t.observation)
		if err := s.examine(ctx, t); err != nil {
			return err
		}
	}
}

// start begins nothing for a call that no step can name, such as one on an unknown subresource.
func (s *Search) start(ctx context.Context, wg *sync.WaitGroup, t Trial) []*planned {
	scenario, err := s.Subject.traced(t)
	if err != nil {
		return nil
	}
	p := &planned{Trial: t, number: int(s.begun.Add(1)), done: make(chan struct{})}
	wg.Go(func() {
		defer close(p.done)
		p.err = exit.CatchPanic(func() (err error) {
			p.observation, err = s.runBegun(ctx, Job{Scenario: scenario, Trial: t})
			return err
		})
	})
	return []*planned{p}
}
