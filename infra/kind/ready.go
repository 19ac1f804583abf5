package kind

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	pollInterval = 200 * time.Millisecond
	// nodeTimeout is as long as kubeadm waits for a kubelet.
	nodeTimeout = 4 * time.Minute
)

// awaitReady returns once the node takes pods. Given a boot id, it ignores what
// the Node says of an earlier boot.
func (c *cluster) awaitReady(ctx context.Context, name, bootID string) error {
	lastSeen := errors.New("nothing")
	err := wait.PollUntilContextTimeout(ctx, pollInterval, nodeTimeout, true, func(ctx context.Context) (bool, error) {
		node, err := c.client.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
		if err == nil {
			err = checkReady(node, bootID)
		}
		if err != nil && ctx.Err() == nil {
			lastSeen = err
		}
		return err == nil, nil
	})
	if err != nil {
		return c.withKubeletLog(ctx, name, fmt.Errorf("waiting for %s to be Ready: %w; last seen: %v", name, err, lastSeen))
	}
	return nil
}

func checkReady(node *corev1.Node, bootID string) error {
	if bootID != "" && node.Status.NodeInfo.BootID != bootID {
		return errors.New("its kubelet has not reported since the boot")
	}
	i := slices.IndexFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == corev1.NodeReady })
	if i < 0 {
		return errors.New("it has no Ready condition")
	}
	if ready := node.Status.Conditions[i]; ready.Status != corev1.ConditionTrue {
		return fmt.Errorf("its Ready condition is %s: %s", ready.Status, ready.Message)
	}
	return nil
}
