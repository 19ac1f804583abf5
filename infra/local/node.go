//go:build linux

package local

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"path/filepath"
	"strconv"
	"sync/atomic"

	"github.com/google/uuid"
	"golang.org/x/sync/semaphore"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/guest/api"
	"github.com/kubewedge/wedge/internal/guest/boot"
	"github.com/kubewedge/wedge/internal/kubeversion"
	"github.com/kubewedge/wedge/internal/pki"
)

const systemNode = "system"

type node struct {
	infra.Node
	group   infra.NodeGroup
	number  int
	machine machine

	on, terminated atomic.Bool

	// busy is held to change the node's power, images or version, and guards the rest.
	busy    *semaphore.Weighted
	bootID  string
	release release
	images  map[string]string // digests, by name
}

func nodeName(group string, ordinal int) string { return group + "-" + strconv.Itoa(ordinal) }

func (n *node) address() string { return machineAddress(n.number).Addr().String() }

// dir holds the node's files on the control plane's machine. A name there could
// make the path of a socket too long.
func (n *node) dir() string { return "/machines/" + strconv.Itoa(n.number) }

// enrol gives a new node of the group, or with no group the system node, its name and number.
func (c *cluster) enrol(group infra.NodeGroup) (*node, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.nodes) == maxNodes {
		return nil, fmt.Errorf("a local cluster has at most %d nodes in its life", maxNodes)
	}
	n := &node{
		Node:  infra.Node{Name: systemNode, Role: infra.RoleSystem},
		group: group, number: len(c.nodes) + 1, release: c.release,
		busy: semaphore.NewWeighted(1), images: map[string]string{},
	}
	if group.Name != "" {
		ordinal := 1
		for _, other := range c.nodes {
			if other.Group == group.Name {
				ordinal++
			}
		}
		n.Node = infra.Node{Name: nodeName(group.Name, ordinal), Role: infra.RoleWorker, Group: group.Name, Zone: group.Zone}
	}
	n.machine = newMachine(n.Name, filepath.Join(c.controlPlane.root, n.dir()))
	c.nodes = append(c.nodes, n)
	return n, nil
}

// install does all for a new node that needs no API server.
func (c *cluster) install(ctx context.Context, n *node) error {
	keys := c.newKeyring()
	keys.issue(api.Kubelet, c.ca, pki.Identity{User: n.Name, Hosts: []string{n.Name, n.address()}})
	keys.grant(api.Kubelet, "system:node:"+n.Name, "system:nodes")
	keys.grant(kubeProxy, "system:kube-proxy")
	if err := errors.Join(keys.install(n.machine), n.machine.write(runtimeFiles(n, c.programs.sandbox.Name))); err != nil {
		return err
	}
	if err := c.switchOn(ctx, n); err != nil {
		return err
	}
	if err := n.machine.define(ctx, api.Service{Name: containerd, Command: []string{containerd}}); err != nil {
		return err
	}
	return c.importImages(ctx, n)
}

// join returns once an installed node can run pods that use disks and Services.
func (c *cluster) join(ctx context.Context, n *node) error {
	if err := c.startKubelet(ctx, n); err != nil {
		return err
	}
	if c.disks != nil {
		// A kubelet that cannot start is reported as that, not as a missing driver.
		if err := c.awaitNode(ctx, n, func(*corev1.Node) error { return nil }); err != nil {
			return err
		}
		if err := c.disks.AddNode(ctx, n.Node, n.group); err != nil {
			return err
		}
	}
	if err := c.awaitReady(ctx, n); err != nil {
		return err
	}
	return c.awaitNode(ctx, n, isUntainted)
}

func (c *cluster) switchOn(ctx context.Context, n *node) error {
	n.bootID = uuid.NewString()
	err := call(ctx, c.controlPlane, boot.PowerOn, boot.Machine{
		Name: n.Name, BootID: n.bootID, Root: n.dir(), Shares: c.programs.nestedShares(),
		Address: machineAddress(n.number), Pods: podRangeOf(n.number),
		Gateway: controlPlaneAddress.Addr(), Routes: []netip.Prefix{podRange, serviceRange},
	})
	n.on.Store(err == nil)
	return err
}

func (c *cluster) switchOff(ctx context.Context, n *node) error {
	n.on.Store(false)
	err := call(ctx, c.controlPlane, boot.PowerOff, api.Named{Name: n.Name})
	n.machine.agent.Disconnect()
	return err
}

// startKubelet also serves to replace a running kubelet, and kube-proxy, with the node's release.
func (c *cluster) startKubelet(ctx context.Context, n *node) error {
	config, err := kubeletConfiguration(c.spec, n.release.Version)
	if err != nil {
		return err
	}
	if err := n.machine.write(files{kubeletConfigFile: config}); err != nil {
		return err
	}
	return n.machine.define(ctx, kubeletService(c.spec, n.release, n), kubeProxyService(n.release, n))
}

func (c *cluster) awaitReady(ctx context.Context, n *node) error {
	if err := c.awaitNode(ctx, n, n.isReady); err != nil {
		return err
	}
	return n.machine.await(ctx, "Services to work on "+n.Name, n.machine.reaches("tcp", apiService.String()), kubeProxy)
}

func (c *cluster) awaitNode(ctx context.Context, n *node, condition func(*corev1.Node) error) error {
	return n.machine.await(ctx, "the node "+n.Name, func(ctx context.Context) error {
		object, err := c.client.CoreV1().Nodes().Get(ctx, n.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		return condition(object)
	}, containerd, api.Kubelet)
}

// isReady is not fooled by what an earlier boot, or an older kubelet, reported.
func (n *node) isReady(object *corev1.Node) error {
	info := object.Status.NodeInfo
	if info.BootID != n.bootID {
		return errors.New("its kubelet has not reported since the machine booted")
	}
	if reported, err := kubeversion.Parse(info.KubeletVersion); err != nil || reported != n.release.Version {
		return fmt.Errorf("its kubelet is %s, not %s", info.KubeletVersion, n.release.Version)
	}
	for _, condition := range object.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			if condition.Status != corev1.ConditionTrue {
				return fmt.Errorf("it is not Ready: %s", condition.Message)
			}
			return nil
		}
	}
	return errors.New("it has no Ready condition")
}

// isUntainted is true once the controller manager agrees that the node is Ready.
func isUntainted(object *corev1.Node) error {
	for _, taint := range object.Spec.Taints {
		if taint.Key == corev1.TaintNodeNotReady {
			return fmt.Errorf("it has the taint %s", taint.Key)
		}
	}
	return nil
}

// alone runs an action while no other changes the node.
func (n *node) alone(ctx context.Context, action func(context.Context, *node) error) error {
	if err := n.busy.Acquire(ctx, 1); err != nil {
		return fmt.Errorf("waiting for another change to %s: %w", n.Name, err)
	}
	defer n.busy.Release(1)
	return action(ctx, n)
}
