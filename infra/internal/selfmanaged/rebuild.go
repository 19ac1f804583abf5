package selfmanaged

import (
	"context"
	"fmt"
	"slices"

	"github.com/kubewedge/wedge/infra"
)

func (c *Cluster) Rebuild(ctx context.Context, node infra.Node) (err error) {
	if node.Zone, err = c.Zone(node.Zone); err != nil {
		return err
	}
	n, err := c.registerAgain(node)
	if err != nil {
		return fmt.Errorf("rebuilding %s: %w", node.Name, err)
	}
	return c.join(ctx, "rebuilding", n)
}

func (c *Cluster) registerAgain(node infra.Node) (*Node, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	earlier := slices.DeleteFunc(slices.Clone(c.nodes), func(n *Node) bool { return n.Name != node.Name })
	if len(earlier) == 0 || !earlier[len(earlier)-1].terminated.Load() {
		return nil, fmt.Errorf("the cluster %s has no terminated machine of that name", c.Name())
	}
	last := earlier[len(earlier)-1]
	group, zone := last.NodeGroup, last.Zone
	if node.Group != "" {
		var err error
		if group, err = c.group(node.Group); err != nil {
			return nil, err
		}
		zone = group.Zone
	}
	if node.Zone != "" {
		zone = node.Zone
	}
	rebuilt := infra.Node{Name: node.Name, Role: infra.RoleWorker, Group: group.Name, Zone: zone}
	return c.add(rebuilt, group, len(earlier), nil)
}

// LogName is the folder of the machine's logs: a-1, and a-1.2 for the second machine of that name.
func (n *Node) LogName() string {
	if n.Rebuilds == 0 {
		return n.Name
	}
	return fmt.Sprint(n.Name, ".", n.Rebuilds+1)
}
