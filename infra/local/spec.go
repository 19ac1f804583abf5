//go:build linux

package local

import (
	"cmp"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/guest/api"
	"github.com/kubewedge/wedge/internal/kubeversion"
)

// configurable are the programs that Settings.Flags may name.
var configurable = []string{api.APIServer, api.ControllerManager, api.Scheduler, api.Kubelet}

func versionOf(spec infra.Spec) (kubeversion.Version, error) {
	return kubeversion.Resolve(cmp.Or(spec.Kubernetes, kubeversion.Default))
}

// validate leaves the cluster's name to Create, so that a spec can be checked before it has one.
func validate(spec infra.Spec) error {
	nodes, named := 1, map[string]bool{}
	for _, group := range spec.Groups {
		if err := validateGroup(spec, group); err != nil {
			return fmt.Errorf("node group %q: %w", group.Name, err)
		}
		if named[group.Name] {
			return fmt.Errorf("two node groups are named %q", group.Name)
		}
		nodes, named[group.Name] = nodes+group.Count, true
	}
	if nodes > maxNodes {
		return unsupported(fmt.Sprintf("a local cluster has at most %d nodes, not %d", maxNodes, nodes))
	}
	if spec.Disks != nil && spec.Disks.Provisioner != "" {
		path, err := filepath.Abs(spec.Disks.Provisioner)
		if err == nil {
			_, err = exec.LookPath(path)
		}
		if err != nil {
			return fmt.Errorf("the provisioner cannot be run: %w", err)
		}
	}
	return validateSettings(spec.Settings)
}

func validateGroup(spec infra.Spec, group infra.NodeGroup) error {
	if group.Count < 0 || group.AttachLimit < 0 {
		return fmt.Errorf("its count (%d) and attach limit (%d) cannot be negative", group.Count, group.AttachLimit)
	}
	last := infra.Node{Name: nodeName(group.Name, maxNodes), Role: infra.RoleWorker, Group: group.Name, Zone: group.Zone}
	if problems := validation.IsDNS1123Label(last.Name); len(problems) > 0 {
		return fmt.Errorf("%q cannot name a node: %s", last.Name, problems[0])
	}
	labels := nodeLabels(spec.Run, kubeversion.Version{}, last, group)
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if problems := append(validation.IsQualifiedName(key), validation.IsValidLabelValue(labels[key])...); len(problems) > 0 {
			return fmt.Errorf("%s=%s is not a label: %s", key, labels[key], problems[0])
		}
	}
	return nil
}

func validateSettings(settings infra.Settings) error {
	for program, flags := range settings.Flags {
		if !slices.Contains(configurable, program) {
			return fmt.Errorf("flags cannot be given to %q, only to %s", program, strings.Join(configurable, ", "))
		}
		for _, flag := range flags {
			if !strings.HasPrefix(flag, "--") {
				return fmt.Errorf("%q is not a flag for %s: write --name=value", flag, program)
			}
		}
	}
	_, err := patched([]byte("{}"), settings.Kubelet)
	return err
}

func validateName(name string) error {
	if problems := validation.IsDNS1123Label(name); len(problems) > 0 {
		return fmt.Errorf("%q cannot name a cluster: %s", name, problems[0])
	}
	return nil
}
