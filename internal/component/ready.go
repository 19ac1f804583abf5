package component

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/base/patience"
	"github.com/kubewedge/wedge/internal/component/helm"
	"github.com/kubewedge/wedge/internal/kube/manifest"
	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/protocol"
)

const (
	defaultTimeout = 3 * time.Minute
	// minReady is how long all must stay ready. With no probe, a container that
	// dies at once is Ready until the kubelet looks again, a second later.
	minReady = 2 * time.Second
	// pollPeriod is the pause between two checks.
	pollPeriod = 250 * time.Millisecond
)

// A check says what is still pending, or nothing. Its error ends the wait.
type check func(context.Context) (pending string, err error)

// WithPause has the wait for readiness pause on another clock than the host's.
func WithPause(pause patience.Sleep) Option { return func(in *Installation) { in.pause = pause } }

// await polls, since a check spans kinds, logs and processes.
func (in *Installation) await(parent context.Context, pause patience.Sleep, check check) error {
	timeout := cmp.Or(in.component.Ready.Timeout, defaultTimeout)
	// Given a deadline, the API client fails just before it, and that error would be the last thing seen.
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	if in.component.Ready.Timeout > 0 {
		defer time.AfterFunc(timeout, cancel).Stop()
	} else {
		moving, stop := patience.Within(parent, timeout)
		defer stop()
		context.AfterFunc(moving, cancel)
	}
	for last := "the cluster had not answered"; ; {
		pending, err := check(ctx)
		if ctx.Err() == nil {
			if last = pending; err != nil || pending == "" {
				return err
			}
		}
		if pause(ctx, pollPeriod) != nil {
			if parent.Err() != nil {
				return fmt.Errorf("%w, while %s", context.Cause(parent), last)
			}
			return fmt.Errorf("after %s (ready.timeout), %s", timeout, last)
		}
	}
}

func (in *Installation) pods(ctx context.Context) ([]corev1.Pod, error) {
	if !in.component.hasObjects() {
		return nil, nil
	}
	selector := metav1.FormatLabelSelector(&metav1.LabelSelector{MatchLabels: in.labels})
	pods, err := in.client.CoreV1().Pods("").List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, fmt.Errorf("listing its pods: %w", err)
	}
	return pods.Items, nil
}

func (in *Installation) pendingObjects(ctx context.Context, objects stage) (string, error) {
	for _, object := range objects {
		// Helm has waited for its hooks, and may have deleted them.
		if !slices.Contains(awaitedKinds, object.GroupVersionKind().GroupKind()) || helm.IsHook(object) {
			continue
		}
		current, err := in.objects.Get(ctx, object)
		// A Job with a time to live deletes itself once it has ended.
		_, expires, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "ttlSecondsAfterFinished")
		if expires && apierrors.IsNotFound(err) {
			continue
		}
		if err != nil {
			return err.Error(), nil
		}
		pending, err := objectStatus(current)
		if err != nil {
			return "", fmt.Errorf("%s %w", manifest.Describe(object), err)
		}
		if pending != "" {
			why, err := in.pendingPods(ctx)
			return manifest.Describe(object) + " " + pending + why, err
		}
	}
	return "", nil
}

// pendingPods explains a workload that is not ready, and fails if it never will be.
func (in *Installation) pendingPods(ctx context.Context) (why string, err error) {
	pods, _ := in.pods(ctx) // the workload's own status stands without them
	for _, pod := range pods {
		pending, err := podStatus(&pod)
		// An app may exit until its database or its peers are there, and Helm would wait for it.
		if in.app != nil && errors.Is(err, errCrashLoop) {
			pending = err.Error()
		} else if err != nil {
			return "", fmt.Errorf("pod %s %w", pod.Name, err)
		}
		if pending != "" && why == "" {
			why = ": pod " + pod.Name + " " + pending
		}
	}
	return why, nil
}

// awaitReady waits until every part is ready at once, and stays so.
func (in *Installation) awaitReady(ctx context.Context) error {
	if in.app != nil && in.app.MayNotStart {
		return nil
	}
	needsMinReady := in.process != nil || in.component.Provisioner != nil || slices.ContainsFunc(in.made, lacksProbe)
	workloads := func(ctx context.Context) (string, error) { return in.pendingObjects(ctx, in.made) }
	var steady time.Duration
	return in.await(ctx, in.pause, func(ctx context.Context) (string, error) {
		for _, check := range []check{workloads, in.pendingProgram, in.pendingProvisioner, in.pendingClass, in.pendingLog} {
			if pending, err := check(ctx); pending != "" || err != nil {
				steady = 0
				return pending, err
			}
		}
		if steady += pollPeriod; needsMinReady && steady <= minReady {
			return fmt.Sprint("it had not stayed ready for ", minReady), nil
		}
		return "", nil
	})
}

// CronJob names one that the component has made, or returns "".
func (in *Installation) CronJob() string {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, object := range in.made {
		if object.GetKind() == "CronJob" {
			return object.GetName()
		}
	}
	return ""
}

func (in *Installation) pendingClass(ctx context.Context) (string, error) {
	if storage := in.component.Storage; storage != nil {
		if _, err := in.client.StorageV1().StorageClasses().Get(ctx, storage.Class, metav1.GetOptions{}); err != nil {
			return "storage.class was missing: " + err.Error(), nil
		}
	}
	return "", nil
}

func (in *Installation) pendingLog(ctx context.Context) (string, error) {
	if in.component.Ready.Log == "" {
		return "", nil
	}
	sign, err := regexp.Compile("(?m)" + in.component.Ready.Log)
	if err != nil {
		return "", err
	}
	logs, _ := in.collectLogs(ctx) // what cannot be read does not match
	if slices.ContainsFunc(logs, func(l log) bool { return !l.earlier && sign.MatchString(l.text) }) {
		return "", nil
	}
	return fmt.Sprintf("no log matched %q", in.component.Ready.Log), nil
}

func (in *Installation) describeProvisioner(ctx context.Context) (protocol.ServiceStatus, error) {
	host := in.cluster.(infra.ControlPlaneHost)
	return machine.Call(ctx, host, host.ControlPlane(), protocol.DescribeService, protocol.Named{Name: protocol.Provisioner})
}

func (in *Installation) pendingProvisioner(ctx context.Context) (string, error) {
	if !in.replacesProvisioner(ctx) {
		return "", nil
	}
	service, err := in.describeProvisioner(ctx)
	switch {
	case err != nil:
		return err.Error(), nil
	case service.Crashes > 0:
		return "", errors.New("the provisioner ended before it was ready")
	case service.PID == 0:
		return "the provisioner was not running", nil
	}
	return "", nil
}

// replacesProvisioner is false where the scenario asked for no disks.
func (in *Installation) replacesProvisioner(ctx context.Context) bool {
	if in.component.Provisioner == nil {
		return false
	}
	_, err := in.client.StorageV1().CSIDrivers().Get(ctx, protocol.DiskDriverName, metav1.GetOptions{})
	return err == nil
}
