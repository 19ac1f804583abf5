package scenarios

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/kubewedge/wedge/internal/model/history"
)

// A trigger is a when step that is under way. The injector is not safe for concurrent use,
// so it fires between two steps or in a wait, whichever when step those belong to.
type trigger struct {
	// call describes the call, once it is held.
	call  atomic.Pointer[string]
	fire  func(context.Context) error
	fired bool
}

func (t *trigger) due() bool { return !t.fired && t.call.Load() != nil }

func (in *Injector) triggerIsDue() bool { return slices.ContainsFunc(in.triggers, (*trigger).due) }

func (in *Injector) fireTriggers(ctx context.Context) error {
	for {
		i := slices.IndexFunc(in.triggers, (*trigger).due)
		if i < 0 {
			return nil
		}
		in.triggers[i].fired = true
		if err := in.triggers[i].fire(ctx); err != nil {
			return err
		}
	}
}

// runBetweenTriggers is Run, but fires each trigger as soon as it can.
func (in *Injector) runBetweenTriggers(ctx context.Context, steps []Step) error {
	for _, step := range steps {
		a := step.actions()[step.Name()]
		if step.Wait != nil {
			a = interruptedWait{step.Wait}
		}
		if err := in.record(ctx, step.Name(), a); err != nil {
			return err
		}
		if err := in.fireTriggers(ctx); err != nil {
			return err
		}
	}
	return nil
}

// awaitTrigger returns once t has fired, or the deadline has passed.
func (in *Injector) awaitTrigger(ctx context.Context, t *trigger) error {
	for end := in.History.Now() + in.Deadline; ; {
		if err := in.fireTriggers(ctx); err != nil || t.fired || in.History.Now() >= end {
			return err
		}
		err := in.Pace.Until(ctx, end, func(_ *history.View, now time.Duration) bool {
			return now >= end || in.triggerIsDue()
		})
		if err != nil {
			return err
		}
	}
}

// An interruptedWait stops for each trigger, and then goes on for the rest of its time.
type interruptedWait struct{ *Wait }

func (w interruptedWait) inject(ctx context.Context, in *Injector) (confirm, error) {
	for rest, start := *w.Wait, in.History.Now(); ; {
		proof, err := rest.pass(ctx, in, in.triggerIsDue)
		if err != nil || !in.triggerIsDue() {
			return proof, err
		}
		if err := in.fireTriggers(ctx); err != nil {
			return nil, err
		}
		if w.For > 0 {
			if rest.For = w.For - (in.History.Now() - start); rest.For <= 0 {
				return proven("%s passed", short(w.For)), nil
			}
		}
	}
}
