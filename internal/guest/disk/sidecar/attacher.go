package sidecar

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/kubewedge/wedge/internal/guest/disk/attacher"
	"github.com/kubewedge/wedge/internal/guest/reconcile"
)

// attach is external-attacher.
func attach(flags *flag.FlagSet) func(context.Context, driver) error {
	o, e := attacher.Defaults(""), election{}
	flags.DurationVar(&o.Timeout, "timeout", o.Timeout, "how long a call of the driver may take")
	flags.DurationVar(&o.Resync, "resync", o.Resync, "how often every attachment is looked at again")
	flags.DurationVar(&o.FirstRetry, "retry-interval-start", o.FirstRetry, "the wait after a first failure")
	flags.DurationVar(&o.SlowestRetry, "retry-interval-max", o.SlowestRetry, "the longest wait after a failure")
	flags.IntVar(&o.Workers, "worker-threads", o.Workers, "how many attachments are handled at once")
	flags.Float64Var(&o.WritesPerSecond, "kube-api-qps", o.WritesPerSecond, "the rate of writes to the API")
	flags.IntVar(&o.WriteBurst, "kube-api-burst", o.WriteBurst, "how many writes may exceed that rate")
	flags.StringVar(&o.DefaultFSType, "default-fstype", "", "the file system of a volume that names none")
	kubeconfig := flags.String("kubeconfig", "", "a kubeconfig, in place of the pod's service account")
	health := flags.String("http-endpoint", "", "the address of the health check")
	ignore(flags, "feature-gates")
	e.addFlags(flags)
	return func(ctx context.Context, d driver) (err error) {
		if o.Workers < 1 {
			return errors.New("--worker-threads must be at least 1")
		}
		client, err := reconcile.Connect(*kubeconfig)
		if err != nil {
			return err
		}
		if o.Capabilities, err = d.capabilities(ctx, o.Timeout); err != nil {
			return err
		}
		if err := serveHealth(ctx, *health, alwaysWell); err != nil {
			return err
		}
		o.Driver = d.name
		return e.lead(ctx, client, "external-attacher-leader-"+o.SafeName(), func(ctx context.Context) error {
			return o.Run(ctx, client, csi.NewControllerClient(d))
		})
	}
}

// capabilities first waits for the driver to be ready. One with no controller service has none.
func (d driver) capabilities(
	ctx context.Context, timeout time.Duration,
) (all []csi.ControllerServiceCapability_RPC_Type, err error) {
	err = wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		err := d.probe(ctx, timeout)
		if errors.Is(err, errNotReady) || status.Code(err) == codes.DeadlineExceeded {
			return false, nil
		}
		return true, err
	})
	if err != nil {
		return nil, fmt.Errorf("probing the driver: %w", err)
	}
	answer, err := csi.NewControllerClient(d).ControllerGetCapabilities(ctx, &csi.ControllerGetCapabilitiesRequest{})
	if err != nil && status.Code(err) != codes.Unimplemented {
		return nil, fmt.Errorf("asking for the driver's capabilities: %w", err)
	}
	for _, capability := range answer.GetCapabilities() {
		all = append(all, capability.GetRpc().GetType())
	}
	return all, nil
}

// An election lets one of several replicas work at a time.
type election struct {
	enabled   bool
	namespace string
	leaderelection.LeaderElectionConfig
}

func (e *election) addFlags(flags *flag.FlagSet) {
	const prefix = "leader-election"
	flags.BoolVar(&e.enabled, prefix, false, "work only while holding a lease")
	flags.StringVar(&e.namespace, prefix+"-namespace", "", "the lease's namespace; by default the pod's")
	flags.DurationVar(&e.LeaseDuration, prefix+"-lease-duration", 15*time.Second, "how long others wait for the leader")
	flags.DurationVar(&e.RenewDeadline, prefix+"-renew-deadline", 10*time.Second, "how long the leader tries to renew")
	flags.DurationVar(&e.RetryPeriod, prefix+"-retry-period", 5*time.Second, "the wait between tries")
}

func (e *election) lead(ctx context.Context, client kubernetes.Interface, lease string, work func(context.Context) error) error {
	if !e.enabled {
		return work(ctx)
	}
	if e.namespace == "" {
		own, err := os.ReadFile("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
		if err != nil {
			return fmt.Errorf("give --leader-election-namespace: %w", err)
		}
		e.namespace = strings.TrimSpace(string(own))
	}
	identity, err := os.Hostname()
	if err != nil {
		return err
	}
	lock := &resourcelock.LeaseLock{Client: client.CoordinationV1()}
	lock.LeaseMeta.Namespace, lock.LeaseMeta.Name, lock.LockConfig.Identity = e.namespace, lease, identity
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	e.Lock, e.Callbacks = lock, leaderelection.LeaderCallbacks{
		OnStartedLeading: func(ctx context.Context) {
			if err := work(ctx); err != nil {
				end(err)
			}
		},
		OnStoppedLeading: func() { end(errors.New("the lease was lost")) },
	}
	elector, err := leaderelection.NewLeaderElector(e.LeaderElectionConfig)
	if err != nil {
		return err
	}
	elector.Run(ctx)
	return context.Cause(ctx)
}
