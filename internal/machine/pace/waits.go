package pace

import (
	"context"
	"fmt"
	"time"

	"github.com/kubewedge/wedge/internal/model/history"
)

const (
	// mostSkipped bounds the skipping in a wait for something that should come at once. The rest of such
	// a wait is real, like the timeout that ends it.
	mostSkipped = 2 * time.Minute
	// longestSilence outlasts a stock termination grace.
	longestSilence = 45 * time.Second
)

// Await is the recorder's Until, but lets the clock skip.
func (p *Pacer) Await(ctx context.Context, pending func(*history.View) string) error {
	var why string
	err := p.Until(ctx, p.history.Now()+mostSkipped, func(v *history.View, _ time.Duration) bool {
		why = pending(v)
		return why == ""
	})
	if err != nil {
		return fmt.Errorf("%s: %w", why, err)
	}
	return nil
}

// Poll calls done at once, and then after each period of cluster time, until it returns true or fails.
func (p *Pacer) Poll(ctx context.Context, period time.Duration, done func() (bool, error)) error {
	for limit := p.history.Now() + mostSkipped; ; {
		if finished, err := done(); finished || err != nil {
			return err
		}
		next := p.history.Now() + period
		passed := func(_ *history.View, now time.Duration) bool { return now >= next }
		if err := p.Until(ctx, min(next+shortestStride, limit), passed); err != nil {
			return err
		}
	}
}

// UntilQuiet waits until done returns true, or nothing has changed for so much cluster time.
// It never waits out more than longestSilence in real time.
func (p *Pacer) UntilQuiet(ctx context.Context, quiet time.Duration, done func(*history.View) bool) error {
	began, start := time.Now(), p.history.Now()
	return p.Until(ctx, start+time.Hour, func(v *history.View, now time.Duration) bool {
		silence := min(time.Since(began), time.Since(p.lastChange.HostTime()))
		return done(v) || now-max(start, p.lastChange.At) >= quiet || silence >= longestSilence
	})
}
