package scenarios

import (
	"context"
	"fmt"

	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/protocol"
)

func init() {
	sharedType["restartKubelet"] = func(s Step) action {
		return restartKubelet{Service{Service: protocol.Kubelet, Target: *s.RestartKubelet}}
	}
}

type restartKubelet struct{ Service }

func (r restartKubelet) inject(ctx context.Context, in *Injector) (confirm, error) {
	p, err := r.locate(ctx, in)
	if err != nil {
		return nil, err
	}
	before, err := p.call(ctx, protocol.DescribeService)
	if err != nil {
		return nil, err
	}
	p.record(false)
	if _, err = p.call(ctx, protocol.StopService); err != nil {
		return nil, err
	}
	after, err := p.call(ctx, protocol.StartService)
	return func(ctx context.Context) (string, error) {
		if after == 0 || after == before {
			return "", fmt.Errorf("%s had process id %d, and has %d", p, before, after)
		}
		proof := fmt.Sprintf("%s went from process %d to %d", p, before, after)
		// Under a hold the kubelet may be unable to start anything, so the hold asks for the rest of the proof.
		if in.holds.hinder(p.node) {
			in.holds.restarted = append(in.holds.restarted, p.node)
			return proof, nil
		}
		return proof, in.awaitKubelet(ctx, p.node)
	}, err
}

// awaitKubelet waits until a restarted kubelet has admitted or rejected its old pods, which
// look healthy until then. It admits pods in order, so a new one that runs is proof.
func (in *Injector) awaitKubelet(ctx context.Context, node string) error {
	// A kubelet whose Node was deleted registers again as it starts. Until then, a pod of its node would be collected.
	err := in.Pace.Await(ctx, func(v *history.View) string {
		return history.Unless(v.Nodes[node] != nil, "the kubelet on %s has not registered its Node", node)
	})
	if err != nil {
		return err
	}
	if err := in.Workloads.Probe(ctx, node, in.Pace.Await); err != nil {
		// Not wrapped: a policy that turns this pod away has not refused the step.
		return fmt.Errorf("the kubelet on %s has not started a pod since its restart: %v", node, err)
	}
	in.RecordService(protocol.Kubelet, node, true)
	return nil
}
