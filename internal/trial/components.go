package trial

import (
	"context"
	"strings"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/component"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/trial/workload"
)

func (t *Trial) installOne(
	ctx context.Context, c *component.Component, how ...component.Option,
) (*component.Installation, error) {
	t.say("installing %s", c.Name)
	if version := c.Version(); version != "" {
		t.result.Versions = lo.Assign(t.result.Versions, map[string]string{c.Name: version})
	}
	installed, err := c.Install(t.patient(ctx), t.cache, t.cluster, t.logDir(), t.redactor, how...)
	if err == nil {
		t.result.Images = append(t.result.Images, installed.Images()...)
	}
	return installed, err
}

// askForDisks adds the disk service for claims that the scenario does not know of: a component's, or more of the app's.
func (t *Trial) askForDisks(ctx context.Context) error {
	if missing := component.Missing(t.components, t.request.Scenario.Requires.With); len(missing) > 0 {
		return testbed.Unsupported("it needs --with %s", strings.Join(missing, " --with "))
	}
	if t.spec.Disks != nil || t.request.StorageClass != "" {
		return nil
	}
	version, err := kubeversion.Parse(t.spec.Kubernetes)
	if err != nil {
		return err
	}
	needed := false
	for w := range t.request.Scenario.Workloads() {
		needed = needed || w.App != nil && w.App.Disks > len(w.Claims)
	}
	for _, c := range t.components {
		needs, err := c.NeedsClass(ctx, t.cache, version)
		if err != nil {
			return err
		}
		needed = needed || needs
	}
	if needed {
		t.spec.Disks = &infra.Disks{}
	}
	return nil
}

// componentClass is the one for a component's claims that name none. It is empty if the trial has no class.
func (t *Trial) componentClass(ctx context.Context) (string, error) {
	if t.ownDisks() {
		return workload.ComponentClass(ctx, t.testbed, t.request.Scenario.Nodes)
	}
	return t.givenClass(), nil
}

// givenClass is the class under test, unless that is wedge's own.
func (t *Trial) givenClass() string {
	if tenant, ok := t.cluster.(infra.Tenant); ok && t.request.StorageClass == "" {
		return tenant.StorageClass()
	}
	return t.request.StorageClass
}
