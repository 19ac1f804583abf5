// Package pace lets cluster time pass. It skips ahead only while the cluster
// has nothing to do but wait for a timer; all real work takes its real time.
package pace

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/model/history"
)

const (
	// The pause between two looks at a busy cluster grows from the first of these to the last.
	firstPause = time.Millisecond
	lastPause  = 50 * time.Millisecond
	// restPerLook leaves the processors to the cluster: the pause after a look is so many times its length.
	restPerLook = 4
	// realTick is how often a wait in real time looks at the clock.
	realTick = 250 * time.Millisecond
)

// A Pacer governs one cluster's clock.
type Pacer struct {
	history  *history.Recorder
	clock    infra.Clock
	rate     int
	realTime atomic.Int32

	// These are guarded by the recorder's lock.
	lastChange history.Record
	nodes      map[string]*corev1.Node
	skipOnlyIf []func(now time.Duration) bool

	// mu lets one goroutine skip at a time.
	mu        sync.Mutex
	outsiders outsiders
	// nextLook keeps the clock within its rate, and the looking within its share of a processor.
	nextLook time.Time
	// strideBegan is in cluster time, so real time and the jumps that a timer cut short count towards the stride.
	strideBegan time.Duration
}

// New returns a pacer that runs at up to rate times real time. With a nil clock it never skips.
func New(recorder *history.Recorder, clock infra.Clock, rate int, identify Identify) *Pacer {
	p := &Pacer{history: recorder, clock: clock, rate: rate, outsiders: outsiders{identify: identify}}
	p.nodes = map[string]*corev1.Node{}
	recorder.Observe(func(r history.Record) {
		if !p.repetitive(r) {
			p.lastChange = r
		}
	})
	return p
}

// SkipOnlyIf adds a condition for each skip. It runs under the recorder's lock, and only if nothing else forbids one.
func (p *Pacer) SkipOnlyIf(ok func(now time.Duration) bool) {
	p.history.Read(func(*history.View, time.Duration) { p.skipOnlyIf = append(p.skipOnlyIf, ok) })
}

// InRealTime keeps the clock from skipping until the returned function is called.
func (p *Pacer) InRealTime() (release func()) {
	p.realTime.Add(1)
	return func() { p.realTime.Add(-1) }
}

// Until lets cluster time pass until done, which runs under the recorder's
// lock, returns true. Nothing is skipped beyond limit, a cluster time.
func (p *Pacer) Until(ctx context.Context, limit time.Duration, done func(v *history.View, now time.Duration) bool) error {
	for stirred := time.Now(); ; {
		var finished bool
		var next jump
		changed := p.history.Read(func(v *history.View, now time.Duration) {
			if finished = done(v, now); !finished {
				next = p.plan(v, now, limit)
			}
		})
		if finished {
			return nil
		}
		news, err := p.attempt(ctx, next, changed, stirred)
		if err != nil {
			return err
		} else if news {
			stirred = time.Now()
		}
	}
}

// attempt looks for a moment to jump. It returns once it has jumped or something is recorded, which is news, or
// once enough time has passed to ask again. The longer nothing has stirred, the less often it looks.
func (p *Pacer) attempt(ctx context.Context, next jump, changed <-chan struct{}, stirred time.Time) (news bool, _ error) {
	for began := time.Now(); time.Since(began) < realTick; {
		select {
		case <-changed:
			return true, nil
		case <-ctx.Done():
			return false, context.Cause(ctx)
		case <-time.After(min(max(firstPause, time.Since(stirred)/4, time.Until(p.due())), lastPause)):
		}
		if next.stride == 0 {
			return false, nil
		}
		if p.skip(next, changed) {
			return true, nil
		}
	}
	return false, nil
}

func (p *Pacer) due() time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.nextLook
}

// skip jumps if the cluster is idle, and nothing has been recorded since the jump was planned.
func (p *Pacer) skip(next jump, changed <-chan struct{}) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	began := time.Now()
	if began.Before(p.nextLook) {
		return false
	}
	idle, found := p.clock.Idle()
	p.nextLook = time.Now().Add(min(restPerLook*time.Since(began), lastPause))
	rate := min(p.rate, p.outsiders.allow(found, next.lastChange))
	if !idle || rate <= 1 {
		return false
	}
	by := p.history.Skip(func(now, most time.Duration) time.Duration {
		select {
		case <-changed:
			return 0
		default:
		}
		most = min(most, next.limit-now, max(p.strideBegan+next.stride-now, shortestStride/2))
		if most <= 0 || p.realTime.Load() > 0 {
			return 0
		}
		by := p.clock.Advance(most)
		if by == most {
			p.strideBegan = now + by
		}
		return by
	})
	if by > 0 {
		// Real time supplies one second of each rate, and jumps the rest.
		p.nextLook = time.Now().Add(by / time.Duration(rate-1))
		p.outsiders.skipped = true
	}
	return by > 0
}
