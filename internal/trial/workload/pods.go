package workload

import (
	"context"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/model/state"
	"github.com/kubewedge/wedge/scenarios"
)

// podSpec runs the agent with its default argument, which only waits.
func (s *Set) podSpec(container string) corev1.PodSpec {
	return corev1.PodSpec{
		Containers:                   []corev1.Container{{Name: container, Image: s.image, ImagePullPolicy: corev1.PullIfNotPresent}},
		AutomountServiceAccountToken: new(false),
	}
}

// DeployPod adds a workload of one idle pod on a node, as edit leaves it.
func (s *Set) DeployPod(ctx context.Context, name, node string, edit func(*corev1.PodSpec)) error {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: s.podSpec(name)}
	pod.Spec.NodeName = node
	edit(&pod.Spec)
	objects, err := untyped(pod)
	if err != nil {
		return err
	}
	return s.start(ctx, history.Workload{Name: name}, objects, func(*corev1.PodSpec) {})
}

// DeployBystander starts a pod that no fault touches, if there is a node for one.
func (s *Set) DeployBystander(ctx context.Context) error {
	for _, node := range s.testbed.Cluster.Nodes() {
		if node.Role == infra.RoleSystem {
			return s.DeployPod(ctx, history.Bystander, node.Name, func(*corev1.PodSpec) {})
		}
	}
	return nil
}

// Probe starts a pod on a node, waits until it is ready, and deletes it. It is no workload, so health ignores it.
func (s *Set) Probe(ctx context.Context, node string, await scenarios.Await) error {
	pod := &corev1.Pod{ObjectMeta: s.testbed.Meta("probe-" + rand.String(5)), Spec: s.podSpec("probe")}
	pod.Spec.NodeName = node
	pod.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	var deleted atomic.Bool
	s.testbed.History.Observe(func(r history.Record) {
		if r.Object != nil && r.Object.Deleted && r.Object.Object.GetName() == pod.Name {
			deleted.Store(true)
		}
	})
	if err := s.Create(ctx, pod); err != nil {
		return err
	}
	err := await(ctx, func(v *history.View) string {
		seen := v.Pods[state.Key(s.testbed.Namespace, pod.Name)]
		return history.Unless(deleted.Load() || seen != nil && history.Ready(seen), "pod %s is not ready", pod.Name)
	})
	if err != nil {
		return err
	}
	if deleted.Load() {
		// A remedy may clear the node for as long as it still seems lost.
		return s.Probe(ctx, node, await)
	}
	pods := s.testbed.Client.CoreV1().Pods(s.testbed.Namespace)
	return client.IgnoreNotFound(pods.Delete(ctx, pod.Name, *metav1.NewDeleteOptions(0)))
}
