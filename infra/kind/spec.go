package kind

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	kubeletapis "k8s.io/kubelet/pkg/apis"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/guest/api"
)

// maxName leaves room in a host name for the suffix of the control plane.
const maxName = validation.DNS1123LabelMaxLength - len(controlPlaneSuffix)

func checkName(name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 || len(name) > maxName {
		return fmt.Errorf("%q cannot name a cluster: use up to %d lower-case letters, digits and dashes", name, maxName)
	}
	return nil
}

// checkSpec finds now what would otherwise show as a kubelet that never starts.
// It lets the name be empty, since callers check a shape before they name it.
func checkSpec(spec infra.Spec) error {
	var errs []error
	if spec.Name != "" {
		errs = append(errs, checkName(spec.Name))
	}
	for i, group := range spec.Groups {
		if slices.ContainsFunc(spec.Groups[:i], func(g infra.NodeGroup) bool { return g.Name == group.Name }) {
			errs = append(errs, fmt.Errorf("two node groups are named %q", group.Name))
		}
		if err := checkGroup(spec, group); err != nil {
			errs = append(errs, fmt.Errorf("node group %q: %w", group.Name, err))
		}
	}
	return errors.Join(append(errs, checkSettings(spec.Settings))...)
}

func checkGroup(spec infra.Spec, group infra.NodeGroup) error {
	longest := workerName(group, maxWorkers)
	if problems := validation.IsDNS1123Label(longest); problems != nil {
		return fmt.Errorf("its nodes would have names like %s: %s", longest, problems[0])
	}
	if group.Count < 0 || group.Count > maxWorkers {
		return fmt.Errorf("the count is %d, not 0 to %d", group.Count, maxWorkers)
	}
	for key, value := range workerLabels(spec.Run, group, longest) {
		if problems := append(validation.IsQualifiedName(key), validation.IsValidLabelValue(value)...); problems != nil {
			return fmt.Errorf("the label %s=%s: %s", key, value, problems[0])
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
	programs := []string{api.APIServer, api.ControllerManager, api.Scheduler, api.Kubelet}
	for _, program := range slices.Sorted(maps.Keys(settings.Flags)) {
		if !slices.Contains(programs, program) {
			return fmt.Errorf("flags for %q: only %s take any", program, strings.Join(programs, ", "))
		}
		for _, flag := range settings.Flags[program] {
			if !strings.HasPrefix(flag, "--") || !strings.Contains(flag, "=") {
				return fmt.Errorf("the flag %q of %s: write it as --name=value", flag, program)
			}
		}
	}
	for _, patch := range settings.Kubelet {
		if _, err := kubeletPatch(patch); err != nil {
			return err
		}
	}
	return nil
}

// kubeletPatch adds the kind by which kind finds the document to patch.
func kubeletPatch(patch string) (string, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(patch), &fields); err != nil || fields == nil {
		return "", fmt.Errorf("the kubelet patch %q is not a JSON object", patch)
	}
	fields["kind"] = json.RawMessage(`"KubeletConfiguration"`)
	return toJSON(fields), nil
}

// toJSON is for values that cannot fail to encode.
func toJSON(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}
