package selfmanaged

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/base/patience"
	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/protocol"
)

// cutTimeout bounds the agent's part in a power cut, which takes a fraction of a second.
const cutTimeout = 2 * time.Minute

func (c *Cluster) Terminate(ctx context.Context, name string) error {
	return c.Change(ctx, "terminating", name, func(ctx context.Context, n *Node) error {
		cutErr := n.dropUnsynced(ctx)
		err := n.Machine.Terminate(ctx)
		if n.terminated.Store(err == nil); err == nil {
			err = n.Report(ctx, protocol.InstanceTerminated)
		}
		return errors.Join(cutErr, err)
	})
}

func (c *Cluster) PowerOff(ctx context.Context, name string) error {
	return c.Change(ctx, "powering off", name, func(ctx context.Context, n *Node) error {
		return errors.Join(n.dropUnsynced(ctx), n.powerOff(ctx))
	})
}

func (c *Cluster) PowerOn(ctx context.Context, name string) error {
	return c.Change(ctx, "powering on", name, func(ctx context.Context, n *Node) error {
		if err := n.Report(ctx, protocol.InstanceRunning); err != nil {
			return err
		}
		return n.Machine.PowerOn(ctx)
	})
}

func (c *Cluster) ShutDown(ctx context.Context, name string, delay time.Duration) (done infra.Shutdown, err error) {
	err = c.Change(ctx, "shutting down", name, func(ctx context.Context, n *Node) error {
		images, err := machine.Call(ctx, c, c.ControlPlane(), protocol.ListImages, protocol.None{})
		if err != nil {
			return err
		}
		result, err := machine.Call(ctx, c, name, protocol.ShutDown, protocol.Shutdown{Delay: delay, Images: images})
		done = infra.Shutdown(result)
		return errors.Join(err, n.dropUnsynced(ctx), n.powerOff(ctx))
	})
	return done, err
}

// KubeletEnv leads a kubelet that is set up for graceful node shutdown to the agent, which stands in for logind.
func KubeletEnv(spec infra.Spec) []string {
	graceful := func(patch string) bool { return strings.Contains(patch, "shutdownGracePeriod") }
	if slices.ContainsFunc(spec.Settings.Kubelet, graceful) {
		return []string{protocol.LogindEnv}
	}
	return nil
}

// dropUnsynced leaves the machine's processes stopped, so the machine must be killed even after an error.
func (n *Node) dropUnsynced(ctx context.Context) error {
	if !n.Online.Swap(false) {
		return nil
	}
	ctx, cancel := patience.Within(ctx, cutTimeout)
	defer cancel()
	c := n.cluster
	images, err := machine.Call(ctx, c, c.ControlPlane(), protocol.ListImages, protocol.None{})
	var cut protocol.PowerCut
	if err == nil {
		cut, err = machine.Exchange[protocol.PowerCut](ctx, c, n.Name, images, protocol.AgentProgram, protocol.CutPower)
	}
	if err == nil && len(cut.Raw) > 0 {
		_, err = machine.Call(ctx, c, c.ControlPlane(), protocol.RevertRawDevices, cut.Raw)
	}
	if err != nil {
		return fmt.Errorf("dropping the writes that were not synced: %w", err)
	}
	return nil
}
