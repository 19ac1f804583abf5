// Package patience bounds a wait by the time since the last progress, so that a
// slow machine is given as long as it needs and a hung one is given up on.
package patience

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

const (
	// readings is how often the gauges are read within one limit. A wait that ends before the first reading costs nothing.
	readings = 8
	// maxExtension is how many times its limit a wait may last, in case what passes for progress never ends.
	maxExtension = 12
)

// A Gauge returns a number that rises with progress, and stays as it is while the same things go round in a loop.
type Gauge func(context.Context) int

// A Reading keeps the last one of a costly gauge, which many waits then share. The zero value is ready.
type Reading struct {
	mu    sync.Mutex
	taken time.Time
	level int
}

// freshFor is short beside the limits of waits for a cluster.
const freshFor = 25 * time.Second

// Of reads the gauge only when the last reading is stale.
func (r *Reading) Of(gauge Gauge) Gauge {
	return func(ctx context.Context) int {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.taken.IsZero() || time.Since(r.taken) > freshFor {
			r.level = gauge(ctx)
			r.taken = time.Now()
		}
		return r.level
	}
}

type gaugesKey struct{}

// Watching has each wait under the context take a rise of the gauge for progress.
func Watching(ctx context.Context, gauge Gauge) context.Context {
	return context.WithValue(ctx, gaugesKey{}, append(slices.Clone(gaugesOf(ctx)), gauge))
}

func gaugesOf(ctx context.Context) []Gauge {
	gauges, _ := ctx.Value(gaugesKey{}).([]Gauge)
	return gauges
}

// A Sleep returns nil when so much of some clock's time has passed, or an error when the context ends.
type Sleep func(context.Context, time.Duration) error

type sleepKey struct{}

// OnClock has each wait under the context measured by another clock than the host's.
func OnClock(ctx context.Context, sleep Sleep) context.Context {
	return context.WithValue(ctx, sleepKey{}, sleep)
}

// SleepOf is the clock of a context.
func SleepOf(ctx context.Context) Sleep {
	if sleep, ok := ctx.Value(sleepKey{}).(Sleep); ok {
		return sleep
	}
	return OnHost
}

// OnHost is the [Sleep] of real time.
func OnHost(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}

// Within returns a context that ends, with a cause that says so, once limit has passed without progress.
func Within(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	plain, late := len(gaugesOf(ctx)) == 0 || limit < readings, timeoutError(fmt.Sprintf("gave up after %s", limit))
	if plain && ctx.Value(sleepKey{}) == nil {
		return context.WithTimeoutCause(ctx, limit, late)
	}
	ctx, giveUp := context.WithCancelCause(ctx)
	go func() {
		if !plain {
			giveUp(watch(ctx, limit))
		} else if SleepOf(ctx)(ctx, limit) == nil {
			giveUp(late)
		}
	}()
	return ctx, func() { giveUp(nil) }
}

func watch(ctx context.Context, limit time.Duration) error {
	gauges, period := gaugesOf(ctx), limit/readings
	highest := make([]int, len(gauges))
	ticks := make(chan struct{}, 1)
	go func() {
		for SleepOf(ctx)(ctx, period) == nil {
			select {
			case ticks <- struct{}{}:
			default:
			}
		}
	}()
	for look, idle := 1, 0; look <= readings*maxExtension; look++ {
		select {
		case <-ticks:
		case <-ctx.Done():
			return nil
		}
		idle++
		for i, gauge := range gauges {
			reading, cancel := context.WithTimeout(ctx, period)
			// The first reading has none to be compared with.
			if level := gauge(reading); level > highest[i] {
				if highest[i] = level; look > 1 {
					idle = 0
				}
			}
			cancel()
		}
		if idle == readings {
			return timeoutError(fmt.Sprintf("gave up after %s without progress", limit))
		}
	}
	return timeoutError(fmt.Sprintf("gave up after %s", maxExtension*limit))
}

// timeoutError is a context.DeadlineExceeded with a text of its own.
type timeoutError string

func (e timeoutError) Error() string { return string(e) }
func (timeoutError) Unwrap() error   { return context.DeadlineExceeded }
