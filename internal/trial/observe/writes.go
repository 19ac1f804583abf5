package observe

import (
	"context"
	"slices"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubewedge/wedge/internal/kube"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/scenarios"
)

const (
	// writePeriod is for the app as a whole: its replicas share it.
	writePeriod = time.Second
	// idlePeriod is for a replica that turns writes down while another takes them.
	idlePeriod = 10 * time.Second
	// burst is how long writes follow one another without a pause once a step has begun,
	// so that the fault finds some that were acknowledged a moment ago.
	burst = time.Second
	// setUpPatience is how long an app whose pods are all ready is given to make both commands work.
	setUpPatience = 30 * time.Second
	// readTries is how often a replica's read may fail before it waits for the next occasion.
	readTries = 3
)

// Writes writes records to a workload and reads them back, until ctx ends or the trial begins to clean up.
// The function that it returns reads them one last time, and is called just before observation ends.
func Writes(
	ctx context.Context, s *testbed.Testbed, workload string, commands scenarios.Writes,
) (readBack func(context.Context)) {
	exec := func(ctx context.Context, pod *corev1.Pod, command []string) (kube.Output, error) {
		return kube.Exec(ctx, s.Config, pod, commands.Container, command)
	}
	return (&writer{history: s.History, workload: workload, commands: commands, exec: exec}).start(ctx)
}

// A writer drives one deployment of an app.
type writer struct {
	history  *history.Recorder
	workload string
	commands scenarios.Writes
	exec     func(context.Context, *corev1.Pod, []string) (kube.Output, error)

	// These are guarded by the recorder's lock.
	stepBegan time.Time
	// lastCall is the cluster time of the latest call for a last read.
	lastCall time.Duration
}

func (w *writer) start(ctx context.Context) (readBack func(context.Context)) {
	ctx, stop := context.WithCancel(ctx)
	w.history.Observe(func(r history.Record) {
		switch {
		case r.Phase == history.CleaningUp, r.Workload != nil && r.Workload.Name == w.workload && !r.Workload.Writes:
			stop()
		case r.Step.BeginsAction():
			w.stepBegan = time.Now()
		}
	})
	go w.driveAll(ctx)
	go w.watchSetUp(ctx)
	return func(asked context.Context) {
		// The longest is a write and a read that both hang, after all the time that a record may lag.
		waiting, cancel := context.WithTimeout(ctx, history.LongestLag+2*commandTimeout+idlePeriod)
		defer cancel()
		defer context.AfterFunc(asked, cancel)()
		w.history.Read(func(_ *history.View, now time.Duration) { w.lastCall = now })
		_ = w.history.Until(waiting, func(v *history.View) string {
			app := v.Apps[w.workload]
			doubtful := func(r *history.Replica) bool {
				// An app that a step has deployed may be healthy before it has taken its first writes.
				starting := r.Writing && r.Acknowledged < history.FirstWrites && !app.Proven()
				return starting || r.Falters() || w.wantsRead(app, r)
			}
			return history.Unless(app == nil || !slices.ContainsFunc(app.Replicas, doubtful), "reading")
		})
	}
}

// driveAll gives each replica a loop of its own, so that one which hangs holds up no other.
func (w *writer) driveAll(ctx context.Context) {
	driven := map[*history.Replica]bool{}
	_ = w.history.Until(ctx, func(v *history.View) string {
		for _, replica := range lo.FromPtr(v.Apps[w.workload]).Replicas {
			if !driven[replica] {
				driven[replica] = true
				go w.drive(ctx, replica)
			}
		}
		return "driving"
	})
}

// drive writes, then reads if need be, so that a read has a later record to show beside those that are in doubt.
func (w *writer) drive(ctx context.Context, replica *history.Replica) {
	for wrote := -idlePeriod; ctx.Err() == nil; {
		var (
			pod   *corev1.Pod
			pause time.Duration
		)
		changed := w.history.Read(func(v *history.View, now time.Duration) {
			if app := v.Apps[w.workload]; slices.Contains(app.Replicas, replica) {
				pod, pause = replica.Pod, w.period(app, replica)-(now-wrote)
			}
		})
		switch {
		case pod == nil:
			return
		case pause > 0:
			_ = w.history.SleepUnless(ctx, min(pause, writePeriod), changed)
			continue
		}
		w.attempt(ctx, pod, nextRecord())
		wrote = w.history.Now()
		if history.Look(w.history, func(v *history.View) bool { return w.wantsRead(v.Apps[w.workload], replica) }) {
			w.attempt(ctx, pod, 0)
		}
	}
}

func (w *writer) period(app *history.App, r *history.Replica) time.Duration {
	acknowledged := r.LastWrite.Acknowledged()
	switch {
	case acknowledged && (r.Acknowledged < history.FirstWrites || time.Since(w.stepBegan) < burst):
		return 0
	case w.wantsRead(app, r):
		return writePeriod
	case r.LacksCommand() || app.Writing() && !r.Writing && r.Writes >= readTries:
		return idlePeriod
	}
	writing := lo.CountBy(app.Replicas, func(r *history.Replica) bool { return r.Writing })
	return writePeriod * time.Duration(max(1, writing))
}

func (w *writer) wantsRead(app *history.App, r *history.Replica) bool {
	called := w.lastCall > 0 && (r.LastRead == nil || r.LastRead.Began < w.lastCall)
	// A pod that takes writes can be expected to answer a read before long.
	return called || app.WantsRead(r) && (r.FailedReads < readTries || r.Writing && w.lastCall == 0 || app.Missing())
}
