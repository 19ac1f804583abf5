//go:build linux

package local

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubewedge/wedge/infra/internal/selfmanaged"
	"github.com/kubewedge/wedge/internal/guest/pki"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/protocol"
)

func (n *node) Join(ctx context.Context) error {
	return selfmanaged.InOrder(n.install, n.start, n.complete)(ctx)
}

// install does all for a new node that needs no API server.
func (n *node) install(ctx context.Context) error {
	keys := n.cluster.newCredentials()
	keys.issue(protocol.Kubelet, n.cluster.ca, pki.Identity{User: n.Name, Hosts: []string{n.Name, n.address()}})
	keys.addKubeconfig(protocol.Kubelet, "system:node:"+n.Name, "system:nodes")
	keys.addKubeconfig(kubeProxy, "system:kube-proxy")
	runtime := runtimeFiles(n, n.cluster.programs.sandbox.Name)
	if err := errors.Join(keys.install(&n.machine), n.machine.write(runtime)); err != nil {
		return err
	}
	return selfmanaged.InOrder(n.boot, n.unpackImages, n.startContainerd, n.bringOnline)(ctx)
}

func (n *node) startContainerd(ctx context.Context) error {
	env := tuning(n.cluster.Spec, n.release.Version, containerd)
	return n.machine.define(ctx, protocol.Service{Name: containerd, Command: []string{containerd}, Env: env})
}

func (n *node) start(ctx context.Context) error {
	return selfmanaged.InOrder(n.reportRunning, n.startKubelet)(ctx)
}

// complete returns once a started node can run pods that use disks and Services.
func (n *node) complete(ctx context.Context) error {
	return selfmanaged.Together(n.InstallDiskDriver, selfmanaged.InOrder(n.awaitReady, n.awaitServices, n.awaitUntainted))(ctx)
}

// startKubelet also serves to replace a running kubelet, and kube-proxy, with the node's release.
func (n *node) startKubelet(ctx context.Context) error {
	config, err := kubeletConfiguration(n.cluster.Spec, n.release.Version)
	if err != nil {
		return err
	}
	if err := n.machine.write(files{kubeletConfigFile: config}); err != nil {
		return err
	}
	services := []protocol.Service{kubeletService(n.cluster.Spec, n.release, n)}
	if !n.cluster.Spec.Bare {
		services = append(services, kubeProxyService(n.release, n))
	}
	return n.machine.define(ctx, services...)
}

func (n *node) awaitServices(ctx context.Context) error {
	if n.cluster.Spec.Bare {
		return nil
	}
	reached := n.machine.reaches("tcp", apiService.String())
	return n.machine.await(ctx, "Services to work on "+n.Name, reached, kubeProxy)
}

// awaitReady is not fooled by what an earlier boot, or an older kubelet, reported.
func (n *node) awaitReady(ctx context.Context) error {
	return n.awaitReadyAnd(ctx, func(object *corev1.Node) error {
		reported := object.Status.NodeInfo.KubeletVersion
		if version, err := kubeversion.Parse(reported); err != nil || version != n.release.Version {
			return fmt.Errorf("its kubelet is %s, not %s", reported, n.release.Version)
		}
		return nil
	})
}

// awaitUntainted returns once the controller manager agrees that the node is Ready.
func (n *node) awaitUntainted(ctx context.Context) error {
	return n.awaitReadyAnd(ctx, func(object *corev1.Node) error {
		for _, taint := range object.Spec.Taints {
			if taint.Key == corev1.TaintNodeNotReady {
				return fmt.Errorf("it has the taint %s", taint.Key)
			}
		}
		return nil
	})
}

func (n *node) awaitReadyAnd(ctx context.Context, condition func(*corev1.Node) error) error {
	return n.machine.await(ctx, "the node "+n.Name, func(ctx context.Context) error {
		object, err := n.GetReady(ctx, n.bootID)
		if err != nil {
			return err
		}
		return condition(object)
	}, containerd, protocol.Kubelet)
}
