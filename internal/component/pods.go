package component

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/base/yamlfile"
	"github.com/kubewedge/wedge/internal/component/images"
	"github.com/kubewedge/wedge/internal/kube/manifest"
	"github.com/kubewedge/wedge/internal/protocol"
)

// expandObjects replaces placeholders in the objects' strings.
func expandObjects(objects stage, values map[string]string) {
	for _, object := range objects {
		yamlfile.Rewrite(object.Object, func(_, text string) string { return expand(text, values) })
	}
}

// adapt makes an object fit for a trial: labelled, on the delivered images, and
// out of the way of faults unless it is the app's.
func (in *Installation) adapt(object *unstructured.Unstructured) error {
	c, deliveries := in.component, in.deliveries
	manifest.Label(object, in.labels)
	err := manifest.EachPodTemplate(object, func(template *corev1.PodTemplateSpec) {
		template.Labels = labels.Merge(template.Labels, in.labels)
		if object.GetKind() != "DaemonSet" && in.app == nil {
			preferSystemNode(&template.Spec, in.cluster.Nodes())
		}
		for _, container := range manifest.Containers(&template.Spec) {
			container.Args = append(container.Args, c.imageEntry(container.Image).Args...)
			if c.Cloud != nil {
				leadToCloud(container)
			}
			if delivered, ok := deliveries[container.Image]; ok {
				container.Image = delivered.name
				if delivered.Program != "" {
					in.mountProgram(&template.Spec, container, delivered.Image)
				}
				if delivered.loaded {
					container.ImagePullPolicy = corev1.PullIfNotPresent
				}
			}
		}
	})
	names := map[string]string{}
	for image, delivered := range deliveries {
		names["image:"+image], names["image:"+c.imageEntry(image).Name] = delivered.name, delivered.name
	}
	expandObjects(stage{object}, names)
	return err
}

// mountProgram relies on the provider local, whose nodes see this host's cache.
func (in *Installation) mountProgram(pod *corev1.PodSpec, container *corev1.Container, image images.Image) {
	file := &corev1.HostPathVolumeSource{
		Path: protocol.CacheDir + strings.TrimPrefix(image.Program, in.cache.Dir), Type: new(corev1.HostPathFile),
	}
	name := fmt.Sprint("wedge-program-", len(pod.Volumes))
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{HostPath: file}})
	mount := corev1.VolumeMount{Name: name, MountPath: image.Command[0], ReadOnly: true}
	container.Command, container.VolumeMounts = image.Command, append(container.VolumeMounts, mount)
}

// preferSystemNode does not insist, since a cluster may have no such node.
func preferSystemNode(spec *corev1.PodSpec, nodes []infra.Node) {
	spec.Affinity = cmp.Or(spec.Affinity, new(corev1.Affinity))
	spec.Affinity.NodeAffinity = cmp.Or(spec.Affinity.NodeAffinity, new(corev1.NodeAffinity))
	prefer := func(term corev1.NodeSelectorTerm) {
		terms := &spec.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution
		*terms = append(*terms, corev1.PreferredSchedulingTerm{Weight: 100, Preference: term})
	}
	is := func(key, value string) []corev1.NodeSelectorRequirement {
		return []corev1.NodeSelectorRequirement{{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}}}
	}
	prefer(corev1.NodeSelectorTerm{MatchExpressions: is(infra.LabelRole, infra.RoleSystem)})
	// The nodes of somebody else's cluster do not carry the label.
	for _, node := range nodes {
		if node.Role == infra.RoleSystem {
			prefer(corev1.NodeSelectorTerm{MatchFields: is("metadata.name", node.Name)})
		}
	}
	// This displaces the default spreading, which on older schedulers outweighs the preference for a node in no zone.
	if len(spec.TopologySpreadConstraints) == 0 {
		spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{
			{TopologyKey: corev1.LabelHostname, MaxSkew: 1, WhenUnsatisfiable: corev1.ScheduleAnyway},
		}
	}
}
