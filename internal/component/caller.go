package component

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubewedge/wedge/internal/base/patience"
	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/machine/audit"
	"github.com/kubewedge/wedge/scenarios"
)

// A caller is an installation as steps act on it.
type caller struct {
	*Installation
	// lost reports whether a fault has taken a node away.
	lost func(node string) bool
	// traps is set once its requests pass through a proxy.
	traps machine.Traps
}

// AsCaller lets steps restart the component and hold its requests. lost reports whether a fault has taken a node away.
func (in *Installation) AsCaller(lost func(node string) bool) scenarios.Component {
	return &caller{Installation: in, lost: lost}
}

// Runs reports whether the component may have programs of its own, apart from a provisioner.
func (c *Component) Runs() bool { return c.Program != nil || c.hasObjects() }

func (c *caller) Name() string { return c.component.Name }

func (c *caller) Wrote(write audit.Write) bool {
	return CountWrites([]*Installation{c.Installation}, []audit.Write{write})[c.Name()] > 0
}

func (c *caller) Restart(ctx context.Context) (string, error) {
	pods, err := c.pods(ctx)
	if err != nil {
		return "", err
	}
	// Nothing would replace a bare pod, and no kubelet would end one on a lost node.
	pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool {
		return pod.Status.Phase != corev1.PodRunning || metav1.GetControllerOf(&pod) == nil || c.lost(pod.Spec.NodeName)
	})
	ended := lo.Map(pods, func(pod corev1.Pod, _ int) string { return "pod " + pod.Name })
	if c.process != nil {
		c.process.Stop()
		ended = append(ended, "its program")
	}
	if len(ended) == 0 {
		return "", errors.New("it has no program, and no running pod that a controller would replace")
	}
	return strings.Join(ended, ", "), errors.Join(c.startProgram(ctx), c.endPods(ctx, pods))
}

// endPods gives them no more time than a crash would, but unlike a forced deletion waits until they have stopped.
func (c *caller) endPods(ctx context.Context, pods []corev1.Pod) error {
	for _, pod := range pods {
		err := c.client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, *metav1.NewDeleteOptions(1))
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting pod %s: %w", pod.Name, err)
		}
	}
	return c.await(ctx, patience.OnHost, func(ctx context.Context) (string, error) {
		now, err := c.pods(ctx)
		for _, pod := range now {
			if slices.ContainsFunc(pods, func(old corev1.Pod) bool { return old.UID == pod.UID }) {
				return "pod " + pod.Name + " was still there", err
			}
		}
		return "", err
	})
}
