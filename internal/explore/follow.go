package explore

import (
	"context"
	"sync"

	"github.com/kubewedge/wedge/internal/base/exit"
)

// MostAtOnce is how far the plan runs ahead. So many trials may still be running, and must not decide what comes next.
const MostAtOnce = 16

// A planned trial is one of the plan's.
type planned struct {
	Job
	// number is its place among all trials, from 1.
	number int
	observation
	err  error
	done chan struct{}
}

// follow keeps some trials running ahead, and takes their results in the plan's order.
// After an error or an interrupt it still takes them, so that no failure that they have seen is lost.
func (s *Search) follow(ctx context.Context, p *plan) error {
	var wg sync.WaitGroup
	defer wg.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var running, unlearnt []*planned
	for {
		if len(running) < s.mostRunning() && ctx.Err() == nil && s.left() > 0 && (s.Expired == nil || !s.Expired()) {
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
			return context.Cause(ctx)
		}
		t := running[0]
		running, unlearnt = running[1:], append(unlearnt, t)
		if s.await(ctx, t); t.err != nil {
			cancel(t.err)
		}
		if err := s.examine(ctx, t); err != nil {
			cancel(err)
		}
	}
}

// mostRunning leaves enough of the budget to examine the oldest trial. Near the end it still runs a second, unless
// that would take the last trial for a proof, or for seeing both on stock Kubernetes.
func (s *Search) mostRunning() int {
	switch left := s.left(); {
	case left > examination:
		return min(s.Parallel+1, MostAtOnce)
	case left > 2 && left != s.proof():
		return 2
	}
	return 1
}

// start begins nothing for a call that no step can name, such as one on an unknown subresource.
func (s *Search) start(ctx context.Context, wg *sync.WaitGroup, t Trial) []*planned {
	scenario, err := s.Subject.traced(t, "try")
	if err != nil {
		for _, f := range t.Faults {
			s.result.mark(f, Unanswered)
		}
		return nil
	}
	p := &planned{Job: Job{Scenario: scenario, Trial: t}, number: int(s.begun.Add(1)), done: make(chan struct{})}
	wg.Go(func() {
		defer close(p.done)
		p.err = exit.CatchPanic(func() (err error) {
			p.observation, err = s.runBegun(ctx, p.Job)
			return err
		})
	})
	return []*planned{p}
}

// await notes what a trial has covered. If its answer is lost twice, what is under test may be the reason.
func (s *Search) await(ctx context.Context, t *planned) {
	if <-t.done; t.err == nil && t.lost() && s.left() > 0 {
		if t.observation, t.err = s.runAgain(ctx, t.Job, t.observation); t.err == nil && t.lost() {
			s.result.fallShort("%s gave no answer twice: %s", t.Scenario.Name, t.why())
		}
	}
	if t.err == nil {
		s.result.cover(t.Trial, t.observation)
	}
}
