package selfmanaged

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/infra/internal/clusterspec"
	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/protocol"
)

// fleetGroup is that of an instance whose tags name none.
const fleetGroup = "fleet"

// An InstanceMachine is a Machine that can be an instance of the stand-in for EC2.
type InstanceMachine interface {
	// Location gives the machine's IP address, and the path of its own /dev on the control plane's machine.
	Location() (address, devices string)
}

// Zone gives a zone's real name, which is its own unless the cluster has the stand-in for EC2.
func (c *Cluster) Zone(name string) (string, error) {
	if c.Spec.Cloud == nil {
		return name, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.zones.Real(name)
}

// placeGroups gives the spec's groups their real zones.
func (c *Cluster) placeGroups() (err error) {
	if c.Spec.Cloud != nil {
		c.Spec.Groups, err = c.zones.Place(c.Spec.Groups)
	}
	return err
}

// instanceFor is that of a machine which EC2 did not launch.
func (c *Cluster) instanceFor(n *Node) *protocol.Instance {
	if c.Spec.Cloud == nil {
		return nil
	}
	return &protocol.Instance{
		// EC2's own ids begin with a zero.
		ID:   fmt.Sprintf("i-f%.8x", sha256.Sum256(fmt.Append(nil, n.Name, " ", n.Index))),
		Zone: cmp.Or(n.Zone, clusterspec.SystemZone), Type: protocol.CloudInstanceType(runtime.GOARCH),
	}
}

// LaunchInstance is the Launch of a machine.EC2Host.
func (c *Cluster) LaunchInstance(ctx context.Context, instance protocol.Instance) (infra.Node, error) {
	name := cmp.Or(instance.Tags[infra.LabelGroup], fleetGroup)
	group, _ := lo.Find(c.Spec.Groups, func(g infra.NodeGroup) bool { return g.Name == name })
	group.Name, group.Zone = name, instance.Zone
	if len(validation.IsDNS1123Label(clusterspec.Worker(group, c.Driver.MaxWorkers).Name)) > 0 {
		return infra.Node{}, fmt.Errorf("the tag %s of %s is %q, which cannot name nodes",
			infra.LabelGroup, instance.ID, name)
	}
	n, err := c.register(group, &instance)
	if err != nil {
		return infra.Node{}, err
	}
	return n.Node, c.join(ctx, "launching", n)
}

// Report tells EC2 the state of the node's instance. It does nothing in a cluster without the stand-in.
func (n *Node) Report(ctx context.Context, state string) error {
	if n.Instance == nil {
		return nil
	}
	located, ok := n.Machine.(InstanceMachine)
	if !ok {
		return fmt.Errorf("the provider's machines cannot be instances: %w", errors.ErrUnsupported)
	}
	instance, c := *n.Instance, n.cluster
	instance.State, instance.Node, instance.AttachLimit = state, n.Name, n.NodeGroup.AttachLimit
	instance.Address, instance.Devices = located.Location()
	_, err := machine.Exchange[protocol.None](ctx, c, c.ControlPlane(), instance, protocol.DiskProgram, "instance")
	if err != nil {
		return fmt.Errorf("telling EC2 that %s is %s: %w", n.Name, state, err)
	}
	return nil
}

// powerOff is for a machine whose unsynced writes have been dropped.
func (n *Node) powerOff(ctx context.Context) error {
	if err := n.Machine.PowerOff(ctx); err != nil {
		return err
	}
	return n.Report(ctx, protocol.InstanceStopped)
}

// KubeletFlags make a node known as its instance. It has none in a cluster without the stand-in.
func (n *Node) KubeletFlags() (flags []string) {
	if n.Instance == nil {
		return nil
	}
	if n.cluster.Spec.Cloud.Controller {
		flags = append(flags, "--cloud-provider=external")
	}
	// Karpenter asks for this in the user data, which no machine here reads.
	if slices.Contains(lo.Keys(n.Instance.Tags), "karpenter.sh/nodepool") {
		flags = append(flags, "--register-with-taints=karpenter.sh/unregistered:NoExecute")
	}
	return append(flags, "--provider-id="+n.Instance.ProviderID())
}
