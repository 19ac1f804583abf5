package scenarios

import (
	"context"
	"fmt"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/model/state"
	"github.com/kubewedge/wedge/internal/protocol"
)

func init() {
	sharedType["stopNode"] = func(s Step) action { return stopNode{*s.StopNode} }
	sharedType["startNode"] = func(s Step) action { return startNode{*s.StartNode} }
}

// TerminateNode cuts a machine's power for good.
type TerminateNode struct {
	Target `yaml:",inline"`
	// DeleteNode also deletes the Node, as a cloud controller would. If one is installed, that is left to it.
	DeleteNode bool `yaml:"deleteNode,omitempty"`
}

// A cloud's controller would delete the Node of a terminated machine, but keeps that of a stopped one.
func (t *TerminateNode) mustStopInstead(in *Injector) bool {
	_, reaps := in.Cluster.(machine.NodeReaper)
	return (reaps || lo.FromPtr(in.Cloud()).Controller) && !t.DeleteNode
}

func (t *TerminateNode) needs(in *Injector) error {
	if t.mustStopInstead(in) {
		return stopNode{}.needs(in)
	}
	return testbed.Needs[infra.Terminator](in.Cluster, "terminate a machine")
}

func (t *TerminateNode) inject(ctx context.Context, in *Injector) (confirm, error) {
	if t.mustStopInstead(in) {
		return stopNode{t.Target}.inject(ctx, in)
	}
	node, err := in.findToDisrupt(ctx, t.Target)
	if err != nil {
		return nil, err
	}
	return in.terminate(ctx, node, t.DeleteNode)
}

func (in *Injector) terminate(ctx context.Context, node string, deleteNode bool) (confirm, error) {
	if err := in.Cluster.(infra.Terminator).Terminate(ctx, node); err != nil {
		return nil, err
	}
	in.RecordMachine(node, state.Destroyed)
	if in.Has(node) {
		return nil, fmt.Errorf("the provider still has machine %s", node)
	}
	if !deleteNode {
		return proven("machine %s is gone, and its Node stays", node), nil
	}
	if lo.FromPtr(in.Cloud()).Controller {
		return in.leaveToCloudController(ctx, node)
	}
	err := in.Client.CoreV1().Nodes().Delete(ctx, node, metav1.DeleteOptions{})
	// How long the owner of a finalizer keeps the Node is part of what is under test.
	if object := in.NodeObject(node); object != nil && len(object.Finalizers) > 0 {
		return in.once(fmt.Sprintf("machine %s is gone, and its Node is being deleted", node), func(v *history.View) string {
			return history.Unless(v.Nodes[node] == nil || v.Nodes[node].DeletionTimestamp != nil, "Node %s is not being deleted", node)
		}), client.IgnoreNotFound(err)
	}
	return in.once(fmt.Sprintf("machine %s and its Node are gone", node), func(v *history.View) string {
		return history.Unless(v.Nodes[node] == nil, "Node %s still exists", node)
	}), client.IgnoreNotFound(err)
}

// cloudControllerTime allows for a silent node to be found unreachable, and for the controller's next look.
const cloudControllerTime = 2 * time.Minute

// leaveToCloudController lands even if the Node stays, as that may be the controller's fault, or a fault's doing.
func (in *Injector) leaveToCloudController(ctx context.Context, node string) (confirm, error) {
	deleted, end := false, in.History.Now()+cloudControllerTime
	err := in.Pace.Until(ctx, end, func(v *history.View, now time.Duration) bool {
		deleted = v.Nodes[node] == nil || v.Nodes[node].DeletionTimestamp != nil
		return deleted || now >= end
	})
	if !deleted {
		return proven("machine %s is gone, and after %s nothing has deleted its Node", node, cloudControllerTime), err
	}
	return proven("machine %s is gone, and its Node was then deleted", node), err
}

type stopNode struct{ Target }

func (stopNode) undoable() {}

func (stopNode) needs(in *Injector) error {
	return testbed.Needs[infra.PowerSwitch](in.Cluster, "stop and start a machine")
}

func (s stopNode) inject(ctx context.Context, in *Injector) (confirm, error) {
	node, err := in.findWithPower(ctx, s.Target)
	if err != nil {
		return nil, err
	}
	// The provider returns only once the machine is off.
	if err := in.Cluster.(infra.PowerSwitch).PowerOff(ctx, node); err != nil {
		return nil, err
	}
	in.recordStopped(node)
	return proven("machine %s is stopped", node), nil
}

// findWithPower refuses a machine that is off, on which a fault would prove nothing.
func (in *Injector) findWithPower(ctx context.Context, target Target) (string, error) {
	node, err := in.findToDisrupt(ctx, target)
	if is := in.Machine(node); err == nil && is.Off() {
		err = fmt.Errorf("%s is already %s", node, is)
	}
	return node, err
}

// recordStopped also lets an undo step start the machine.
func (in *Injector) recordStopped(node string) {
	in.RecordMachine(node, state.Stopped)
	in.onUndo(func(ctx context.Context) (confirm, error) {
		if is := in.Machine(node); is == state.Destroyed {
			return goneSince(node), nil
		} else if is != state.Stopped {
			return nil, fmt.Errorf("%s is no longer stopped, but %s", node, is)
		}
		return in.powerOn(ctx, node)
	})
}

// goneSince lets an outage end with its machine, which an autoscaler or a remedy may have replaced.
func goneSince(node string) confirm {
	return proven("machine %s has been terminated since, so nothing is left to undo", node)
}

type startNode struct{ Target }

func (startNode) needs(in *Injector) error { return stopNode{}.needs(in) }

func (s startNode) inject(ctx context.Context, in *Injector) (confirm, error) {
	node, err := in.findToDisrupt(ctx, s.Target)
	if err != nil {
		return nil, err
	}
	return in.powerOn(ctx, node)
}

func (in *Injector) powerOn(ctx context.Context, node string) (confirm, error) {
	// The provider returns only once the machine's kubelet is back.
	if err := in.Cluster.(infra.PowerSwitch).PowerOn(ctx, node); err != nil {
		return nil, err
	}
	if in.Machine(node).Off() {
		in.recordBooted(node, protocol.Kubelet)
	}
	return proven("machine %s is running", node), nil
}

// recordBooted notes that a machine runs again, and with it those services, whatever steps had done to them.
func (in *Injector) recordBooted(node string, services ...string) {
	in.RecordMachine(node, state.Running)
	for _, name := range services {
		switch p := (process{in, name, node, node}); {
		case !p.down():
		case in.holds.hinder(node):
			in.holds.restarted = append(in.holds.restarted, node)
		default:
			p.record(true)
		}
	}
}
