//go:build linux

package local

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubewedge/wedge/internal/guest/api"
	"github.com/kubewedge/wedge/internal/kubeversion"
)

// join returns once an installed node can run pods that use disks and Services.
func (c *cluster) join(ctx context.Context, n *node) error {
	if err := c.startKubelet(ctx, n); err != nil {
		return err
	}
	if err := c.assignPodRange(ctx, n); err != nil {
		return err
	}
	if c.disks != nil {
		if err := c.disks.AddNode(ctx, n.Node, n.group); err != nil {
			return err
		}
	}
	if err := c.awaitReady(ctx, n); err != nil {
		return err
	}
	return c.awaitNode(ctx, n, isUntainted)
}

// assignPodRange records the range that the node's network already has. An old
// kubelet answers with one early status report, which saves ten seconds if by
// then it has all that it needs to be Ready; its CSINode comes last.
func (c *cluster) assignPodRange(ctx context.Context, n *node) error {
	err := c.awaitNode(ctx, n, func(object *corev1.Node) error {
		if n.isReady(object) == nil {
			return nil
		}
		_, err := c.client.StorageV1().CSINodes().Get(ctx, n.Name, metav1.GetOptions{})
		return err
	})
	if err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `{"spec": {"podCIDR": %q}}`, podRangeOf(n.number))
	if _, err := c.client.CoreV1().Nodes().Patch(ctx, n.Name, types.MergePatchType, patch, metav1.PatchOptions{}); err != nil {
		return fmt.Errorf("giving %s its pod range: %w", n.Name, err)
	}
	return nil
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
