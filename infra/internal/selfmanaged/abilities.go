package selfmanaged

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/protocol"
)

func (c *Cluster) Exec(ctx context.Context, name string, cmd infra.Command) error {
	if len(cmd.Args) == 0 {
		return fmt.Errorf("no command was given to run on %s", name)
	}
	return c.Do(ctx, func(ctx context.Context) error {
		if name == c.ControlPlane() {
			return c.Driver.ExecOnControlPlane(ctx, cmd)
		}
		n, err := c.find(name)
		if err != nil {
			return err
		}
		return n.Machine.Exec(ctx, cmd)
	})
}

// Change runs an action on the named node, while no other action changes it.
func (c *Cluster) Change(ctx context.Context, doing, name string, action func(context.Context, *Node) error) error {
	err := c.Do(ctx, func(ctx context.Context) error {
		n, err := c.find(name)
		if err != nil {
			return err
		}
		if err := n.changing.Acquire(ctx, 1); err != nil {
			return fmt.Errorf("waiting for another change to it: %w", err)
		}
		defer n.changing.Release(1)
		if n.terminated.Load() {
			return fmt.Errorf("it has been terminated, so there is %w to change", machine.ErrNoNode)
		}
		return action(ctx, n)
	})
	if err != nil {
		return fmt.Errorf("%s %s: %w", doing, name, err)
	}
	return nil
}

func (c *Cluster) AddNode(ctx context.Context, name string) (infra.Node, error) {
	group, err := c.group(name)
	if err != nil {
		return infra.Node{}, err
	}
	n, err := c.register(group, nil)
	if err == nil {
		err = c.join(ctx, "adding", n)
	}
	if err != nil {
		return infra.Node{}, err
	}
	return n.Node, nil
}

func (c *Cluster) group(name string) (infra.NodeGroup, error) {
	i := slices.IndexFunc(c.Spec.Groups, func(g infra.NodeGroup) bool { return g.Name == name })
	if i < 0 {
		return infra.NodeGroup{}, fmt.Errorf("the cluster %s has no node group %q", c.Name(), name)
	}
	return c.Spec.Groups[i], nil
}

// join terminates a machine that does not come up.
func (c *Cluster) join(ctx context.Context, doing string, n *Node) error {
	err := c.Change(ctx, doing, n.Name, func(ctx context.Context, n *Node) error { return n.Machine.Join(ctx) })
	if err != nil {
		n.Online.Store(false)
		return errors.Join(err, c.cleanUp(ctx, func(ctx context.Context) error { return c.Terminate(ctx, n.Name) }))
	}
	return nil
}

func (c *Cluster) CutOff(ctx context.Context, name string) error {
	return callNode(ctx, c, name, protocol.CutOff, protocol.Endpoints{Addresses: c.APIAddresses})
}

func (c *Cluster) Reconnect(ctx context.Context, name string) error {
	return callNode(ctx, c, name, protocol.Reconnect, protocol.None{})
}

func callNode[In, Out any](ctx context.Context, c *Cluster, name string, method protocol.Method[In, Out], in In) error {
	_, err := c.find(name)
	if err == nil {
		_, err = machine.Call(ctx, c, name, method, in)
	}
	return err
}
