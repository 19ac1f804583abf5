package scenarios

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/protocol"
)

// ReclaimDisk wipes a local volume and publishes it again once it is released.
type ReclaimDisk struct {
	// Volume is the name of a local volume.
	Volume string `yaml:"volume"`
}

// reclaimPeriod is how often the node's disks are looked at. Mounts cannot be watched from here.
const reclaimPeriod = time.Second

func (r *ReclaimDisk) check(v *validator, at string) {
	v.known(at+".volume", "volume", r.Volume, v.volumes)
}

func (*ReclaimDisk) needs(in *Injector) error { return needsLocalDisks(in) }

func (*ReclaimDisk) undoable() {}

func (r *ReclaimDisk) inject(ctx context.Context, in *Injector) (confirm, error) {
	volume, err := in.localVolume(r.Volume)
	if err != nil {
		return nil, err
	}
	// If the claim has just gone, the first attempt belongs to this step.
	err = in.Pace.Await(ctx, func(v *history.View) string {
		pv := v.Volumes[volume.Name]
		orphaned := pv != nil && pv.Status.Phase == corev1.VolumeBound && v.Claim(pv.Spec.ClaimRef.Name) == nil
		return history.Unless(!orphaned, "volume %s is not released yet", volume.Name)
	})
	provisioner := &reclaimer{in: in, Volume: volume}
	if err == nil {
		err = provisioner.reconcile(ctx)
	}
	if err != nil {
		return nil, err
	}
	background, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { provisioner.run(background) })
	stop := func(context.Context) error {
		cancel()
		running.Wait()
		return nil
	}
	in.onHeal(stop)
	in.onUndo(func(ctx context.Context) (confirm, error) {
		return proven("volume %s is no longer watched", volume.Name), stop(ctx)
	})
	return history.Look(in.History, func(v *history.View) confirm {
		switch attempt, tried := v.Reclaims[volume.Name]; {
		case !tried:
			return proven("volume %s is watched for its release", volume.Name)
		case attempt.Wiped:
			return proven("disk %s was wiped", volume.Disk)
		default:
			return proven("%s refused disk %s", attempt.Refused, volume.Disk)
		}
	}), nil
}

// A reclaimer does a local provisioner's job for one volume until the trial ends.
type reclaimer struct {
	in *Injector
	testbed.Volume
	// refusedAs is how the disk was after the last refusal. Trying again is pointless until that changes.
	refusedAs *protocol.LocalDisk
	previous  protocol.LocalDisk
}

func (r *reclaimer) run(ctx context.Context) {
	for r.in.History.Doze(ctx, reclaimPeriod) == nil {
		if err := r.reconcile(ctx); err != nil && !r.in.Machine(r.Node).Off() {
			r.in.Abort(ctx, history.Infrastructure, fmt.Errorf("reclaiming a local disk: %w", err))
			return
		}
	}
}

// reconcile wipes the disk and publishes the volume again, if it is released.
func (r *reclaimer) reconcile(ctx context.Context) error {
	disk, err := r.inspect(ctx)
	if err != nil {
		return err
	}
	// A disk that is still changing is being worked on by someone else.
	stable := reflect.DeepEqual(disk, r.previous)
	r.previous = disk
	if r.refusedAs != nil && (!stable || reflect.DeepEqual(disk, *r.refusedAs)) {
		return nil
	}
	r.refusedAs = nil
	volumes := r.in.Client.CoreV1().PersistentVolumes()
	volume, err := volumes.Get(ctx, r.Name, metav1.GetOptions{})
	if err != nil || volume.Status.Phase != corev1.VolumeReleased || volume.Spec.ClaimRef == nil {
		return client.IgnoreNotFound(err)
	}

	defer r.in.Pace.InRealTime()()
	attempt, err := machine.Call(ctx, r.in.agents(), r.Node, protocol.ReclaimLocalDisk, protocol.Named{Name: r.Disk})
	if err != nil {
		return err
	}
	r.in.History.Append(history.Record{Reclaim: &history.Reclaim{Volume: r.Name, Node: r.Node, Reclaim: attempt}})
	if disk, err = r.inspect(ctx); !attempt.Wiped {
		r.refusedAs = &disk
		return err
	}
	// The test keeps this from freeing a volume that someone else has already published and bound.
	const unbind = `[{"op":"test","path":"/spec/claimRef/uid","value":%q},{"op":"remove","path":"/spec/claimRef"}]`
	patch := fmt.Appendf(nil, unbind, volume.Spec.ClaimRef.UID)
	_, patching := volumes.Patch(ctx, r.Name, types.JSONPatchType, patch, metav1.PatchOptions{})
	if testFailed := apierrors.IsInvalid(patching); testFailed {
		return err
	}
	return errors.Join(err, client.IgnoreNotFound(patching))
}

// inspect returns the disk, and records which of the node's disks are mounted if that has changed.
func (r *reclaimer) inspect(ctx context.Context) (protocol.LocalDisk, error) {
	disk, all, err := r.in.localDisks(ctx, r.Volume)
	now := &history.LocalDisks{Node: r.Node, Mounted: map[string]bool{}}
	for _, each := range all {
		now.Mounted[each.Name] = each.Mounted
	}
	r.in.History.AppendIf(history.Record{LocalDisks: now}, func(v *history.View, _ time.Duration) bool {
		return err == nil && !maps.Equal(v.LocalDisks[r.Node].Mounted, now.Mounted)
	})
	return disk, err
}
