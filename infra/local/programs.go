//go:build linux

package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/infra/internal/clusterspec"
	"github.com/kubewedge/wedge/infra/internal/selfmanaged"
	"github.com/kubewedge/wedge/infra/local/internal/preflight"
	"github.com/kubewedge/wedge/internal/cache/binaries"
	"github.com/kubewedge/wedge/internal/cache/image"
	"github.com/kubewedge/wedge/internal/guest/boot"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/protocol"
)

// Where machines see what the host shares with them.
const (
	pluginsInMachine     = "/opt/cni/bin"
	provisionerInMachine = boot.ProgramDir + "/provisioner"
)

// A release is a version of Kubernetes whose programs are in the cache.
type release struct {
	kubeversion.Version
	// dir is as machines see it.
	dir string
}

func (r release) program(name string) string { return filepath.Join(r.dir, name) }

func fetchRelease(ctx context.Context, cache *binaries.Cache, version kubeversion.Version) (release, error) {
	dir, err := cache.Kubernetes(ctx, version)
	if err != nil {
		return release{}, err
	}
	below, err := filepath.Rel(cache.Dir, dir)
	return release{version, filepath.Join(protocol.CacheDir, below)}, err
}

// programs are the files on the host from which a cluster is made.
type programs struct {
	selfmanaged.Programs
	cache   *binaries.Cache
	first   release
	sandbox image.Archive
	shares  []boot.Share
}

func (provider) Check(ctx context.Context, spec infra.Spec) error {
	_, err := check(ctx, spec)
	return err
}

func check(ctx context.Context, spec infra.Spec) (kubeversion.Version, error) {
	version, err := kubeversion.Resolve(cmp.Or(spec.Kubernetes, kubeversion.Default))
	if err := cmp.Or(errors.Join(clusterspec.Check(spec, maxNodes-1), checkProvisioner(spec.Disks)), err); err != nil {
		return version, err
	}
	return version, preflight.Check(ctx, spec, version)
}

func checkProvisioner(disks *infra.Disks) error {
	if disks == nil || disks.Provisioner == "" {
		return nil
	}
	path, err := filepath.Abs(disks.Provisioner)
	if err == nil {
		_, err = exec.LookPath(path)
	}
	if err != nil {
		return fmt.Errorf("the provisioner cannot be run: %w", err)
	}
	return nil
}

func (p provider) Prepare(ctx context.Context, spec infra.Spec) error {
	_, err := p.fetch(ctx, spec)
	return err
}

func (p provider) fetch(ctx context.Context, spec infra.Spec) (got programs, err error) {
	version, err := check(ctx, spec)
	if err != nil {
		return got, err
	}
	if got.cache, err = binaries.Open(spec.Progress); err != nil {
		return got, err
	}
	if got.first, err = fetchRelease(ctx, got.cache, version); err != nil {
		return got, err
	}
	etcd, err := got.cache.Etcd(ctx, version)
	if err != nil {
		return got, err
	}
	if got.Programs, err = selfmanaged.FetchPrograms(ctx, got.cache, spec, runtime.GOARCH); err != nil {
		return got, err
	}
	if got.sandbox, err = image.OfProgram(ctx, got.cache, protocol.AgentProgram, runtime.GOARCH); err != nil {
		return got, err
	}
	got.shares = []boot.Share{
		// The whole cache, so that a release fetched for an upgrade appears too.
		{From: got.cache.Dir, To: protocol.CacheDir},
		{From: preflight.PluginDir(), To: pluginsInMachine},
		{From: etcd, To: filepath.Join(boot.ProgramDir, protocol.Etcd)},
	}
	for name, file := range lo.Assign(got.Own, got.Sidecars) {
		got.shares = append(got.shares, boot.Share{From: file, To: filepath.Join(boot.ProgramDir, name)})
	}
	if got.Provisioner != "" {
		got.shares = append(got.shares, boot.Share{From: got.Provisioner, To: provisionerInMachine})
	}
	// wedge's own driver sees to the loop devices of its raw volumes, and another does not.
	if spec.Cloud != nil && spec.Disks == nil {
		losetup := boot.Share{From: got.Own[protocol.DiskProgram], To: filepath.Join(boot.ProgramDir, "losetup")}
		got.shares = append(got.shares, losetup)
	}
	return got, nil
}

// nestedShares pass on to a node what the host shares with the control plane's machine.
func (p programs) nestedShares() []boot.Share {
	return lo.Map(p.shares, func(s boot.Share, _ int) boot.Share { return boot.Share{From: s.To, To: s.To} })
}
