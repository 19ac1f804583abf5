package scenarios

import (
	"context"
	"fmt"
	"time"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/base/patience"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/model/state"
)

func init() { sharedType["cutOff"] = func(s Step) action { return cutOff{*s.CutOff} } }

type cutOff struct{ Target }

func (cutOff) undoable() {}

func (cutOff) needs(in *Injector) error {
	return testbed.Needs[infra.Partitioner](in.Cluster, "cut a machine off")
}

func (c cutOff) inject(ctx context.Context, in *Injector) (confirm, error) {
	node, err := in.findToDisrupt(ctx, c.Target)
	if err != nil {
		return nil, err
	}
	if is := in.Machine(node); is.Lost() {
		return nil, fmt.Errorf("%s is already %s", node, is)
	}
	network := in.Cluster.(infra.Partitioner)
	in.onHeal(func(ctx context.Context) error {
		if in.Machine(node).Off() {
			return nil
		}
		return network.Reconnect(ctx, node)
	})
	// The provider returns only once it has seen a connection fail.
	if err := network.CutOff(ctx, node); err != nil {
		return nil, err
	}
	in.RecordMachine(node, state.CutOff)
	in.onUndo(func(ctx context.Context) (confirm, error) { return in.reconnect(ctx, node) })
	return proven("%s cannot reach the API server", node), nil
}

// retransmission is a little over the second after which the kernel sends a SYN again. It does so in real time, so a jump
// before that would time out a connection that was about to be made.
const retransmission = 1100 * time.Millisecond

func (in *Injector) reconnect(ctx context.Context, node string) (confirm, error) {
	if is := in.Machine(node); is == state.Destroyed {
		return goneSince(node), nil
	} else if is != state.CutOff {
		return nil, fmt.Errorf("%s is no longer cut off, but %s", node, is)
	}
	// The kubelet's connections take their time to recover, however short the scenario's deadline is.
	ctx, cancel := patience.Within(ctx, confirmTimeout)
	defer cancel()
	if err := in.Cluster.(infra.Partitioner).Reconnect(ctx, node); err != nil {
		return nil, err
	}
	in.RecordMachine(node, state.Running)
	if err := in.History.Sleep(ctx, retransmission); err != nil {
		return nil, err
	}
	able := history.Look(in.History, func(v *history.View) bool { return v.Live(node) && v.Nodes[node] != nil })
	if !able || in.holds.hinder(node) {
		return proven("the packets of %s are no longer dropped", node), nil
	}
	if err := in.Workloads.Probe(ctx, node, in.Pace.Await); err != nil {
		// Not wrapped: a policy that turns this pod away has not refused the step.
		return nil, fmt.Errorf("the kubelet on %s has not started a pod since it was reconnected: %v", node, err)
	}
	return proven("%s is reconnected, and has started a pod", node), nil
}
