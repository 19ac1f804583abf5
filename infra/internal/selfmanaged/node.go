package selfmanaged

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/samber/lo"
	"golang.org/x/sync/semaphore"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/infra/internal/clusterspec"
	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/protocol"
)

// A Machine is what a provider does in its own way for one node. Of Join,
// PowerOn, PowerOff and Terminate, only one runs at a time.
type Machine interface {
	// Join makes the machine, and returns once it is a Ready node with its disk driver.
	Join(context.Context) error
	PowerOn(context.Context) error
	PowerOff(context.Context) error
	Terminate(context.Context) error
	Exec(context.Context, infra.Command) error
	ImportImage(ctx context.Context, archive io.Reader) error
}

// A Node is the cluster's record of one machine.
type Node struct {
	infra.Node
	NodeGroup infra.NodeGroup
	// Index counts all the nodes that the cluster has had. The system node's is 0.
	Index int
	// Rebuilds counts the earlier machines of its name.
	Rebuilds int
	// Instance is nil in a cluster without the stand-in for EC2.
	Instance *protocol.Instance
	Machine  Machine
	// Online is set by the provider once a machine that has booted can take images.
	Online atomic.Bool

	cluster    *Cluster
	terminated atomic.Bool
	changing   *semaphore.Weighted

	importing sync.Mutex
	images    map[string]string
}

// RegisterNodes names the system node and the spec's workers. It starts no machine.
func (c *Cluster) RegisterNodes(context.Context) error {
	if err := c.placeGroups(); err != nil {
		return err
	}
	_, err := c.register(infra.NodeGroup{}, nil)
	for _, group := range c.Spec.Groups {
		for i := 0; i < group.Count && err == nil; i++ {
			_, err = c.register(group, nil)
		}
	}
	return err
}

// register names the group's next node or, given the zero group, the system node. EC2 may have launched it.
func (c *Cluster) register(group infra.NodeGroup, launched *protocol.Instance) (*Node, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if group.Name == "" {
		return c.add(infra.Node{Name: c.Driver.SystemNode, Role: infra.RoleSystem}, group, 0, nil)
	}
	earlier := lo.CountBy(c.nodes, func(n *Node) bool { return n.Group == group.Name && n.Rebuilds == 0 })
	return c.add(clusterspec.Worker(group, earlier+1), group, 0, launched)
}

// add needs c.mu to be held.
func (c *Cluster) add(
	node infra.Node, group infra.NodeGroup, rebuilds int, launched *protocol.Instance,
) (*Node, error) {
	if limit := c.Driver.MaxWorkers; len(c.nodes) > limit {
		return nil, fmt.Errorf("the cluster %s has had %d workers, and has no addresses left", c.Name(), limit)
	}
	n := &Node{
		Node: node, NodeGroup: group, Index: len(c.nodes), Rebuilds: rebuilds,
		cluster: c, changing: semaphore.NewWeighted(1), images: lo.Assign(c.preloaded),
	}
	n.Instance = cmp.Or(launched, c.instanceFor(n))
	n.Machine = c.Driver.NewMachine(n)
	c.nodes = append(c.nodes, n)
	return n, nil
}

// AllNodes has the terminated ones too, oldest first.
func (c *Cluster) AllNodes() []*Node {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.nodes)
}

func (c *Cluster) Nodes() []infra.Node {
	return lo.FilterMap(c.AllNodes(), func(n *Node, _ int) (infra.Node, bool) { return n.Node, !n.terminated.Load() })
}

// find returns a node that a fault may touch.
func (c *Cluster) find(name string) (*Node, error) {
	if name == c.ControlPlane() {
		return nil, fmt.Errorf("%s runs the control plane, and no fault may touch it", name)
	}
	if n, found := lo.Find(c.AllNodes(), func(n *Node) bool { return n.Name == name && !n.terminated.Load() }); found {
		return n, nil
	}
	names := lo.Map(c.Nodes(), func(n infra.Node, _ int) string { return n.Name })
	return nil, fmt.Errorf("the cluster %s has %w %q; it has %q", c.Name(), machine.ErrNoNode, name, names)
}

// OnEachNode acts on all the nodes at once. It is for Create, when nothing else can change them.
func OnEachNode[M Machine](c *Cluster, action func(M, context.Context) error) Step {
	return func(ctx context.Context) error {
		var steps []Step
		for _, n := range c.AllNodes() {
			steps = append(steps, func(ctx context.Context) error { return action(n.Machine.(M), ctx) })
		}
		return Together(steps...)(ctx)
	}
}

// GetReady returns the Node object if it is Ready. Given a boot id, it ignores what an earlier boot reported.
func (n *Node) GetReady(ctx context.Context, bootID string) (*corev1.Node, error) {
	object, err := n.cluster.Client.CoreV1().Nodes().Get(ctx, n.Name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	if bootID != "" && object.Status.NodeInfo.BootID != bootID {
		return nil, errors.New("its kubelet has not reported since the machine booted")
	}
	for _, condition := range object.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			if condition.Status != corev1.ConditionTrue {
				return nil, fmt.Errorf("its Ready condition is %s: %s", condition.Status, condition.Message)
			}
			return object, nil
		}
	}
	return nil, errors.New("it has no Ready condition")
}

// InstallDiskDriver does nothing in a cluster without the disk service.
func (n *Node) InstallDiskDriver(ctx context.Context) error {
	if n.cluster.disks == nil {
		return nil
	}
	if n.Rebuilds == 0 || n.NodeGroup.DriverStopped {
		return n.cluster.disks.AddNode(ctx, n.Node, n.NodeGroup)
	}
	// Nothing waits for the driver to register: the CSINode is the old machine's, and its Node may rule that out.
	group := n.NodeGroup
	group.DriverStopped = true
	err := n.cluster.disks.AddNode(ctx, n.Node, group)
	if err == nil && !group.DriverPod {
		_, err = machine.Call(ctx, n.cluster, n.Name, protocol.StartService, protocol.Named{Name: protocol.DiskDriver})
	}
	return err
}
