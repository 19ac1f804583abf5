//go:build linux

package local

import (
	"context"
	"net/netip"

	"github.com/kubewedge/wedge/infra"
	machines "github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/protocol"
)

var _ machines.EC2Host = (*cluster)(nil)

func (c *cluster) Cloud() *infra.Cloud { return c.Spec.Cloud }

func (c *cluster) Launch(ctx context.Context, instance protocol.Instance) (infra.Node, error) {
	return c.LaunchInstance(ctx, instance)
}

func (n *node) Location() (address, devices string) { return n.address(), n.dir() + "/dev" }

// reportRunning comes before the kubelet starts, or a cloud controller would find its Node and no instance.
func (n *node) reportRunning(ctx context.Context) error {
	return n.Report(ctx, protocol.InstanceRunning)
}

// routes lead an instance's packets for the metadata service as far as the control plane's machine, where the
// stand-in sees them. That machine has no route onward.
func (n *node) routes() []netip.Prefix {
	if n.Instance == nil {
		return []netip.Prefix{podRange, serviceRange}
	}
	return []netip.Prefix{podRange, serviceRange, netip.MustParsePrefix(protocol.MetadataAddress + "/32")}
}
