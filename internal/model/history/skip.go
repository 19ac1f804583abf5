package history

import (
	"context"
	"math"
	"slices"
	"time"
)

// An alarm rings at a cluster time.
type alarm struct {
	at    time.Duration
	timer *time.Timer
	// lax is set if a skip may pass it.
	lax bool
}

// Skip lets jump move cluster time ahead of real time, by no more than it is
// offered, and say by how much it has. Nothing is recorded meanwhile.
func (r *Recorder) Skip(jump func(now, most time.Duration) time.Duration) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	most := time.Duration(math.MaxInt64)
	for _, a := range r.alarms {
		if left := a.at - r.now(); !a.lax || left <= 0 {
			most = min(most, left)
		}
	}
	if most <= 0 {
		return 0
	}
	by := jump(r.now(), most)
	r.skipped += by
	for _, a := range r.alarms {
		a.timer.Reset(a.at - r.now())
	}
	return by
}

// Sleep returns when so much cluster time has passed, or ctx ends. No skip goes beyond that moment.
func (r *Recorder) Sleep(ctx context.Context, d time.Duration) error {
	return r.SleepUnless(ctx, d, nil)
}

// Doze is Sleep for a periodic look that may be late: it ends with the skip in which it falls due.
func (r *Recorder) Doze(ctx context.Context, d time.Duration) error {
	return r.sleep(ctx, d, true, nil)
}

// SleepUnless is Sleep, but also ends when woken can be read.
func (r *Recorder) SleepUnless(ctx context.Context, d time.Duration, woken <-chan struct{}) error {
	return r.sleep(ctx, d, false, woken)
}

func (r *Recorder) sleep(ctx context.Context, d time.Duration, lax bool, woken <-chan struct{}) error {
	r.mu.Lock()
	a := &alarm{r.now() + d, time.NewTimer(d), lax}
	r.alarms = append(r.alarms, a)
	r.mu.Unlock()
	select {
	case <-a.timer.C:
	case <-woken:
	case <-ctx.Done():
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.alarms = slices.DeleteFunc(r.alarms, func(other *alarm) bool { return other == a })
	return context.Cause(ctx)
}
