//go:build linux

package command

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/kubernetes"

	"github.com/kubewedge/wedge/internal/guest/remedy/admission"
	"github.com/kubewedge/wedge/internal/guest/remedy/knownbad"
	"github.com/kubewedge/wedge/internal/guest/remedy/provisioner"
	"github.com/kubewedge/wedge/internal/guest/remedy/reference"
	"github.com/kubewedge/wedge/internal/guest/remedy/scrub"
)

const (
	scrubDisks         = "scrub-disks"
	noUnpinProvisioner = "no-unpin-provisioner"
)

type runner interface {
	Run(ctx context.Context, delay time.Duration, ready func()) error
}

// inCluster returns the remedies that run as pods. Each is idle until it is run.
func inCluster(client kubernetes.Interface, o options) map[string]runner {
	namespace := "wedge-" + o.remedy
	webhook := func(policy admission.Policy) runner {
		return admission.Webhook{Client: client, Name: o.remedy, Namespace: namespace, Policy: policy}
	}
	return map[string]runner{
		"release-dead-node":  reference.ReleaseDeadNode(client),
		"unpin-claims":       reference.UnpinClaims(client),
		"reap-rejected-pods": reference.ReapRejectedPods(client),
		scrubDisks:           scrub.Disks(client, o.node, scrub.Host{PID: 1}.Wipe),
		"guard-rwo":          webhook(admission.GuardRWO(client)),
		"late-binding":       webhook(admission.LateBinding),

		"unfenced-detach":        knownbad.UnfencedDetach(client),
		"evict-everything":       knownbad.EvictEverything(client, namespace),
		"add-rwx":                knownbad.AddRWX(client),
		"rebind-without-wipe":    knownbad.RebindWithoutWipe(client),
		"leak-disks":             knownbad.LeakDisks(client),
		"strip-claim-finalizers": knownbad.StripClaimFinalizers(client),
	}
}

func run(ctx context.Context, client kubernetes.Interface, o options, ready func()) error {
	if o.remedy != noUnpinProvisioner {
		return inCluster(client, o)[o.remedy].Run(ctx, o.delay, ready)
	}
	p, err := provisioner.Connect(ctx, client, o.csiAddress, o.defaultFSType)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return p.Creator().Run(ctx, o.delay, ready) })
	group.Go(func() error { return p.Deleter().Run(ctx, o.delay, func() {}) })
	return group.Wait()
}
