package scenarios

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubewedge/wedge/internal/base/patience"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/model/state"
)

// besideClaim goes to the node on which a pod has the claim, or leaves the choice to the scheduler.
func (in *Injector) besideClaim(ctx context.Context, name string) (site, error) {
	claim, err := in.Client.CoreV1().PersistentVolumeClaims(in.Namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return site{}, err
	}
	var node string
	for _, pod := range history.Look(in.History, func(v *history.View) []*corev1.Pod { return v.Pods.Sorted() }) {
		running := pod.Status.Phase == corev1.PodRunning && !in.Machine(pod.Spec.NodeName).Lost()
		if running && slices.Contains(history.ClaimsOf(pod), name) {
			node = pod.Spec.NodeName
		}
	}
	var like corev1.Container
	if dir := path.Join("/volumes", name); isBlock(claim.Spec.VolumeMode) {
		like.VolumeDevices = []corev1.VolumeDevice{{Name: "claim", DevicePath: dir}}
	} else {
		like.VolumeMounts = []corev1.VolumeMount{{Name: "claim", MountPath: dir}}
	}
	source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}}
	return in.toolbox(ctx, node, []corev1.Volume{{Name: "claim", VolumeSource: source}}, like)
}

const (
	labelToolbox = "wedge.dev/toolbox"
	nodePrograms = "a pod with the node's own programs"
	// toolboxTimeout allows for a cloud to provision and attach a disk.
	toolboxTimeout = 5 * time.Minute
)

// programDirs have a node's programs and their libraries.
var programDirs = []string{"/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives"}

// toolbox starts a pod that has the node's programs, read-only, and some volumes where a container has them.
// It is part of no workload.
func (in *Injector) toolbox(
	ctx context.Context, node string, volumes []corev1.Volume, like corev1.Container,
) (site, error) {
	if err := in.MayLeaveNamespace(nodePrograms); err != nil {
		return site{}, err
	}
	container := corev1.Container{
		Name: "tools", Image: in.Workloads.AgentImage(), VolumeMounts: like.VolumeMounts, VolumeDevices: like.VolumeDevices,
		// The node's /usr hides the image's own program.
		Command: []string{"sh", "-c", "trap exit TERM; sleep 2147483647 & wait"},
	}
	for i, dir := range programDirs {
		name := fmt.Sprint("wedge-programs-", i)
		source := corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: dir}}
		mount := corev1.VolumeMount{Name: name, MountPath: dir, ReadOnly: true}
		volumes = append(volumes, corev1.Volume{Name: name, VolumeSource: source})
		container.VolumeMounts = append(container.VolumeMounts, mount)
	}
	pod := &corev1.Pod{ObjectMeta: in.Meta("tools-" + rand.String(5)), Spec: corev1.PodSpec{
		NodeName: node, Containers: []corev1.Container{container}, Volumes: volumes, AutomountServiceAccountToken: new(false),
	}}
	pod.Labels = lo.Assign(pod.Labels, map[string]string{labelToolbox: "true"})
	if node == "" {
		in.Confine(&pod.Spec, "")
	} else {
		pod.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	}
	pods := in.Client.CoreV1().Pods(in.Namespace)
	pod, err := pods.Create(ctx, pod, metav1.CreateOptions{})
	if err != nil {
		return site{}, err
	}
	until := func(ctx context.Context, is string, so func(*history.View, *corev1.Pod) bool) error {
		ctx, cancel := patience.Within(ctx, toolboxTimeout)
		defer cancel()
		return in.Pace.Await(ctx, func(v *history.View) string {
			seen := v.Pods[state.Key(pod.Namespace, pod.Name)]
			return history.Unless(so(v, seen), "pod %s, which runs the command, is not %s", pod.Name, is)
		})
	}
	leave := func(ctx context.Context) error {
		if err := pods.Delete(ctx, pod.Name, metav1.DeleteOptions{}); err != nil {
			return client.IgnoreNotFound(err)
		}
		return until(ctx, "gone", func(v *history.View, p *corev1.Pod) bool {
			return p == nil || !v.Live(p.Spec.NodeName) || v.Phase == history.CleaningUp
		})
	}
	ready := func(_ *history.View, p *corev1.Pod) bool { return p != nil && history.Ready(p) }
	if err := until(ctx, "ready", ready); err != nil {
		return site{}, errors.Join(err, leave(ctx))
	}
	return in.inPod(pod, "", leave), nil
}
