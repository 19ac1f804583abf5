// Package pace lets cluster time pass. It skips ahead only while the cluster
// has nothing to do but wait for a timer; all real work takes its real time.
package pace

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/model/history"
)

// Kubernetes' own timers fire at the end of the jump in which they fall due. A change sets off a chain
// of short ones, so jumps start small after it, and grow with the time for which nothing has happened.
const (
	shortestJump = 100 * time.Millisecond
	longestJump  = 4 * time.Second
	growth       = 3
)

const (
	// The pause between two looks at a busy cluster grows from the first of these to the last.
	firstPause = time.Millisecond
	lastPause  = 50 * time.Millisecond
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
	skipOnlyIf []func(now time.Duration) bool

	// mu lets one goroutine skip at a time.
	mu        sync.Mutex
	outsiders outsiders
	// nextJump keeps the clock within its rate.
	nextJump time.Time
}

// New returns a pacer that runs at up to rate times real time. With a nil clock it never skips.
func New(recorder *history.Recorder, clock infra.Clock, rate int, identify Identify) *Pacer {
	p := &Pacer{history: recorder, clock: clock, rate: rate, outsiders: outsiders{identify: identify}}
	recorder.Observe(func(r history.Record) {
		if !repetitive(r) {
			p.lastChange = r
		}
	})
	return p
}

// repetitive records go on for as long as a cluster is stuck, and lead to nothing.
func repetitive(r history.Record) bool {
	if r.Disk != nil {
		return r.Disk.Error != "" || r.Disk.Delayed
	}
	if r.Object == nil {
		return r.Ledger != nil || r.Write != nil || r.Output != nil || r.Request != nil
	}
	switch object := r.Object.Object.(type) {
	case *corev1.Event:
		return true
	case *storagev1.VolumeAttachment:
		return !r.Object.Deleted && (object.Status.AttachError != nil || object.Status.DetachError != nil)
	}
	return false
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
	for progress := time.Now(); ; {
		var finished bool
		var reach time.Duration
		var changedAt time.Time
		changed := p.history.Read(func(v *history.View, now time.Duration) {
			if finished = done(v, now); !finished {
				reach, changedAt = p.reach(v, now, limit), p.lastChange.HostTime()
			}
		})
		if finished {
			return nil
		}
		// Until something is recorded or skipped, only time can change the answer.
		for tick, skipped := time.Now().Add(realTick), false; !skipped && time.Now().Before(tick); {
			pause := min(max(firstPause, time.Since(progress)/16, time.Until(p.due())), lastPause)
			if reach <= 0 && time.Since(progress) > realTick {
				pause = lastPause
			}
			select {
			case <-changed:
				skipped, progress = true, time.Now()
			case <-ctx.Done():
				return context.Cause(ctx)
			case <-time.After(pause):
				if reach <= 0 {
					skipped = true
				} else if skipped = p.skip(reach, changed, changedAt); skipped {
					progress = time.Now()
				}
			}
		}
	}
}

// reach is how far the clock may jump, should the cluster be idle.
func (p *Pacer) reach(v *history.View, now, limit time.Duration) time.Duration {
	// What falls due at the limit has a moment to show.
	reach := min(max(shortestJump, (now-p.lastChange.At)/growth), longestJump, limit-now-25*firstPause)
	if p.clock == nil || reach <= 0 || p.realTime.Load() > 0 || awaitsWedge(v) ||
		slices.ContainsFunc(p.skipOnlyIf, func(ok func(time.Duration) bool) bool { return !ok(now) }) {
		return 0
	}
	return reach
}

// awaitsWedge reports whether a pod is healthy but for a write, which wedge may still be connecting to hear of.
func awaitsWedge(v *history.View) bool {
	for _, pod := range v.Pods {
		running := pod.Status.Phase == corev1.PodSucceeded || history.Ready(pod) && pod.DeletionTimestamp == nil
		if running && v.Live(pod.Spec.NodeName) && v.AwaitsFirstWrite(pod) {
			return true
		}
	}
	return false
}

func (p *Pacer) due() time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.nextJump
}

// skip jumps if the cluster is idle, and changed is still open.
func (p *Pacer) skip(reach time.Duration, changed <-chan struct{}, changedAt time.Time) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Now().Before(p.nextJump) {
		return false
	}
	idle, found := p.clock.Idle()
	rate := min(p.rate, p.outsiders.allow(found, changedAt))
	if !idle || rate <= 1 {
		return false
	}
	by := p.history.Skip(func(most time.Duration) time.Duration {
		select {
		case <-changed:
			return 0
		default:
		}
		if p.realTime.Load() > 0 {
			return 0
		}
		return p.clock.Advance(min(reach, most))
	})
	// Real time supplies one second of each rate, and jumps the rest.
	p.nextJump = time.Now().Add(by / time.Duration(rate-1))
	p.outsiders.skipped = p.outsiders.skipped || by > 0
	return by > 0
}
