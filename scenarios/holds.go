package scenarios

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/model/state"
	"github.com/kubewedge/wedge/internal/protocol"
)

// holds is what the hold and failRequests steps of one trial share.
type holds struct {
	placed []*placedHold
	// proxied lists the services whose requests pass through the proxy.
	proxied []process
	// restarted lists the nodes whose kubelets restarted while they were hindered, and have yet to start a pod.
	restarted []string
}

// neededToStartPods are the resources without which a kubelet may start none.
var neededToStartPods = []string{"nodes", "pods", "services", "csinodes", "csidrivers", "runtimeclasses"}

// hinder reports whether a node's kubelet may be unable to start a pod.
func (hs *holds) hinder(node string) bool {
	return slices.ContainsFunc(hs.placed, func(h *placedHold) bool {
		resource, _, _ := strings.Cut(h.Resource, "/")
		blocks := h.Status == 0 || h.Times == 0 && slices.Contains(neededToStartPods, resource)
		return h.inForce.Err() == nil && h.node == node && blocks
	})
}

// forget is for a node whose machine has been replaced.
func (hs *holds) forget(node string) {
	hs.proxied = slices.DeleteFunc(hs.proxied, func(p process) bool { return p.node == node })
	for _, h := range hs.placed {
		if h.node == node {
			h.end()
		}
	}
}

// awaitRestarted gets the rest of the proof from the kubelets that nothing hinders any longer.
func (in *Injector) awaitRestarted(ctx context.Context) error {
	restarted := in.holds.restarted
	in.holds.restarted = nil
	for _, node := range restarted {
		if in.holds.hinder(node) {
			in.holds.restarted = append(in.holds.restarted, node)
		} else if !in.Machine(node).Off() {
			if err := in.awaitKubelet(ctx, node); err != nil {
				return err
			}
		}
	}
	return nil
}

// A placedHold is one that an agent has been given.
type placedHold struct {
	process
	protocol.Hold
	requests requests
	inForce  context.Context
	end      context.CancelFunc
	// number is the one by which the history knows a hold that fails requests.
	number int

	caught atomic.Int64

	mu       sync.Mutex
	recorded int
}

// note records the failed requests that are news, and returns how many have been recorded.
func (h *placedHold) note(status protocol.HoldStatus) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	for ; h.recorded < len(status.Failed); h.recorded++ {
		request := &history.Request{Fault: h.number, Node: h.node, FailedRequest: status.Failed[h.recorded]}
		h.in.History.Append(history.Record{Request: request})
	}
	h.caught.Store(max(h.caught.Load(), int64(status.Caught)))
	return h.recorded
}

func (h *placedHold) summary() string {
	return fmt.Sprintf("%d of the %v requests for %s from %s", h.caught.Load(), h.Verbs, h.Resource, h.process)
}

// follow records the requests that the hold fails. It goes on after errors, as the machine may be off for a while.
// The agent's list lasts, so none is missed, and a fault with no record has not landed.
func (h *placedHold) follow() {
	progress := protocol.HoldProgress{Name: h.Name}
	for going := true; going; going = h.in.History.Sleep(h.inForce, time.Second/2) == nil {
		if status, err := machine.Call(h.inForce, h.in.agents(), h.machine, protocol.AwaitHold, progress); err == nil {
			progress.Known = h.note(status)
		}
		if progress.Known >= protocol.MaxFailedRequests || h.in.Machine(h.node) == state.Destroyed {
			return
		}
	}
}

// awaitCatch waits until the hold has caught a request, and those with a delay have waited it out.
func (h *placedHold) awaitCatch(ctx context.Context) error {
	return h.in.poll(ctx, func() (why string, err error) {
		var status protocol.HoldStatus
		if !h.in.Machine(h.node).Off() && h.inForce.Err() == nil {
			status, err = machine.Call(ctx, h.in.agents(), h.machine, protocol.DescribeHold, protocol.Named{Name: h.Name})
		}
		if h.note(status); h.caught.Load() == 0 {
			return fmt.Sprintf("%s made no %s", h.process, h.requests), err
		}
		return history.Unless(h.Delay == 0 || status.Waiting == 0, "%d requests are still being delayed", status.Waiting), err
	})
}

// release does nothing the second time, or once the machine is gone.
func (h *placedHold) release(ctx context.Context) error {
	defer h.end()
	switch is := h.in.Machine(h.node); {
	case h.inForce.Err() != nil || is == state.Destroyed:
		return nil
	case is == state.Stopped:
		return fmt.Errorf("%s is stopped, and would boot with the fault in force: start it first", h.node)
	}
	status, err := machine.Call(ctx, h.in.agents(), h.machine, protocol.ReleaseHold, protocol.Named{Name: h.Name})
	h.note(status)
	return err
}
