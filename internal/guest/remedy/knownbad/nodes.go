// Package knownbad holds remedies that look reasonable and do harm. They exist
// to prove that wedge's rules bite. Never run them on a cluster that matters.
package knownbad

import (
	"context"
	"log/slog"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/kubewedge/wedge/internal/guest/reconcile"
	"github.com/kubewedge/wedge/internal/guest/remedy"
)

// UnfencedDetach frees the pods and volumes of any NotReady node. Its mistake
// is not to ask whether the machine is off.
func UnfencedDetach(client kubernetes.Interface) remedy.Controller {
	notReady := func(node *corev1.Node) bool { return remedy.Readiness(node) != corev1.ConditionTrue }
	return remedy.Each(coreinformers.NewNodeInformer(client, 0, nil), notReady, func(ctx context.Context, node *corev1.Node) error {
		if err := remedy.ForceDeletePods(ctx, client, node.Name); err != nil {
			return err
		}
		return remedy.ReportUnmounted(ctx, client, node)
	})
}

// EvictEverything restarts every pod, once, when a node is lost, to "clear any
// stale state". Its mistake is that most of them had nothing to do with that node.
func EvictEverything(client kubernetes.Interface, ownNamespace string) remedy.Controller {
	nodes := coreinformers.NewNodeInformer(client, 0, nil)
	isLost := func(name string) bool {
		node, found := reconcile.Lookup[*corev1.Node](nodes, name)
		return !found || remedy.Readiness(node) == corev1.ConditionUnknown
	}
	var handled sync.Map
	return remedy.Controller{
		Watches: []remedy.Watch{remedy.On(nodes, func(node *corev1.Node) string {
			if !isLost(node.Name) {
				handled.Delete(node.Name)
				return ""
			}
			return node.Name
		})},
		Reconcile: func(ctx context.Context, name string) error {
			if _, done := handled.Load(name); done || !isLost(name) {
				return nil
			}
			slog.Info("a node is lost; restarting every pod", "node", name)
			if err := deletePods(ctx, client, ownNamespace); err != nil {
				return err
			}
			handled.Store(name, true)
			return nil
		},
	}
}

func deletePods(ctx context.Context, client kubernetes.Interface, ownNamespace string) error {
	pods, err := client.CoreV1().Pods("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, pod := range pods.Items {
		if pod.Namespace == ownNamespace || pod.Namespace == metav1.NamespaceSystem {
			continue
		}
		if err := client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, remedy.Exactly(&pod)); reconcile.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
