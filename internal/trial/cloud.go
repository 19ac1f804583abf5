package trial

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/model/history"
)

var shutdownTaint = corev1.Taint{Key: "node.cloudprovider.kubernetes.io/shutdown", Effect: corev1.TaintEffectNoSchedule}

// actAsCloud does the parts of a cloud's work that no component does. It comes before the journal is read.
func (t *Trial) actAsCloud() {
	cloud := t.testbed.Cloud()
	if cloud != nil {
		runFleet(t.watching, t.testbed, t.cluster.(machine.EC2Host), t.injector.Pace.InRealTime)
	}
	if cloud == nil || !cloud.Controller {
		go actAsCloudController(t.watching, t.testbed)
	}
}

// actAsCloudController does for a cluster with no cloud what a cloud controller
// does, until ctx ends: it taints a Node that is not Ready and whose machine is
// off. This is how a remedy can tell a dead machine from a partitioned one.
func actAsCloudController(ctx context.Context, s *testbed.Testbed) {
	for ctx.Err() == nil {
		var name string
		var off bool
		changed := s.History.Read(func(v *history.View, _ time.Duration) { name, off = wronglyTainted(v) })
		if name != "" {
			err := s.EditNode(ctx, name, func(node *corev1.Node) {
				if node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, isShutdown); off {
					node.Spec.Taints = append(node.Spec.Taints, shutdownTaint)
				}
			})
			if err != nil && !apierrors.IsNotFound(err) {
				s.Abort(ctx, history.Infrastructure, fmt.Errorf("tainting a node that is shut down: %w", err))
				return
			}
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// wronglyTainted names a node whose taint does not say whether it is off, or none.
func wronglyTainted(v *history.View) (name string, off bool) {
	for _, node := range v.Nodes {
		off := v.Machines[node.Name].Off() && history.Readiness(node) != corev1.ConditionTrue
		if off != slices.ContainsFunc(node.Spec.Taints, isShutdown) {
			return node.Name, off
		}
	}
	return "", false
}

func isShutdown(t corev1.Taint) bool { return t.MatchTaint(&shutdownTaint) }
