//go:build linux

package local

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"sync/atomic"

	"github.com/google/uuid"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/infra/internal/selfmanaged"
	"github.com/kubewedge/wedge/internal/guest/boot"
	"github.com/kubewedge/wedge/internal/protocol"
)

// A node is a selfmanaged.Machine that is nested in the control plane's.
type node struct {
	*selfmanaged.Node
	cluster *cluster
	machine machine
	on      atomic.Bool

	// Only calls that change the node use these, and they take turns.
	bootID  string
	release release
}

func (c *cluster) newNode(of *selfmanaged.Node) selfmanaged.Machine {
	n := &node{Node: of, cluster: c, release: c.current()}
	n.machine = newMachine(n.LogName(), filepath.Join(c.controlPlane.root, n.dir()))
	return n
}

// number leaves 0 to the control plane.
func (n *node) number() int     { return n.Index + 1 }
func (n *node) address() string { return machineAddress(n.number()).Addr().String() }

// dir holds the node's files on the control plane's machine. A name there could
// make the path of a socket too long.
func (n *node) dir() string { return "/machines/" + strconv.Itoa(n.number()) }

func (n *node) Exec(ctx context.Context, cmd infra.Command) error {
	if !n.on.Load() {
		return fmt.Errorf("%s is powered off", n.Name)
	}
	return n.machine.exec(ctx, cmd)
}

func (n *node) PowerOn(ctx context.Context) error {
	if n.on.Load() {
		return n.awaitReady(ctx)
	}
	// The agent brings back the machine's other services.
	startKubelet := func(ctx context.Context) error {
		return call(ctx, &n.machine, protocol.StartService, protocol.Named{Name: protocol.Kubelet})
	}
	return selfmanaged.InOrder(n.boot, n.bringOnline, startKubelet, n.awaitReady, n.awaitServices)(ctx)
}

func (n *node) boot(ctx context.Context) error {
	n.bootID = uuid.NewString()
	err := call(ctx, &n.cluster.controlPlane, boot.PowerOn, boot.Machine{
		Name: n.Name, BootID: n.bootID, Root: n.dir(), Shares: n.cluster.programs.nestedShares(),
		Address: machineAddress(n.number()), Pods: podRangeOf(n.number()),
		Gateway: controlPlaneAddress.Addr(), Routes: n.routes(), OwnDevices: n.Instance != nil,
	})
	n.on.Store(err == nil)
	return err
}

func (n *node) PowerOff(ctx context.Context) error {
	n.on.Store(false)
	defer n.machine.agent.Disconnect()
	return call(ctx, &n.cluster.controlPlane, boot.PowerOff, protocol.Named{Name: n.Name})
}

// Terminate keeps the machine's files, which have its logs.
func (n *node) Terminate(ctx context.Context) error { return n.PowerOff(ctx) }

func (n *node) bringOnline(ctx context.Context) error {
	n.Online.Store(true)
	return selfmanaged.InOrder(n.awaitContainerd, n.ImportImages)(ctx)
}

func (n *node) awaitContainerd(ctx context.Context) error {
	return n.machine.await(ctx, "containerd on "+n.Name, n.machine.reaches("unix", containerdSocket), containerd)
}
