package trial

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubewedge/wedge/internal/base/patience"
	"github.com/kubewedge/wedge/internal/model/history"
)

// realWork is the most that a machine which is merely busy takes to move a pod and its volume.
const realWork = 30 * time.Second

// patient has waits heed the cluster's progress, and count the time that its clock skips.
func (t *Trial) patient(ctx context.Context) context.Context {
	return patience.OnClock(patience.Watching(ctx, t.milestones.count), t.history.Sleep)
}

// within gives up once limit has passed without progress.
// Some work shows none until it is done, so a slow machine gets longer.
func (t *Trial) within(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return patience.Within(t.patient(ctx), t.slowed(limit))
}

func (t *Trial) slowed(d time.Duration) time.Duration {
	return time.Duration(float64(d) * t.slowness).Round(time.Second)
}

// abortIfTooSlow makes the trial inconclusive if its outcome or verdict is bad by a margin that a slow machine explains.
func (t *Trial) abortIfTooSlow() {
	margin := t.slowed(realWork) - realWork
	if want := t.result.Expected; want != nil && want.WithinSeconds > 0 {
		want.MarginSeconds = margin.Seconds()
	}
	var late string
	t.history.Read(func(_ *history.View, now time.Duration) { late = t.judge.NearMiss(now, margin) })
	if late != "" {
		reason := fmt.Sprintf("%s, which a machine that takes %.0fs to start a cluster may explain", late, t.result.SetupSeconds)
		t.history.Append(history.Record{Abort: &history.Abort{Cause: history.Starved, Reason: reason}})
	}
}

// milestones are what has happened for the first time. Retries and restarts add none.
type milestones struct {
	seen  sync.Map
	total atomic.Int64
}

func (m *milestones) note(r history.Record) {
	var milestone string
	switch {
	case r.Step != nil:
		milestone = fmt.Sprint(r.Seq)
	case r.Object != nil:
		milestone = fmt.Sprint(r.Object.Object.GetUID(), r.Object.Deleted)
		if event, ok := r.Object.Object.(*corev1.Event); ok {
			milestone = string(event.InvolvedObject.UID) + event.Reason
		}
	}
	if _, repeated := m.seen.LoadOrStore(milestone, true); !repeated {
		m.total.Add(1)
	}
}

func (m *milestones) count(context.Context) int { return int(m.total.Load()) }
