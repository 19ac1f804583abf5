package scenarios

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/protocol"
)

// ObstructDisk makes the unmount of a local disk, or of a claim, fail.
type ObstructDisk struct {
	// Volume is the name of a local volume.
	Volume string `yaml:"volume,omitempty"`
	// Claim, in place of Volume, picks the mounts of its running pods, whatever the driver. They can only be busy.
	Claim string `yaml:"claim,omitempty"`
	// Mount says which of a claim's mounts is busy: the pod's own, by default, or only a CSI driver's staging mount.
	Mount MountKind `yaml:"mount,omitempty"`
	// With is a mount inside the disk, or a process with a file open on it.
	With Obstruction `yaml:"with"`
}

// An Obstruction is a reason why an unmount fails.
type Obstruction string

// Values lists the valid obstructions.
func (Obstruction) Values() []string { return []string{"nested", "busy"} }

// A MountKind is one of the two places where a node mounts a claim.
type MountKind string

// Values lists the valid kinds.
func (MountKind) Values() []string { return []string{"pod", "staging"} }

func (o *ObstructDisk) check(v *validator, at string) {
	if o.Claim == "" {
		v.known(at+".volume", "volume", o.Volume, v.volumes)
		v.required(at+".with", string(o.With))
		if o.Mount != "" {
			v.fail(at+".mount", "applies only to a claim")
		}
		return
	}
	v.knownClaim(at+".claim", o.Claim)
	if o.Volume != "" {
		v.fail(at, "give only one of volume and claim")
	}
	if o.With != protocol.BusyMount {
		v.fail(at+".with", "must be busy for a claim")
	}
}

func (*ObstructDisk) needs(in *Injector) error { return needsLocalDisks(in) }

func (*ObstructDisk) undoable() {}

func (o *ObstructDisk) inject(ctx context.Context, in *Injector) (confirm, error) {
	if o.Claim != "" {
		return o.obstructClaim(ctx, in)
	}
	volume, err := in.localVolume(o.Volume)
	if err != nil {
		return nil, err
	}
	// The agent returns only once the mount is made or the file is open, and likewise once that is undone.
	request := protocol.Obstruction{Disk: volume.Disk, Kind: string(o.With)}
	in.onUndo(func(ctx context.Context) (confirm, error) {
		_, err := machine.Call(ctx, in.agents(), volume.Node, protocol.ClearLocalDisk, request)
		return proven("disk %s of %s no longer has a %s mount", volume.Disk, volume.Node, o.With), err
	})
	_, err = machine.Call(ctx, in.agents(), volume.Node, protocol.ObstructLocalDisk, request)
	return proven("disk %s of %s has a %s mount", volume.Disk, volume.Node, o.With), err
}

// obstructClaim keeps busy a mount of each running pod that has the claim.
func (o *ObstructDisk) obstructClaim(ctx context.Context, in *Injector) (confirm, error) {
	var volume *corev1.PersistentVolume
	pods := history.Look(in.History, func(v *history.View) []*corev1.Pod {
		volume = v.VolumeOf(o.Claim)
		return slices.DeleteFunc(v.Pods.Sorted(), func(pod *corev1.Pod) bool {
			return pod.Status.Phase != corev1.PodRunning || !slices.Contains(history.ClaimsOf(pod), o.Claim)
		})
	})
	if volume == nil || len(pods) == 0 {
		return nil, fmt.Errorf("no running pod has claim %s mounted", o.Claim)
	}
	var proofs []confirm
	var vacates []func(context.Context) error
	for _, pod := range pods {
		mount := protocol.PodMount{PodUID: string(pod.UID), Volume: volume.Name, Staging: o.Mount == "staging"}
		proof, vacate, err := in.occupy(ctx, pod.Spec.NodeName, mount)
		if err != nil {
			return nil, err
		}
		proofs, vacates = append(proofs, proof), append(vacates, vacate)
	}
	in.onUndo(func(ctx context.Context) (_ confirm, err error) {
		for _, vacate := range vacates {
			err = errors.Join(err, vacate(ctx))
		}
		return proven("no process of this trial works in claim %s", o.Claim), err
	})
	return allOf(proofs...), nil
}

func (in *Injector) occupy(
	ctx context.Context, node string, mount protocol.PodMount,
) (_ confirm, vacate func(context.Context) error, _ error) {
	if err := in.mayDisrupt(ctx, node); err != nil {
		return nil, nil, err
	}
	vacate = func(ctx context.Context) (err error) {
		if !in.Machine(node).Off() {
			_, err = machine.Call(ctx, in.agents(), node, protocol.VacatePodMount, mount)
		}
		return err
	}
	in.onHeal(vacate)
	holder, err := machine.Call(ctx, in.agents(), node, protocol.OccupyPodMount, mount)
	return proven("process %d on %s works in %s", holder.PID, node, holder.MountPoint), vacate, err
}
