package component

import (
	"cmp"
	"context"
	"errors"
	"net"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/protocol"
)

func (c *caller) routePods(ctx context.Context) (machine.Traps, error) {
	api, err := c.client.CoreV1().Endpoints(metav1.NamespaceDefault).Get(ctx, "kubernetes", metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	if len(api.Subsets) == 0 || len(api.Subsets[0].Addresses) == 0 {
		return nil, errors.New("the Service kubernetes has no address")
	}
	host, pods := c.cluster.(infra.ControlPlaneHost), protocol.PodProxy{Service: c.proxyName()}
	pods.Host = api.Subsets[0].Addresses[0].IP
	address, err := machine.Call(ctx, host, host.ControlPlane(), protocol.InterceptPods, pods)
	if err != nil {
		return nil, err
	}
	_, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	return machine.TrapsOn(host, host.ControlPlane()), c.setEnvironment(ctx,
		corev1.EnvVar{Name: "KUBERNETES_SERVICE_HOST", Value: pods.Host},
		corev1.EnvVar{Name: "KUBERNETES_SERVICE_PORT", Value: port})
}

// setEnvironment returns once the pods that lack the variables have gone. It leaves a DaemonSet
// with a pod on a worker alone, since that pod would still reach the proxy when its node is cut off.
func (c *caller) setEnvironment(ctx context.Context, variables ...corev1.EnvVar) error {
	pods, err := c.pods(ctx)
	set := func(template *corev1.PodTemplateSpec) {
		for i := range template.Spec.Containers {
			container := &template.Spec.Containers[i]
			container.Env = append(slices.DeleteFunc(container.Env, func(old corev1.EnvVar) bool {
				return slices.ContainsFunc(variables, func(v corev1.EnvVar) bool { return v.Name == old.Name })
			}), variables...)
		}
	}
	var changed []string
	for _, object := range c.made {
		apps, namespace, name, kind := c.client.AppsV1(), object.GetNamespace(), object.GetName(), object.GetKind()
		onWorker := func(pod corev1.Pod) bool {
			return metav1.IsControlledBy(&pod, object) && c.isWorker(pod.Spec.NodeName)
		}
		switch {
		case err != nil:
			return err
		case object.GetAPIVersion() != "apps/v1":
			continue
		case kind == "Deployment":
			err = testbed.Edit(ctx, apps.Deployments(namespace), name, func(d *appsv1.Deployment) {
				set(&d.Spec.Template)
			})
			kind = "ReplicaSet"
		case kind == "StatefulSet":
			err = testbed.Edit(ctx, apps.StatefulSets(namespace), name, func(s *appsv1.StatefulSet) {
				set(&s.Spec.Template)
			})
		case kind == "DaemonSet" && !slices.ContainsFunc(pods, onWorker):
			err = testbed.Edit(ctx, apps.DaemonSets(namespace), name, func(d *appsv1.DaemonSet) {
				set(&d.Spec.Template)
			})
		default:
			continue
		}
		changed = append(changed, kind+"/"+name)
	}
	if err != nil || len(changed) == 0 {
		return cmp.Or(err, errors.New("it has no Deployment, StatefulSet, or DaemonSet that keeps off the workers"))
	}
	return c.endPods(ctx, slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return !ownedByAny(&pod, changed) }))
}

// ownedByAny takes KIND/NAME. A ReplicaSet's name goes on with a hash.
func ownedByAny(pod *corev1.Pod, owners []string) bool {
	owner := metav1.GetControllerOf(pod)
	return owner != nil && slices.Contains(owners,
		strings.TrimSuffix(owner.Kind+"/"+owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]))
}

func (c *caller) isWorker(name string) bool {
	return slices.ContainsFunc(c.cluster.Nodes(), func(n infra.Node) bool {
		return n.Name == name && n.Role == infra.RoleWorker
	})
}
