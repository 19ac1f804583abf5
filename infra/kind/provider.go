// Package kind makes clusters whose nodes are Docker or Podman containers.
//
// kind itself makes the control plane, which is also the node of
// [infra.RoleSystem]. It cannot add a node later, so this package starts and
// joins every worker, the first ones just as those that come later.
package kind

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/infra/internal/clusterspec"
	"github.com/kubewedge/wedge/infra/internal/selfmanaged"
	"github.com/kubewedge/wedge/infra/kind/internal/engine"
	"github.com/kubewedge/wedge/infra/kind/internal/kubeadm"
	"github.com/kubewedge/wedge/internal/cache/binaries"
	"github.com/kubewedge/wedge/internal/cache/nodeimage"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/machine/diskservice"
)

const providerName = "kind"

// Options configure a Provider. The zero value suits most hosts.
type Options struct {
	// NodeImage replaces the default, an image of kindest/node. The text
	// {version} in it stands for the cluster's version, such as 1.34.3.
	NodeImage string
	// Engine is docker or podman. Empty means the first of them that works.
	Engine string
}

// A Provider is an [infra.Provider] and an [infra.Inventory]. Its clusters are
// each a Terminator, PowerSwitch, Scaler, Partitioner, ControlPlaneHost and
// ImageLoader.
type Provider struct{ options Options }

var _ interface {
	infra.Provider
	infra.Inventory
} = (*Provider)(nil)

// New touches nothing, not even the engine.
func New(options Options) *Provider { return &Provider{options} }

// Name is "kind".
func (*Provider) Name() string { return providerName }

// Check asks the engine about itself, and fetches nothing.
func (p *Provider) Check(ctx context.Context, spec infra.Spec) error {
	_, err := p.plan(ctx, spec)
	return err
}

// Prepare gets the node image into the engine, and wedge's programs into the cache.
func (p *Provider) Prepare(ctx context.Context, spec infra.Spec) error {
	_, err := p.prepare(ctx, spec)
	return err
}

// BuildNodeImage makes a node image with no registry, keeps it in wedge's cache
// and returns its name. From then on it is the default for that version. It
// needs Linux and mmdebstrap, but no engine.
func (*Provider) BuildNodeImage(ctx context.Context, version string, progress io.Writer) (string, error) {
	v, err := kubeversion.Resolve(version)
	if err != nil {
		return "", err
	}
	cache, err := binaries.Open(progress)
	if err != nil {
		return "", err
	}
	archive, err := nodeimage.Build(ctx, cache, v)
	return archive.Name, err
}

// A plan is a spec that has been checked, with what was found for it.
type plan struct {
	spec    infra.Spec
	version kubeversion.Version
	engine  engine.Engine

	image    nodeImage
	programs selfmanaged.Programs
}

func (p *Provider) plan(ctx context.Context, spec infra.Spec) (plan, error) {
	version, err := p.resolve(spec.Kubernetes)
	if err != nil {
		return plan{}, err
	}
	if err := clusterspec.Check(spec, maxWorkers); err != nil {
		return plan{}, err
	}
	found, err := engine.Find(ctx, p.options.Engine)
	if err != nil {
		return plan{}, err
	}
	pl := plan{spec: spec, version: version, engine: found}
	if reason := pl.unsupported(); reason != "" {
		return plan{}, fmt.Errorf("%s: %w", reason, errors.ErrUnsupported)
	}
	return pl, nil
}

func (p plan) unsupported() string {
	switch {
	case p.spec.Clock > 1:
		return "kind runs on the real clock; use --clock 1, or the provider local"
	case p.spec.Cloud != nil:
		return "kind has no stand-in for EC2; use the provider local"
	case p.engine.Arch != "amd64" && p.engine.Arch != "arm64":
		return fmt.Sprintf("%s runs containers for %q, and wedge has programs for amd64 and arm64",
			p.engine.Name, p.engine.Arch)
	case p.engine.CgroupV2 && !p.version.AtLeast(19):
		return fmt.Sprintf("the kubelet of %s needs cgroup v1, and %s has v2; use 1.19 or later", p.version, p.engine.Name)
	case p.spec.Disks != nil && !p.version.AtLeast(diskservice.MinKubernetesMinor):
		return fmt.Sprintf("the disk service needs Kubernetes 1.%d or later", diskservice.MinKubernetesMinor)
	case p.spec.Disks != nil && p.engine.Rootless:
		return fmt.Sprintf("disks are loop devices, which rootless %s cannot make; "+
			"use a rootful engine (on macOS: podman machine set --rootful)", p.engine.Name)
	}
	return ""
}

func (p plan) kubeadmConfig() kubeadm.Config {
	secret := strings.ToLower(rand.Text())
	return kubeadm.Config{
		Version: p.version, Settings: p.spec.Settings, Token: secret[:6] + "." + secret[6:22],
		Cgroupfs: p.image.ours, CgroupV1: !p.engine.CgroupV2,
	}
}
