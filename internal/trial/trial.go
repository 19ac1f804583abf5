// Package trial runs one scenario, once, on one cluster.
//
// The phases are Boot, SetUp, Break, Observe, Conclude and Close, in that order.
// When one cannot go on, it records why, and the later ones have nothing left
// to do but give that as the result and clean up.
package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/cache/binaries"
	"github.com/kubewedge/wedge/internal/cache/image"
	"github.com/kubewedge/wedge/internal/component"
	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/model/redact"
	"github.com/kubewedge/wedge/internal/outcome/judge"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/internal/trial/observe"
	"github.com/kubewedge/wedge/internal/trial/workload"
	"github.com/kubewedge/wedge/scenarios"
)

// setUpTimeout allows for a cloud disk and a slow pull.
const setUpTimeout = 5 * time.Minute

// A Trial is not safe for concurrent use.
type Trial struct {
	// OnClusterUp is called once the cluster has come up, or has failed to.
	OnClusterUp func()

	request    Request
	result     results.Trial
	provider   infra.Provider
	components []*component.Component
	// app is the user's own, or nil.
	app      *component.Component
	progress io.Writer
	began    time.Time

	redactor *redact.Redactor
	store    *store
	history  *history.Recorder
	// judge is guarded by the recorder's lock.
	judge      *judge.Judge
	milestones milestones
	// slowness is 1 unless the machine was slow to start the cluster.
	slowness float64
	// aborted is why the trial cannot go on.
	aborted error

	// Boot sets these, in this order.
	spec      infra.Spec
	cache     *binaries.Cache
	cluster   infra.Cluster
	testbed   *testbed.Testbed
	injector  *scenarios.Injector
	disks     machine.CloudDisks
	installed []*component.Installation
	workloads *workload.Set
	// installedApp is set once a workload has turned out to be the app.
	installedApp *component.Installation
	// pods are those that have held up the clock, by UID.
	pods map[string]*corev1.Pod

	// watching lasts until Close, whatever becomes of the phases' own contexts.
	watching     context.Context
	stopWatching context.CancelFunc
	snapshots    *snapshotter
	workloadLogs func(context.Context) map[string]string
	// countWrites is set from the first step on, if the components' writes can be seen.
	countWrites func(context.Context)
}

// Open makes the trial's folder and starts its history. Progress receives a line for each thing done.
func Open(request Request, provider infra.Provider, progress io.Writer) (*Trial, error) {
	t := &Trial{request: request, result: request.Result, provider: provider, began: time.Now(), slowness: 1}
	t.redactor, t.pods, t.OnClusterUp = NewRedactor(request), map[string]*corev1.Pod{}, func() {}
	t.progress = redactingWriter{t.redactor, progress}
	t.result.Provider = provider.Name()
	for _, with := range request.With {
		c, err := component.Load(with.Source, with.Set)
		if err != nil {
			return nil, err
		}
		t.components = append(t.components, c)
	}
	if err := t.loadApp(); err != nil {
		return nil, err
	}
	stored, err := t.saveScenario()
	if err != nil {
		return nil, err
	}
	if t.judge, err = judge.New(stored); err != nil {
		return nil, err
	}
	if t.store, err = openStore(request.Dir, t.redactor, redact.NeedsOf(conditionsOf(stored))); err != nil {
		return nil, err
	}
	t.watching, t.stopWatching = context.WithCancel(context.Background())
	t.history = history.NewRecorder(t.store)
	t.history.Observe(t.store.asStored(t.judge.Apply))
	t.history.Observe(t.narrate)
	t.history.Observe(t.milestones.note)
	t.history.Append(history.Record{Phase: history.SettingUp})
	return t, nil
}

// Testbed is the trial's testbed, once Boot has succeeded.
func (t *Trial) Testbed() *testbed.Testbed { return t.testbed }

