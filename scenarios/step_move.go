package scenarios

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubewedge/wedge/internal/model/history"
)

// Move cordons a node that runs a workload now, and deletes the workload's pods there.
// Unlike a drain, it waits neither for them to go nor for their volumes.
type Move struct {
	// Workload is ledger by default.
	Workload string `yaml:"workload,omitempty"`
}

func (m *Move) setDefaults() { m.Workload = cmp.Or(m.Workload, defaultWorkload) }

func (m *Move) check(v *validator, at string) {
	v.known(at+".workload", "workload", m.Workload, v.workloads)
}

func (*Move) undoable() {}

func (m *Move) inject(ctx context.Context, in *Injector) (confirm, error) {
	now, _ := in.nodesOf(m.Workload)
	if len(now) == 0 {
		return nil, fmt.Errorf("no node is hosting workload %s", m.Workload)
	}
	// Later steps can then name the node that it has left.
	node, err := in.host(m.Workload)
	if !slices.Contains(now, node) {
		node = now[0]
	}
	if err := cmp.Or(err, in.mayDisrupt(ctx, node)); err != nil {
		return nil, err
	}
	in.onUndo(func(ctx context.Context) (confirm, error) {
		schedulable := func(node *corev1.Node) bool { return !node.Spec.Unschedulable }
		return in.nodeHas(node, "no cordon", schedulable), in.cordon(ctx, node, false)
	})
	if err := in.cordon(ctx, node, true); err != nil {
		return nil, err
	}
	staying := func(v *history.View) []*corev1.Pod {
		return lo.Filter(v.PodsOf(m.Workload), func(pod *corev1.Pod, _ int) bool {
			return pod.Spec.NodeName == node && pod.DeletionTimestamp == nil
		})
	}
	for _, pod := range history.Look(in.History, staying) {
		if err := in.Client.CoreV1().Pods(in.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{}); err != nil {
			return nil, err
		}
	}
	return in.once(fmt.Sprintf("workload %s is leaving %s", m.Workload, node), func(v *history.View) string {
		return history.Unless(len(staying(v)) == 0, "a pod of workload %s is still wanted on %s", m.Workload, node)
	}), nil
}
