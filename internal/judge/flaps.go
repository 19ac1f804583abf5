package judge

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubewedge/wedge/internal/guest/api"
	"github.com/kubewedge/wedge/internal/history"
	"github.com/kubewedge/wedge/internal/state"
)

// flaps holds the nodes that a fault has given a reason to go silent.
type flaps map[string]bool

// find notices a node that fell silent by itself. The host could not keep up,
// and what Kubernetes does next says nothing about the scenario.
func (excused flaps) find(r history.Record, v *history.View) *history.Abort {
	if r.Machine != nil && r.Machine.State.Lost() {
		excused[r.Machine.Node] = true
	}
	if r.Object == nil {
		return nil
	}
	node, ok := r.Object.Object.(*corev1.Node)
	if !ok || history.Readiness(node) != corev1.ConditionUnknown ||
		v.Machines[node.Name] != state.Running || excused[node.Name] || v.Touched(api.Kubelet, node.Name) {
		return nil
	}
	return &history.Abort{Cause: history.Starved, Reason: fmt.Sprintf("node %s missed its heartbeats though no fault touched it (record %d)", node.Name, r.Seq)}
}
