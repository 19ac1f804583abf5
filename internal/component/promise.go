package component

import (
	"fmt"
	"path"
	"slices"

	"github.com/kubewedge/wedge/internal/kubeversion"
	"github.com/kubewedge/wedge/internal/suggest"
)

// Promise returns the first promise for the scenario on that version, or else
// the first for its family.
func (c *Component) Promise(scenario string, version kubeversion.Version) (Promise, bool) {
	for _, name := range []string{scenario, path.Dir(scenario)} {
		for _, p := range c.Promises {
			if p.Scenario == name && p.covers(version) {
				return p, true
			}
		}
	}
	return Promise{}, false
}

func (p Promise) covers(version kubeversion.Version) bool {
	versions, err := kubeversion.ParseRange(p.Kubernetes)
	return p.Kubernetes == "" || err == nil && versions.Contains(version)
}

// Warnings points out promises for none of the given scenarios. They are not
// errors, since a user's own scenario may be missing from this run.
func (c *Component) Warnings(scenarioNames []string) []string {
	known := slices.Clone(scenarioNames)
	for _, name := range scenarioNames {
		known = append(known, path.Dir(name))
	}
	var warnings []string
	for _, p := range c.Promises {
		if !slices.Contains(known, p.Scenario) {
			warnings = append(warnings, fmt.Sprintf("%s makes a promise for an %v", c.Name, suggest.Unknown("scenario", p.Scenario, known)))
		}
	}
	return warnings
}
