// Package pace lets cluster time pass. It skips ahead only while the cluster
// has nothing to do but wait for a timer; all real work takes its real time.
package pace

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/history"
)

const (
	// jump is small beside every timer that matters, so they fire in their stock order.
	jump = time.Second
	// heartbeatSlack is half of the 40 s after which a silent node is taken for lost.
	heartbeatSlack = 20 * time.Second
	// realTick is how often a wait in real time looks at the clock.
	realTick = 250 * time.Millisecond
)

// A Pacer governs one cluster's clock.
type Pacer struct {
	history *history.Recorder
	clock   infra.Clock
	rate    int
	// quiet is how long, in real time, a change is given to have its consequences.
	quiet    time.Duration
	realTime atomic.Int32

	// These are guarded by the recorder's lock.
	lastChange time.Time
	work       work

	mu         sync.Mutex
	heartbeats map[string]time.Duration
}

// New returns a pacer that runs at up to rate times real time. With a nil clock it never skips.
func New(recorder *history.Recorder, clock infra.Clock, rate int, quiet time.Duration) *Pacer {
	p := &Pacer{history: recorder, clock: clock, rate: rate, quiet: quiet, work: work{}, heartbeats: map[string]time.Duration{}}
	recorder.Observe(p.notice)
	return p
}

func (p *Pacer) notice(r history.Record) {
	if r.Object != nil {
		if _, repeats := r.Object.Object.(*corev1.Event); repeats {
			return
		}
	}
	if r.Step != nil {
		clear(p.work)
	}
	if r.Ledger == nil && (r.Disk == nil || r.Disk.Error == "") {
		p.lastChange = r.Wall
	}
}

// Heartbeat notes that a node has renewed its lease.
func (p *Pacer) Heartbeat(node string) {
	now := p.history.Now()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.heartbeats[node] = now
}

// InRealTime keeps the clock from skipping until the returned function is called.
func (p *Pacer) InRealTime() (release func()) {
	p.realTime.Add(1)
	return func() { p.realTime.Add(-1) }
}

// Until lets cluster time pass until done, which runs under the recorder's
// lock, returns true. It does not skip past limit, a cluster time.
func (p *Pacer) Until(ctx context.Context, limit time.Duration, done func(v *history.View, now time.Duration) bool) error {
	interval := realTick
	if p.clock != nil {
		interval = min(interval, jump/time.Duration(p.rate-1))
	}
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	ticks, perJump := 0, p.ticksPerJump(interval)
	for {
		var finished, idle bool
		changed := p.history.Read(func(v *history.View, now time.Duration) {
			finished = done(v, now)
			idle = ticks >= perJump && now+jump <= limit && p.idle(v, now)
		})
		if finished {
			return nil
		}
		if idle {
			if err := p.clock.Advance(ctx, jump); err != nil {
				return fmt.Errorf("advancing the clock: %w", err)
			}
			p.history.Skip(jump)
			ticks = 0
		}
		select {
		case <-ticker.C:
			ticks++
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Real time supplies one second in each rate, and jumps the rest.
func (p *Pacer) ticksPerJump(interval time.Duration) int {
	if p.clock == nil {
		return 0
	}
	return int((jump/time.Duration(p.rate-1) + interval - 1) / interval)
}

func (p *Pacer) idle(v *history.View, now time.Duration) bool {
	if p.clock == nil || p.realTime.Load() > 0 || p.work.inHand(v) || time.Since(p.lastChange) < p.quiet {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for node := range v.Machines {
		if v.Live(node) && v.Nodes[node] != nil && now-p.heartbeats[node] >= heartbeatSlack {
			return false
		}
	}
	return true
}