// SetUp runs the set-up steps, deploys the workload and waits for the precondition.
func (t *Trial) SetUp(ctx context.Context) error {
	s := t.request.Scenario
	return t.phase(ctx, history.Precondition, func() error {
		t.say("deploying the workload")
		ctx, cancel := t.within(ctx, setUpTimeout+t.appTimeout())
		defer cancel()
		if err := t.injector.Prepare(ctx, s); err != nil {
			return err
		}
		if err := t.injector.Run(ctx, s.Setup); err != nil {
			return err
		}
		if err := t.workloads.Deploy(ctx, s.Workload); err != nil {
			return err
		}
		var gaveUp error
		err := t.injector.Pace.Await(ctx, func(v *history.View) string {
			if gaveUp = t.judge.GaveUp(); gaveUp != nil {
				return ""
			}
			return cmp.Or(t.judge.PreconditionPending(), v.WhyUnhealthy(history.Bystander))
		})
		if err != nil {
			return fmt.Errorf("the precondition never held: %w", err)
		}
		return cmp.Or(gaveUp, t.checkForStrays())
	})
}

// Break runs the scenario's steps.
func (t *Trial) Break(ctx context.Context) error { return t.Do(ctx, t.request.Scenario.Steps) }

// Do runs steps, which need not be the scenario's.
func (t *Trial) Do(ctx context.Context, steps []scenarios.Step) error {
	return t.phase(ctx, history.Fault, func() error {
		if history.Look(t.history, func(v *history.View) bool { return v.Phase == history.SettingUp }) {
			t.history.WatchForPauses(t.watching)
			observe.Contact(t.watching, t.testbed)
			t.countWrites = t.watchWrites(ctx)
			t.history.Append(history.Record{Phase: history.Breaking})
			if t.request.Snapshot {
				t.snapshots = t.startSnapshots()
			}
		}
		if err := t.injector.Run(t.patient(ctx), steps); !errors.Is(err, scenarios.ErrRefused) {
			return err
		}
		return nil
	})
}

// Observe lets time pass until the outcome is final.
func (t *Trial) Observe(ctx context.Context) error {
	return t.phase(ctx, history.Infrastructure, func() error {
		t.say("watching for up to %s of cluster time", t.request.Scenario.Deadline)
		t.history.Append(history.Record{Phase: history.Observing})
		deadline := history.Look(t.history, func(*history.View) time.Duration { return t.judge.Deadline() })
		final := func(_ *history.View, now time.Duration) bool { return t.judge.Final(now) }
		// A record that slips in after the wait may reopen the question.
		for ended := false; !ended; ended = t.history.AppendIf(history.Record{Phase: history.CleaningUp}, final) {
			if err := t.injector.Pace.Until(ctx, deadline, final); err != nil {
				return err
			}
			t.workloads.ReadBack(ctx)
			t.injector.LookOnceMore(ctx)
			t.abortIfTooSlow()
		}
		return nil
	})
}

// phase runs do, unless the trial has been aborted, and aborts it if do fails.
func (t *Trial) phase(ctx context.Context, cause history.Cause, do func() error) error {
	if t.aborted != nil {
		return t.aborted
	}
	err := do()
	if err == nil {
		err = t.history.Err()
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		cause, err = history.Interrupted, fmt.Errorf("interrupted: %w", context.Cause(ctx))
	case errors.Is(err, errors.ErrUnsupported):
		cause = history.Unsupported
	case errors.Is(err, image.ErrNotLoaded):
		cause = history.Component
	}
	t.aborted = t.redactor.Error(err)
	t.history.Append(history.Record{Abort: &history.Abort{Cause: cause, Reason: err.Error()}})
	return t.aborted
}

func (t *Trial) logDir() string { return filepath.Join(t.request.Dir, results.LogsDirName) }

func (t *Trial) say(format string, args ...any) {
	_, _ = fmt.Fprintln(t.progress, fmt.Sprintf(format, args...))
}

func (t *Trial) narrate(r history.Record) {
	if r.Step != nil && r.Step.Status != history.Started {
		t.say("%s %s: %s", r.Step.Name, r.Step.Status, r.Step.Detail)
	}
}
