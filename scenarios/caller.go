package scenarios

import (
	"context"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/machine/audit"
	"github.com/kubewedge/wedge/internal/machine/testbed"
)

// A Caller is one of the cluster's own programs, or a component under test.
type Caller struct {
	// Service is one of the cluster's own programs.
	Service ServiceName `yaml:"service,omitempty"`
	// Component is the name of one that --with installs. Without it, the scenario is skipped.
	Component string `yaml:"component,omitempty"`
	Target    `yaml:",inline"`
}

// A Component is one under test, as far as steps act on it.
type Component interface {
	// Name is the one in its file.
	Name() string
	// Wrote reports whether a write to the API was its own.
	Wrote(audit.Write) bool
	// Restart ends its programs, which then start again, and says which they were.
	Restart(context.Context) (string, error)
	// Intercept routes its API requests through a proxy, once. Traps know it there by the name that is returned.
	Intercept(context.Context) (machine.Traps, string, error)
}

func (c Caller) service() Service { return Service{c.Service, c.Target} }

// checkComponent reports whether the caller is a service, which is left to check.
func (c Caller) checkComponent(v *validator, at string) (isService bool) {
	switch {
	case (c.Service == "") == (c.Component == ""):
		v.fail(at, "give either service or component")
	case c.Component != "" && c.Target != Target{}:
		v.fail(at, "a component takes no node")
	}
	return c.Service != "" && c.Component == ""
}

func (c Caller) configure(spec *infra.Spec) { c.service().configure(spec) }

func (in *Injector) component(name string) (Component, error) {
	for _, c := range in.Components {
		if c.Name() == name {
			return c, nil
		}
	}
	return nil, testbed.Unsupported("it needs the component %s: give --with", name)
}
