package pace

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/kubewedge/wedge/internal/model/history"
)

// noLimit is for waits that a context ends, whose timeout is in cluster time.
const noLimit = time.Duration(math.MaxInt64)

// Await is the recorder's Until, but lets the clock skip.
func (p *Pacer) Await(ctx context.Context, pending func(*history.View) string) error {
	var why string
	err := p.Until(ctx, noLimit, func(v *history.View, _ time.Duration) bool {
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
	for {
		if finished, err := done(); finished || err != nil {
			return err
		}
		if err := p.Sleep(ctx, period); err != nil {
			return err
		}
	}
}

// Sleep lets so much cluster time pass.
func (p *Pacer) Sleep(ctx context.Context, d time.Duration) error {
	end := p.history.Now() + d
	return p.Until(ctx, end+shortestStride, func(_ *history.View, now time.Duration) bool { return now >= end })
}

// UntilQuiet waits until done returns true, or nothing has changed for so much cluster time.
func (p *Pacer) UntilQuiet(ctx context.Context, quiet time.Duration, done func(*history.View) bool) error {
	start := p.history.Now()
	return p.Until(ctx, noLimit, func(v *history.View, now time.Duration) bool {
		return done(v) || now-max(start, p.lastChange.At) >= quiet
	})
}
