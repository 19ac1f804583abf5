package component

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/cache/binaries"
	"github.com/kubewedge/wedge/internal/component/images"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
)

// Prepare finds what is missing or broken before any cluster is made, and fills
// the cache, so that trials fetch and build nothing. A chart is rendered for
// each of the versions, or else for the default one.
func (c *Component) Prepare(ctx context.Context, cache *binaries.Cache, versions ...kubeversion.Version) error {
	return c.redactedError("preparing", c.prepare(ctx, c.store(cache), versions, true))
}

// PrepareForTenant is [Component.Prepare] for a cluster that is an infra.Tenant.
// It leaves images to the first trial: those nodes pull most by themselves, and
// may be of another architecture than this host.
func (c *Component) PrepareForTenant(ctx context.Context, cache *binaries.Cache, versions ...kubeversion.Version) error {
	return c.redactedError("preparing", c.prepare(ctx, c.store(cache), versions, false))
}

func (c *Component) prepare(ctx context.Context, store images.Store, versions []kubeversion.Version, fetch bool) error {
	if err := c.checkEnvironment(); err != nil {
		return err
	}
	if c.Program != nil {
		if _, err := exec.LookPath(c.programFile()); err != nil {
			return err
		}
	}
	if len(versions) == 0 {
		versions = []kubeversion.Version{kubeversion.DefaultVersion}
	}
	var objects stage
	for _, version := range versions {
		rendered, err := c.render(ctx, store.Cache, version)
		if err != nil {
			return err
		}
		objects = append(objects, rendered...)
	}
	needed, err := c.neededImages(objects)
	if err != nil {
		return err
	}
	if err := store.Forget(); err != nil || !fetch {
		return err
	}
	for _, name := range needed {
		if _, err := c.image(ctx, store, name); err != nil {
			return err
		}
	}
	_, err = c.provisionerFile(ctx, store)
	return err
}

func (c *Component) store(cache *binaries.Cache) images.Store {
	return images.Store{Cache: cache, Owner: fmt.Sprintf("%q %q", c.Source, c.Set), Dir: c.dir(), Arch: runtime.GOARCH}
}

// Archives lists the files of the images that have been prepared for this host.
func (c *Component) Archives(cache *binaries.Cache) []string { return c.store(cache).Archives() }

// Configure adds what must be in place before the cluster starts.
func (c *Component) Configure(ctx context.Context, cache *binaries.Cache, spec *infra.Spec) error {
	c.askForCloud(spec)
	return c.redactedError("configuring", errors.Join(c.addSettings(&spec.Settings), c.replaceProvisioner(ctx, cache, spec)))
}

// replaceProvisioner leaves alone a cluster with no disks, which has no provisioner.
func (c *Component) replaceProvisioner(ctx context.Context, cache *binaries.Cache, spec *infra.Spec) error {
	if c.Provisioner == nil || spec.Disks == nil {
		return nil
	}
	file, err := c.provisionerFile(ctx, c.store(cache))
	if err != nil {
		return err
	}
	disks := *spec.Disks
	disks.Provisioner, disks.ProvisionerArgs = file, slices.Concat(disks.ProvisionerArgs, c.Provisioner.Args)
	spec.Disks = &disks
	return nil
}

// provisionerFile is empty for the stock provisioner.
func (c *Component) provisionerFile(ctx context.Context, store images.Store) (string, error) {
	switch p := c.Provisioner; {
	case p == nil || p.Binary == "" && p.IsZero():
		return "", nil
	case p.Binary != "":
		return exec.LookPath(c.path(p.Binary))
	default:
		return store.Program(ctx, p.Origin, p.Path)
	}
}
