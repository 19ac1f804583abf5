package trial

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/outcome/judge"
	"github.com/kubewedge/wedge/internal/outcome/results"
)

const (
	cleanUpTimeout = 3 * time.Minute
	// cleanUpQuiet outlasts a stock termination grace, and longestBackOff that of external-provisioner.
	cleanUpQuiet   = 35 * time.Second
	longestBackOff = 5*time.Minute + cleanUpQuiet
	// deleteTimeout allows for a cloud to replace the machines that a trial has used up.
	deleteTimeout = 30 * time.Minute
)

// Conclude saves the cluster's objects, looks for leaked disks, and judges the history.
func (t *Trial) Conclude(ctx context.Context) results.Trial {
	if t.injector != nil && t.aborted == nil {
		t.injector.LookOnceMore(ctx)
	}
	if t.injector != nil {
		t.noteRealTime()
	}
	notYet := func(v *history.View, _ time.Duration) bool { return v.Phase != history.CleaningUp }
	t.history.AppendIf(history.Record{Phase: history.CleaningUp}, notYet)
	ctx, cancel := t.within(ctx, cleanUpTimeout+longestBackOff)
	defer cancel()
	if t.countWrites != nil && t.aborted == nil {
		t.countWrites(ctx)
	}
	if t.snapshots != nil {
		t.warn("taking a snapshot", t.snapshots.finish(ctx))
	}
	if t.cluster != nil {
		t.warn("saving the cluster's objects", t.saveObjects())
	}
	if t.workloads != nil && !t.request.Keep {
		t.say("cleaning up")
		t.warn("healing the faults", t.injector.Heal(ctx))
		if t.disks != nil && t.aborted == nil {
			t.warn("looking for leaked disks", t.lookForLeaks(ctx))
		}
	}
	history.Look(t.history, func(*history.View) judge.Judgement { return t.judge.Judgement() }).Fill(&t.result)
	t.redactor.Fields(&t.result)
	return t.result
}

// lookForLeaks deletes what the trial made, lets that run its course, and records the disks that remain.
func (t *Trial) lookForLeaks(ctx context.Context) error {
	if err := t.workloads.Clear(ctx); err != nil {
		return err
	}
	noVolumes := func(v *history.View) bool {
		return !slices.ContainsFunc(v.Volumes.Sorted(), func(pv *corev1.PersistentVolume) bool { return pv.Spec.CSI != nil })
	}
	var suspects []string
	never := func(*history.View) bool { return false }
	for quiet, done := cleanUpQuiet, noVolumes; ; quiet, done = longestBackOff, never {
		if err := t.injector.Pace.UntilQuiet(ctx, quiet, done); err != nil {
			return err
		}
		disks, err := t.disks.List(ctx)
		if errors.Is(err, errors.ErrUnsupported) {
			return nil
		} else if err != nil {
			return err
		}
		// A disk exists for a moment before its volume does, so it has leaked only if it stays unnamed.
		listing := history.Record{Backend: &history.Backend{Disks: disks}}
		recorded := t.history.AppendIf(listing, func(v *history.View, _ time.Duration) bool {
			before := suspects
			suspects = v.Unnamed(disks)
			return len(suspects) == 0 || slices.Equal(before, suspects)
		})
		if recorded {
			return nil
		}
	}
}

// Close saves the logs and deletes the cluster, unless it is to be kept. It
// goes on after errors, and whether or not the trial was interrupted. Its
// result is final, and its error means that something may be left behind.
func (t *Trial) Close(ctx context.Context) (results.Trial, error) {
	ctx, cancel := t.within(context.WithoutCancel(ctx), deleteTimeout)
	defer cancel()
	if t.result.Outcome == "" {
		t.Conclude(ctx)
	}
	t.saveLogs(ctx)
	keep := t.request.Keep && t.cluster != nil
	var left []error
	if t.workloads != nil && !keep {
		t.warn("healing the faults", t.injector.Heal(ctx))
	}
	t.stopWatching()
	if keep {
		t.result.Cluster, t.result.Kubeconfig = t.cluster.Name(), t.cluster.Kubeconfig()
	} else {
		for _, installed := range slices.Backward(lo.Compact(append(t.installed, t.installedApp))) {
			left = append(left, installed.Remove(ctx))
		}
		if t.cluster != nil {
			left = append(left, t.cluster.Delete(ctx))
		}
	}
	t.history.Close()
	t.warn("storing the history", errors.Join(t.history.Err(), t.store.Close()))
	t.redactor.Fields(&t.result)
	t.result.WallSeconds = judge.Seconds(time.Since(t.began))
	if err := errors.Join(left...); err != nil {
		return t.result, fmt.Errorf("%s may be left behind; run `wedge sweep --provider %s` with this run's flags for it: %s",
			t.request.Cluster, t.result.Provider, t.redactor.Text(err.Error()))
	}
	return t.result, nil
}

func (t *Trial) saveLogs(ctx context.Context) {
	ctx, cancel := t.within(ctx, cleanUpTimeout)
	defer cancel()
	for i, installed := range t.installed {
		restarts, err := installed.Finish(ctx)
		t.warn("saving a component's logs", err)
		if t.result.Restarts == nil {
			t.result.Restarts = map[string]int{}
		}
		t.result.Restarts[t.components[i].Name] = restarts
	}
	if t.installedApp != nil {
		t.warn("running the app's hooks", t.installedApp.HookFailure())
	}
	if t.workloadLogs != nil {
		for name, log := range t.workloadLogs(ctx) {
			path := filepath.Join(results.LogsDirName, "workload", name)
			t.warn("saving a workload's log", t.save(path, []byte(t.redactor.Text(log))))
		}
	}
	if t.cluster != nil {
		t.warn("saving the cluster's logs", t.saveClusterLogs(func(dir string) error { return t.cluster.SaveLogs(ctx, dir) }))
	}
}

// warn notes a failure that leaves the outcome as it is.
func (t *Trial) warn(doing string, err error) {
	if err != nil {
		t.say("%s: %v", doing, err)
		if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
			t.result.HarnessError = "the disk filled up while " + doing
		}
		t.result.Warnings = append(t.result.Warnings, fmt.Sprintf("%s: %v", doing, err))
	}
}
