package component

import (
	"errors"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/base/suggest"
	"github.com/kubewedge/wedge/internal/base/yamlfile"
	"github.com/kubewedge/wedge/internal/protocol"
)

// applyOverride gives KEY=VALUE to the components that have such a parameter, or else to those with a chart.
func applyOverride(override string, candidates []*Component) error {
	key, value, ok := strings.Cut(override, "=")
	if !ok || key == "" {
		return errors.New("write it as KEY=VALUE")
	}
	if len(candidates) == 0 {
		return errors.New("there is no component to set it on; name one with --with, or an app with --workload")
	}
	if name, rest, scoped := strings.Cut(key, ":"); scoped {
		names := lo.Map(candidates, func(c *Component, _ int) string { return c.Name })
		i := slices.Index(names, name)
		if i < 0 {
			return suggest.Unknown("component", name, names)
		}
		candidates, key = candidates[i:i+1], rest
	}
	var targets, charts []*Component
	var parameters []string
	for _, c := range candidates {
		parameters = append(parameters, slices.Sorted(maps.Keys(c.Parameters))...)
		if _, declared := c.Parameters[key]; declared {
			c.Parameters[key] = value
			targets = append(targets, c)
		} else if c.Helm != nil {
			charts = append(charts, c)
		}
	}
	if targets == nil {
		targets = charts
	}
	if targets == nil {
		return suggest.Unknown("parameter", key, parameters)
	}
	for _, c := range targets {
		c.Set = append(c.Set, key+"="+value)
	}
	return nil
}

// chartOverrides are those of Set that are not for a parameter.
func (c *Component) chartOverrides() []string {
	return lo.Reject(c.Set, func(override string, _ int) bool {
		key, _, _ := strings.Cut(override, "=")
		return lo.HasKey(c.Parameters, key)
	})
}

// kubeconfigPlaceholder has no value until a trial has its cluster.
const kubeconfigPlaceholder = "KUBECONFIG"

var placeholder = regexp.MustCompile(`\$\{([^${}\s]+)\}`)

// expand leaves unknown placeholders alone: in a manifest they may be a script's.
func expand(text string, values map[string]string) string {
	return placeholder.ReplaceAllStringFunc(text, func(whole string) string {
		if value, known := values[whole[2:len(whole)-1]]; known {
			return value
		}
		return whole
	})
}

// placeholders are the parameters and, for a built-in component that has versions, what wedge knows of it and its cloud.
func (c *Component) placeholders() map[string]string {
	if c.upstream == nil {
		return c.Parameters
	}
	return lo.Assign(c.Parameters, map[string]string{
		"version": c.upstream.Version(), "cloud.cluster": protocol.CloudCluster, "cloud.region": protocol.CloudRegion,
		"cloud.vpc": protocol.CloudVPC, "cloud.subnet": protocol.CloudSubnet(protocol.CloudZones[0]),
		"cloud.image": protocol.CloudImage, "cloud.instanceProfile": protocol.CloudInstanceProfile,
		"cloud.architecture": runtime.GOARCH,
	})
}

// expandParameters works on decoded strings, so a value is never read as YAML.
func (r *validator) expandParameters() {
	yamlfile.Rewrite(r.Component, func(path, text string) string {
		if strings.HasPrefix(path, "parameters.") {
			return text
		}
		for _, match := range placeholder.FindAllStringSubmatch(text, -1) {
			_, declared := r.Parameters[match[1]]
			later := match[1] == kubeconfigPlaceholder && strings.HasPrefix(path, "program.")
			if !declared && !later && !strings.HasPrefix(path, "helm.values.") {
				r.report(path, suggest.Unknown("parameter", match[1], slices.Sorted(maps.Keys(r.Parameters))))
			}
		}
		return expand(text, r.placeholders())
	})
}
