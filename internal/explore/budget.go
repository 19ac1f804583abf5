package explore

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/model/history"
)

const (
	// confirmations is how many times running a finding's file must fail.
	confirmations = 3
	// proof is the fewest trials that make a failure a finding: those, two on stock Kubernetes and a control.
	proof = confirmations + 3
	// examination leaves room to shrink it too.
	examination = proof + 4
)

var errSpent = errors.New("the budget ran out")

func (s *Search) left() int {
	if s.Trials == 0 {
		return math.MaxInt
	}
	return s.Trials - int(s.begun.Load())
}

// proof is the fewest trials that this search takes to file a failure. Stock behaviour only has to repeat.
func (s *Search) proof() int { return lo.Ternary(s.Subject.stock(), confirmations, proof) }

// run returns errSpent if there is no trial left.
func (s *Search) run(ctx context.Context, job Job) (observation, error) {
	if ctx.Err() != nil {
		return observation{}, context.Cause(ctx)
	}
	if n := s.begun.Add(1); s.Trials > 0 && int(n) > s.Trials {
		s.begun.Add(-1)
		return observation{}, errSpent
	}
	return s.runBegun(ctx, job)
}

// runBegun also returns, with an interrupt, what had been seen by then.
func (s *Search) runBegun(ctx context.Context, job Job) (observation, error) {
	result, records, err := s.Run(ctx, job)
	if result.Outcome != "" {
		s.ended.Add(1)
	}
	if err != nil {
		return observation{}, err
	}
	o, err := s.Subject.observe(job.Trial, result, records)
	if err != nil && result.Outcome.Conclusive() {
		return observation{}, fmt.Errorf("reading the history of %s: %w", result.Scenario, err)
	}
	// A trial that never started has no history.
	return o, context.Cause(ctx)
}

// runUntilAnswered runs a trial once more if its answer was lost.
func (s *Search) runUntilAnswered(ctx context.Context, job Job) (observation, error) {
	o, err := s.run(ctx, job)
	if err != nil || !o.lost() || s.left() == 0 {
		return o, err
	}
	return s.runAgain(ctx, job, o)
}

func (s *Search) runAgain(ctx context.Context, job Job, first observation) (observation, error) {
	job.Slower = first.result.Cause == history.Starved
	return s.run(ctx, job)
}
