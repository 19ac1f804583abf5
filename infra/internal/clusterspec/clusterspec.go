// Package clusterspec says what an infra.Spec means to the providers that start
// their own kubelets, so that they accept the same specs and make the same nodes.
package clusterspec

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	kubeletapis "k8s.io/kubelet/pkg/apis"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/protocol"
)

// Worker counts a group's nodes from 1.
func Worker(group infra.NodeGroup, ordinal int) infra.Node {
	name := fmt.Sprintf("%s-%d", group.Name, ordinal)
	return infra.Node{Name: name, Role: infra.RoleWorker, Group: group.Name, Zone: group.Zone}
}

// Flags puts the user's settings for a program after the provider's flags, which they override.
func Flags(settings infra.Settings, program string, ours ...string) []string {
	// A kubelet has its gates in its configuration file.
	if program != protocol.Kubelet {
		for _, gate := range slices.Sorted(maps.Keys(settings.FeatureGates)) {
			ours = append(ours, fmt.Sprintf("--feature-gates=%s=%t", gate, settings.FeatureGates[gate]))
		}
	}
	return slices.Concat(ours, settings.Flags[program])
}

// Labels are those that a node's kubelet gives it. The system node has the zero group.
func Labels(run string, version kubeversion.Version, node infra.Node, group infra.NodeGroup) labels.Set {
	set := labels.Set{
		infra.LabelRun: run, infra.LabelRole: node.Role, infra.LabelGroup: node.Group, infra.LabelZone: node.Zone,
	}
	// Parts of the scheduler and of the volume plugins knew only the old label.
	if !version.AtLeast(21) {
		set[corev1.LabelFailureDomainBetaZone] = node.Zone
	}
	maps.DeleteFunc(set, func(_, value string) bool { return value == "" })
	if group.HostnameSuffix != "" {
		set[corev1.LabelHostname] = node.Name + group.HostnameSuffix
	}
	maps.Copy(set, group.Labels)
	return set
}

// CheckName is apart from Check, so that a spec can be checked before it has a name.
func CheckName(name string, longest int) error {
	if len(validation.IsDNS1123Label(name)) > 0 || len(name) > longest {
		return fmt.Errorf("%q cannot name a cluster: use up to %d lower-case letters, digits and dashes", name, longest)
	}
	return nil
}

// Check finds now what would otherwise show as a kubelet that never starts.
func Check(spec infra.Spec, maxWorkers int) error {
	workers, named := 0, map[string]bool{}
	for _, group := range spec.Groups {
		if err := checkGroup(spec.Run, group, maxWorkers); err != nil {
			return fmt.Errorf("node group %q: %w", group.Name, err)
		}
		if named[group.Name] {
			return fmt.Errorf("two node groups are named %q", group.Name)
		}
		workers, named[group.Name] = workers+group.Count, true
		if group.Count > maxWorkers || workers > maxWorkers {
			return fmt.Errorf("a cluster has at most %d workers here: %w", maxWorkers, errors.ErrUnsupported)
		}
	}
	if spec.Cloud != nil {
		if _, err := new(Zones).Place(spec.Groups); err != nil {
			return err
		}
	}
	return checkSettings(spec.Settings)
}

func checkGroup(run string, group infra.NodeGroup, maxWorkers int) error {
	if group.Count < 0 || group.AttachLimit < 0 {
		return fmt.Errorf("its count (%d) and attach limit (%d) cannot be negative", group.Count, group.AttachLimit)
	}
	if group.DriverPod && group.DriverStopped {
		return errors.New("its disk driver cannot be both a pod and stopped")
	}
	last := Worker(group, maxWorkers)
	if problems := validation.IsDNS1123Label(last.Name); len(problems) > 0 {
		return fmt.Errorf("%q cannot name a node: %s", last.Name, problems[0])
	}
	set := Labels(run, kubeversion.Version{Major: 2}, last, group)
	for _, key := range slices.Sorted(maps.Keys(set)) {
		problems := append(validation.IsQualifiedName(key), validation.IsValidLabelValue(set[key])...)
		if len(problems) > 0 {
			return fmt.Errorf("%s=%s is not a label: %s", key, set[key], problems[0])
		}
		if isReserved(key) && !kubeletapis.IsKubeletLabel(key) {
			return fmt.Errorf("a kubelet may not give itself the label %s; set it once the node exists", key)
		}
	}
	return nil
}

func isReserved(label string) bool {
	domain, _, hasDomain := strings.Cut("."+label, "/")
	return hasDomain && (strings.HasSuffix(domain, ".kubernetes.io") || strings.HasSuffix(domain, ".k8s.io"))
}

func checkSettings(settings infra.Settings) error {
	programs := []string{protocol.APIServer, protocol.ControllerManager, protocol.Scheduler, protocol.Kubelet}
	for _, program := range slices.Sorted(maps.Keys(settings.Flags)) {
		if !slices.Contains(programs, program) {
			return fmt.Errorf("flags cannot be given to %q, only to %s", program, strings.Join(programs, ", "))
		}
		for _, flag := range settings.Flags[program] {
			if !strings.HasPrefix(flag, "--") {
				return fmt.Errorf("%q is not a flag for %s: write --name=value", flag, program)
			}
		}
	}
	for _, patch := range settings.Kubelet {
		var fields map[string]json.RawMessage
		if json.Unmarshal([]byte(patch), &fields) != nil || fields == nil {
			return fmt.Errorf("the kubelet patch %q is not a JSON object", patch)
		}
	}
	return nil
}
