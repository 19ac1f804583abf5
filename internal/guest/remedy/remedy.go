// Package remedy is what wedge's reference remedies and known-bad ones share.
package remedy

import (
	"context"
	"log/slog"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/kubewedge/wedge/internal/guest/reconcile"
)

// AnnotationSelectedNode is the scheduler's choice of node for an unbound claim.
const AnnotationSelectedNode = "volume.kubernetes.io/selected-node"

// Readiness is the status of the node's Ready condition, or empty if it has none.
func Readiness(node *corev1.Node) corev1.ConditionStatus {
	ready, _ := lo.Find(node.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == corev1.NodeReady })
	return ready.Status
}

// LiveNode asks the API server rather than a cache. It returns nil for a Node that is gone.
func LiveNode(ctx context.Context, client kubernetes.Interface, name string) (*corev1.Node, error) {
	node, err := client.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return node, err
}

// ForceDeletePods removes those of a node's pods that can be replaced on another, without waiting
// for its kubelet to stop them. It is safe only if the machine is off.
func ForceDeletePods(ctx context.Context, client kubernetes.Interface, node string) error {
	return DeletePods(ctx, client, "spec.nodeName="+node, new(int64(0)), func(pod *corev1.Pod) bool {
		owner := metav1.GetControllerOf(pod)
		return pod.Spec.NodeName == node && (owner == nil || owner.Kind != "DaemonSet" && owner.Kind != "Node")
	})
}

// DeletePods deletes the pods that match both a field selector and a function. With nil, each has its own grace period.
func DeletePods(
	ctx context.Context, client kubernetes.Interface, selector string, grace *int64, match func(*corev1.Pod) bool,
) error {
	pods, err := client.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: selector})
	if err != nil {
		return err
	}
	for _, pod := range pods.Items {
		if !match(&pod) {
			continue
		}
		slog.Info("deleting", "pod", pod.Namespace+"/"+pod.Name, "node", pod.Spec.NodeName, "force", grace != nil)
		options := DeleteByUID(&pod)
		options.GracePeriodSeconds = grace
		if err := client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, options); reconcile.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

// ReportUnmounted says, in the kubelet's place, that the node uses no volume,
// which spares the attach controller its six minutes' wait. It is true only if
// the machine is off, and fails if the Node has changed since it was read. It edits node.
func ReportUnmounted(ctx context.Context, client kubernetes.Interface, node *corev1.Node) error {
	if len(node.Status.VolumesInUse) == 0 {
		return nil
	}
	slog.Info("clearing volumesInUse", "node", node.Name, "volumes", node.Status.VolumesInUse)
	node.Status.VolumesInUse = nil
	_, err := client.CoreV1().Nodes().UpdateStatus(ctx, node, metav1.UpdateOptions{})
	return err
}

// DeleteByUID keeps a deletion from removing a newer object of the same name.
func DeleteByUID(object metav1.Object) metav1.DeleteOptions {
	return metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(object.GetUID()))}
}
