package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/scenarios"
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

// run returns errSpent if there is no trial left.
func (s *Search) run(ctx context.Context, job Job) (observation, error) {
	if n := s.begun.Add(1); s.Trials > 0 && int(n) > s.Trials {
		s.begun.Add(-1)
		return observation{}, errSpent
	}
	return s.runBegun(ctx, job)
}

func (s *Search) runBegun(ctx context.Context, job Job) (observation, error) {
	result, records, err := s.Run(ctx, job)
	if result.Outcome != "" {
		s.ended.Add(1)
	}
	if err != nil || ctx.Err() != nil {
		return observation{result: result}, cmp.Or(err, context.Cause(ctx))
	}
	o, err := s.Subject.observe(job.Trial, result, records)
	// A trial that never started has no history.
	if err != nil && !result.Outcome.Conclusive() {
		return observation{result: result}, nil
	} else if err != nil {
		return o, fmt.Errorf("reading the history of %s: %w", result.Scenario, err)
	}
	return o, nil
}

// runUntilAnswered runs a trial once more if something other than its own steps kept it from an answer.
func (s *Search) runUntilAnswered(ctx context.Context, job Job) (observation, error) {
	o, err := s.run(ctx, job)
	if err != nil || o.answered() || o.didNotApply() || s.left() == 0 {
		return o, err
	}
	return s.run(ctx, job)
}

// didNotApply reports whether the cluster lacked something, or a fault did not land.
func (o observation) didNotApply() bool {
	return !o.answered() && (o.result.Outcome == scenarios.Skipped || o.result.Cause == history.Fault)
}
