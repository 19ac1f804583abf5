package trial

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/kubewedge/wedge/internal/model/history"
)

// A Rule is a safety rule that a spec has written in Go.
type Rule struct {
	Name string
	// Check says what is wrong, or returns "". Its error means that it could not look.
	Check func(context.Context) (violation string, err error)
}

const (
	// rulePeriod is the cluster time between two looks while nothing happens.
	rulePeriod = time.Second
	// blindLimit is how long a rule may be unable to look before the trial has a gap.
	blindLimit = 15 * time.Second
)

// Watch checks a rule now, after each change in the cluster and every second, until observation ends.
func (t *Trial) Watch(ctx context.Context, rule Rule) error {
	w := &ruleWatch{Rule: rule, trial: t}
	if err := t.phase(ctx, history.Unobserved, func() error { return w.look(ctx) }); err != nil {
		return err
	}
	t.injector.OnLastLook(func(ctx context.Context) {
		if err := w.look(ctx); err != nil {
			t.testbed.Abort(ctx, history.Unobserved, err)
		}
	})
	changed := make(chan struct{}, 1)
	t.history.Observe(func(r history.Record) {
		if r.Object != nil || r.Step != nil || r.Disk != nil {
			select {
			case changed <- struct{}{}:
			default:
			}
		}
	})
	go w.run(t.watching, changed)
	return nil
}

type ruleWatch struct {
	Rule
	trial *Trial

	// mu lets one look run at a time, so that a rule may keep state.
	mu           sync.Mutex
	held, broken bool
}

func (w *ruleWatch) run(ctx context.Context, changed <-chan struct{}) {
	for saw := time.Now(); w.observing(); {
		if w.trial.history.SleepUnless(ctx, rulePeriod, changed) != nil {
			return
		}
		if err := w.look(ctx); err == nil {
			saw = time.Now()
		} else if time.Since(saw) > blindLimit {
			w.trial.testbed.Abort(ctx, history.Unobserved, err)
			return
		}
	}
}

func (w *ruleWatch) observing() bool {
	return history.Look(w.trial.history, func(v *history.View) bool { return v.Phase != history.CleaningUp })
}

// look records the first time that the rule holds, and the first time that it does not.
func (w *ruleWatch) look(ctx context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.broken || !w.observing() {
		return nil
	}
	defer w.trial.injector.Pace.InRealTime()()
	ctx, cancel := context.WithTimeout(ctx, blindLimit)
	defer cancel()
	violation, err := w.Check(ctx)
	if err != nil {
		return fmt.Errorf("checking the rule %s: %w", w.Name, err)
	}
	if w.broken = violation != ""; w.broken || !w.held {
		w.held = true
		w.trial.history.Append(history.Record{Check: &history.Check{Rule: w.Name, Held: !w.broken, Message: violation}})
	}
	return nil
}
