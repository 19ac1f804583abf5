// Package selfmanaged is what the providers that run Kubernetes themselves have
// in common: node groups, power, partitions, images, logs and the disk service.
// A provider embeds a [Cluster], and supplies a [Driver] and each node's [Machine].
package selfmanaged

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/samber/lo"
	"k8s.io/client-go/kubernetes"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/infra/internal/clusterspec"
	"github.com/kubewedge/wedge/infra/internal/inventory"
	"github.com/kubewedge/wedge/internal/base/patience"
	"github.com/kubewedge/wedge/internal/machine/diskservice"
	"github.com/kubewedge/wedge/internal/machine/programlog"
)

// A Driver is what a provider does in its own way for the cluster as a whole.
type Driver struct {
	// ControlPlane names the machine that runs it, and SystemNode the node of infra.RoleSystem. They may be one.
	ControlPlane, SystemNode string
	// MaxWorkers counts terminated ones too: a node's addresses are never used again.
	MaxWorkers int
	// CleanupTimeout bounds the undoing of something whose own context has ended.
	CleanupTimeout time.Duration

	NewMachine         func(*Node) Machine
	ExecOnControlPlane func(context.Context, infra.Command) error
	// ReadLogs returns what it could read even with an error, and has terminated machines' logs too.
	ReadLogs func(context.Context) (programlog.Logs, error)
	// Destroy removes all the machines. It may be called again, and at the same time.
	Destroy func(context.Context) error
}

// A Cluster turns those into an infra.Cluster and its abilities.
type Cluster struct {
	Spec   infra.Spec
	Record *inventory.Record
	Driver Driver

	// The provider sets these while it creates the cluster.
	Client kubernetes.Interface
	// APIAddresses are those at which nodes reach the API server.
	APIAddresses []string
	// ImageDir is a folder that goes with the cluster.
	ImageDir string

	disks    *diskservice.Service
	progress patience.Reading
	calls    sync.WaitGroup

	mu    sync.Mutex
	nodes []*Node
	// images has archives by the image's name, and preloaded those of them that a new machine already has.
	images, preloaded map[string]string
	zones             clusterspec.Zones
	deleted           bool
}

var _ interface {
	infra.Cluster
	infra.Rebuilder
	infra.Shutdowner
	infra.Scaler
	infra.Partitioner
	infra.ControlPlaneHost
	infra.ImageLoader
} = (*Cluster)(nil)

func (c *Cluster) Name() string         { return c.Spec.Name }
func (c *Cluster) Kubeconfig() string   { return c.Record.KubeconfigPath() }
func (c *Cluster) ControlPlane() string { return c.Driver.ControlPlane }

// Create runs the steps in order. If one fails it deletes the cluster, whose logs are then in the error.
func (c *Cluster) Create(ctx context.Context, steps ...Step) error {
	c.images = map[string]string{}
	err := c.Do(ctx, InOrder(steps...))
	if err == nil {
		return nil
	}
	reading, cancel := ForLastLogs(ctx)
	defer cancel()
	logs, _ := c.Driver.ReadLogs(reading) // The first error says more.
	err = &programlog.StartError{Err: err, Logs: logs}
	err = fmt.Errorf("creating the %s cluster %s: %w", c.Record.Provider, c.Name(), err)
	return errors.Join(err, c.cleanUp(ctx, c.Delete))
}

// LastLogsTimeout bounds the reading of logs from a machine that is about to go.
const LastLogsTimeout = 30 * time.Second

// ForLastLogs is the context for that after a failure. It outlasts a deadline that has passed, but not an interrupt.
func ForLastLogs(ctx context.Context) (context.Context, context.CancelFunc) {
	if !errors.Is(ctx.Err(), context.Canceled) {
		ctx = context.WithoutCancel(ctx)
	}
	return context.WithTimeout(ctx, LastLogsTimeout)
}

func (c *Cluster) cleanUp(ctx context.Context, undo Step) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), c.Driver.CleanupTimeout)
	defer cancel()
	return undo(ctx)
}

// Do runs every call that reaches into a machine, unless the cluster has been
// deleted. Its waits go on for as long as the cluster's programs log new things.
func (c *Cluster) Do(ctx context.Context, call Step) error {
	c.mu.Lock()
	if c.deleted {
		c.mu.Unlock()
		return fmt.Errorf("the cluster %s has been deleted", c.Name())
	}
	c.calls.Add(1)
	c.mu.Unlock()
	defer c.calls.Done()
	return call(patience.Watching(ctx, c.progress.Of(func(ctx context.Context) int {
		logs, _ := c.readLogs(ctx) // A machine that does not answer shows no progress.
		return logs.DistinctMessages()
	})))
}

// AwaitCalls, after Delete, returns once every call of Do has ended.
func (c *Cluster) AwaitCalls() { c.calls.Wait() }

func (c *Cluster) Delete(ctx context.Context) error {
	c.mu.Lock()
	c.deleted = true
	c.mu.Unlock()
	if err := c.Driver.Destroy(ctx); err != nil {
		return fmt.Errorf("deleting the %s cluster %s: %w", c.Record.Provider, c.Name(), err)
	}
	return c.Record.Release(ctx)
}

// SaveLogs writes dir/MACHINE/PROGRAM.log, for machines that are off or terminated too.
func (c *Cluster) SaveLogs(ctx context.Context, dir string) error {
	logs, err := c.readLogs(ctx)
	if err := errors.Join(err, logs.Save(dir)); err != nil {
		return fmt.Errorf("saving the logs of %s: %w", c.Name(), err)
	}
	return nil
}

func (c *Cluster) readLogs(ctx context.Context) (logs programlog.Logs, err error) {
	err = c.Do(ctx, func(ctx context.Context) error {
		logs, err = c.Driver.ReadLogs(ctx)
		return err
	})
	return logs, err
}

// StartDisks starts the disk service on the control plane, if the spec asks for it or for EC2.
// The provider says where things are on that machine.
func (c *Cluster) StartDisks(ctx context.Context, address, kubeconfig, provisioner string, p Programs) (err error) {
	if c.Spec.Disks != nil || c.Spec.Cloud != nil {
		c.disks, err = diskservice.Start(ctx, c, c.Client, diskservice.Config{
			Address: address, Kubeconfig: kubeconfig,
			Provisioner: provisioner, ProvisionerArgs: lo.FromPtr(c.Spec.Disks).ProvisionerArgs, Extras: p.Extras,
			EC2: c.Spec.Cloud != nil, BackendOnly: c.Spec.Disks == nil,
		})
	}
	return err
}
