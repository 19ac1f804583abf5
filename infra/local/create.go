//go:build linux

package local

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/infra/internal/inventory"
	"github.com/kubewedge/wedge/infra/internal/selfmanaged"
	"github.com/kubewedge/wedge/internal/guest/cgroup"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
)

func (p provider) Create(ctx context.Context, spec infra.Spec) (infra.Cluster, error) {
	if err := records.CheckName(spec.Name); err != nil {
		return nil, err
	}
	programs, err := p.fetch(ctx, spec)
	if err != nil {
		return nil, err
	}
	c := &cluster{programs: programs, release: programs.first}
	if c.Record, err = claim(ctx, spec, c.release.Version); err != nil {
		return nil, err
	}
	// kube-proxy turns the Service's address into this one before a partition's filter sees it.
	c.Spec, c.APIAddresses = spec, []string{apiAddress.String()}
	c.Driver = selfmanaged.Driver{
		ControlPlane: controlPlaneName, SystemNode: "system", MaxWorkers: maxNodes - 1, CleanupTimeout: 5 * time.Minute,
		NewMachine: c.newNode, ExecOnControlPlane: c.controlPlane.exec, ReadLogs: c.readLogs, Destroy: c.destroy,
	}
	together := selfmanaged.Together
	// A controller manager that finds a node not yet Ready taints it, and looks again only after 5 s.
	controllers := selfmanaged.InOrder(
		selfmanaged.OnEachNode(&c.Cluster, (*node).awaitReady), c.startControllers(programs.first), c.awaitControllers)
	err = c.Create(ctx,
		c.bootControlPlane,
		c.issueCredentials,
		c.preloadImages,
		c.RegisterNodes,
		c.startAPIServerAndInstallNodes,
		// What starts before the API server is ready backs off, and loses more than it gained.
		together(c.startDNS, c.startDisks),
		selfmanaged.OnEachNode(&c.Cluster, (*node).start),
		together(selfmanaged.OnEachNode(&c.Cluster, (*node).complete), controllers),
		c.keep,
	)
	if err != nil {
		return nil, err
	}
	if c.clock != nil {
		return clockedCluster{c, c.clock}, nil
	}
	return c, nil
}

func (c *cluster) startAPIServerAndInstallNodes(ctx context.Context) error {
	var serving time.Time
	apiServer := func(ctx context.Context) error {
		defer func() { serving = time.Now() }()
		return c.startAPIServer(ctx, c.programs.first)
	}
	err := selfmanaged.Together(
		selfmanaged.InOrder(c.startEtcd, apiServer),
		selfmanaged.OnEachNode(&c.Cluster, (*node).install),
	)(ctx)
	c.imageWait = time.Since(serving)
	return err
}

// keep comes last: a cluster that was never finished is of no use to anyone.
func (c *cluster) keep(context.Context) error {
	if !c.Spec.Keep {
		return nil
	}
	if err := c.running.Keep(); err != nil {
		return err
	}
	c.Record.Kept = true
	return c.Record.Save()
}

// Like the clusters, their records are gone after a reboot.
var records = inventory.Store{
	Provider: provider{}.Name(), Dir: "/run/wedge/local", LockFile: "owner.lock",
	MaxNameLength: validation.DNS1123LabelMaxLength,
}

func claim(ctx context.Context, spec infra.Spec, version kubeversion.Version) (*inventory.Record, error) {
	// The random part ensures that the cgroup, which is later emptied by force, is nobody else's.
	group, err := cgroup.Plan("wedge-" + spec.Name + "-" + strings.ToLower(rand.Text()[:6]))
	if err != nil {
		return nil, err
	}
	listing := infra.Listing{Name: spec.Name, Run: spec.Run, Kubernetes: version.String()}
	record, err := records.Claim(ctx, inventory.Record{Listing: listing, Cgroup: group})
	if errors.Is(err, fs.ErrExist) {
		err = fmt.Errorf("there is already a local cluster named %s; remove it with `wedge cluster down %[1]s`", spec.Name)
	}
	return record, err
}

// List shows nothing to a user other than root, who can own no local cluster.
func (provider) List(ctx context.Context) ([]infra.Listing, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	return records.List(ctx)
}

// Remove does nothing if there is no such cluster.
func (provider) Remove(ctx context.Context, name string) error {
	return records.Remove(ctx, name, func(ctx context.Context, r *inventory.Record) error {
		return cgroup.Group(r.Cgroup).Destroy(ctx)
	})
}
