// Remedy marks a node that is not Ready as out of service, by timers that it keeps itself.
package main

import (
	"context"
	"flag"
	"log"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"
)

var outOfService = corev1.Taint{Key: corev1.TaintNodeOutOfService, Effect: corev1.TaintEffectNoExecute}

func main() {
	kubeconfig := flag.String("kubeconfig", "", "the default is the pod's account")
	age := flag.Duration("age", 0, "how old the node's lastTransitionTime must be")
	poll := flag.Duration("poll", 0, "look this often; the default is to watch")
	flag.Parse()
	config, err := clientcmd.BuildConfigFromFlags("", *kubeconfig)
	if err != nil {
		log.Fatal(err)
	}
	r := remedy{corev1client.NewForConfigOrDie(config).Nodes(), *age}
	log.Print("started")
	for ctx := context.Background(); ; {
		r.wait(ctx, *poll, r.release(ctx))
	}
}

type remedy struct {
	nodes corev1client.NodeInterface
	age   time.Duration
}

// A look says from which version of the nodes to watch, and when the next is due.
type look struct {
	version string
	due     time.Duration
}

func (r remedy) release(ctx context.Context) look {
	nodes, err := r.nodes.List(ctx, metav1.ListOptions{})
	if err != nil {
		log.Print(err)
		return look{due: time.Second}
	}
	next := look{nodes.ResourceVersion, time.Hour}
	for _, node := range nodes.Items {
		lost := slices.IndexFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == corev1.NodeReady && c.Status == corev1.ConditionUnknown
		})
		if lost < 0 || slices.Contains(node.Spec.Taints, outOfService) {
			continue
		}
		if left := r.age - time.Since(node.Status.Conditions[lost].LastTransitionTime.Time); left > 0 {
			next.due = min(next.due, left)
			continue
		}
		node.Spec.Taints = append(node.Spec.Taints, outOfService)
		_, err := r.nodes.Update(ctx, &node, metav1.UpdateOptions{})
		log.Print("tainting ", node.Name, ": ", err)
	}
	return next
}

func (r remedy) wait(ctx context.Context, poll time.Duration, last look) {
	var changes <-chan watch.Event
	if poll > 0 {
		last.due = poll
	} else if watcher, err := r.nodes.Watch(ctx, metav1.ListOptions{ResourceVersion: last.version}); err == nil {
		defer watcher.Stop()
		changes = watcher.ResultChan()
	}
	select {
	case <-changes:
	case <-time.After(last.due):
	}
}
