package scenarios

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/kubewedge/wedge/internal/model/condition"
	"github.com/kubewedge/wedge/internal/model/history"
)

// Wait lets cluster time pass.
type Wait struct {
	// Until ends the wait. With no For, the trial is inconclusive if this takes longer than the deadline.
	Until Condition `yaml:"until,omitempty"`
	// For is the longest that the wait lasts.
	For time.Duration `yaml:"for,omitempty"`
}

func (w *Wait) check(v *validator, at string) {
	v.condition(at+".until", w.Until)
	v.notNegative(at+".for", w.For)
	if *w == (Wait{}) {
		v.fail(at, "give until, for or both")
	}
}

func (*Wait) openEnded() {}

func (w *Wait) conditions() []Condition { return []Condition{w.Until} }

func (w *Wait) needs(in *Injector) error { return in.canSee(w.Until) }

func (w *Wait) inject(ctx context.Context, in *Injector) (confirm, error) {
	return w.pass(ctx, in, func() bool { return false })
}

// pass waits, unless cutShort, which runs under the recorder's lock, says that there is no more point.
func (w *Wait) pass(ctx context.Context, in *Injector, cutShort func() bool) (confirm, error) {
	until, err := in.compile(ctx, cmp.Or(w.Until, "false"))
	if err != nil {
		return nil, err
	}
	var last condition.Result
	var waited time.Duration
	var cut bool
	start := in.History.Now()
	end := start + cmp.Or(w.For, in.Deadline)
	err = in.Pace.Until(ctx, end, func(v *history.View, now time.Duration) bool {
		last, waited, cut = until.Eval(v), (now - start).Round(time.Second), cutShort()
		return last.Holds || now >= end || cut
	})
	switch {
	case last.Holds:
		return proven("%s held after %s", w.Until, waited), err
	case w.For > 0 || cut:
		return proven("%s passed", waited), err
	}
	return nil, cmp.Or(err, fmt.Errorf("after %s: %s", waited, last.Why))
}
