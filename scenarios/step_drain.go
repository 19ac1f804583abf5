package scenarios

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	policyv1beta1 "k8s.io/api/policy/v1beta1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubewedge/wedge/internal/model/history"
)

func init() { sharedType["drain"] = func(s Step) action { return drain{*s.Drain} } }

type drain struct{ Target }

func (drain) undoable() {}

func (d drain) inject(ctx context.Context, in *Injector) (confirm, error) {
	node, err := in.findToDisrupt(ctx, d.Target)
	if err != nil {
		return nil, err
	}
	in.onUndo(func(ctx context.Context) (confirm, error) {
		schedulable := func(node *corev1.Node) bool { return !node.Spec.Unschedulable }
		return in.nodeHas(node, "no cordon", schedulable), in.cordon(ctx, node, false)
	})
	return in.once(node+" has none of the trial's pods or volumes", stillOn(node)), in.evictFrom(ctx, node)
}

// drain is for the steps that drain a node on their way.
func (in *Injector) drain(ctx context.Context, node string) error {
	if err := in.evictFrom(ctx, node); err != nil {
		return err
	}
	return in.Pace.Await(ctx, stillOn(node))
}

func (in *Injector) cordon(ctx context.Context, name string, cordoned bool) error {
	return in.EditNode(ctx, name, func(node *corev1.Node) { node.Spec.Unschedulable = cordoned })
}

// evictFrom leaves other people's pods where they are.
func (in *Injector) evictFrom(ctx context.Context, node string) error {
	if err := in.cordon(ctx, node, true); err != nil {
		return err
	}
	for _, pod := range history.Look(in.History, func(v *history.View) []*corev1.Pod { return evictable(v, node) }) {
		err := in.poll(ctx, func() (string, error) {
			err := in.evict(ctx, pod.Name)
			if apierrors.IsTooManyRequests(err) {
				return err.Error(), nil
			}
			return "", client.IgnoreNotFound(err)
		})
		if err != nil {
			return fmt.Errorf("evicting pod %s: %w", pod.Name, err)
		}
	}
	return nil
}

func (in *Injector) evict(ctx context.Context, pod string) error {
	pods, named := in.Client.CoreV1().Pods(in.Namespace), metav1.ObjectMeta{Name: pod, Namespace: in.Namespace}
	if in.Version.AtLeast(22) {
		return pods.EvictV1(ctx, &policyv1.Eviction{ObjectMeta: named})
	}
	return pods.EvictV1beta1(ctx, &policyv1beta1.Eviction{ObjectMeta: named})
}

func evictable(v *history.View, node string) []*corev1.Pod {
	return slices.DeleteFunc(v.Pods.Sorted(), func(pod *corev1.Pod) bool {
		owner := metav1.GetControllerOf(pod)
		return pod.Spec.NodeName != node || owner != nil && owner.Kind == "DaemonSet"
	})
}

// stillOn names a pod or a volume of the trial's that has yet to leave the node.
func stillOn(node string) func(*history.View) string {
	return func(v *history.View) string {
		if pods := evictable(v, node); len(pods) > 0 {
			return fmt.Sprintf("pod %s is still on %s", pods[0].Name, node)
		}
		for _, claim := range v.Claims {
			for _, a := range v.Attachments {
				name := a.Spec.Source.PersistentVolumeName
				if a.Spec.NodeName == node && name != nil && *name == claim.Spec.VolumeName {
					return fmt.Sprintf("volume %s is still attached to %s", *name, node)
				}
			}
		}
		return ""
	}
}
