package scenarios

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/protocol"
)

func needsLocalDisks(in *Injector) error {
	return testbed.Needs[infra.Executor](in.Cluster, "reach a node's local disks")
}

// localVolume finds a static volume that has a local disk behind it.
func (in *Injector) localVolume(name string) (testbed.Volume, error) {
	volume, err := in.Volume(name)
	if err == nil && volume.Disk == "" {
		err = fmt.Errorf("volume %s is not a local disk", name)
	}
	return volume, err
}

// localDisks returns a volume's disk, and all those of its node.
func (in *Injector) localDisks(ctx context.Context, of testbed.Volume) (protocol.LocalDisk, []protocol.LocalDisk, error) {
	all, err := machine.Call(ctx, in.agents(), of.Node, protocol.ListLocalDisks, protocol.None{})
	i := slices.IndexFunc(all, func(disk protocol.LocalDisk) bool { return disk.Name == of.Disk })
	if err != nil || i < 0 {
		return protocol.LocalDisk{}, nil, cmp.Or(err, fmt.Errorf("%s has no local disk %s", of.Node, of.Disk))
	}
	return all[i], all, nil
}

// LeakMount starts a pod with a recursive bind of the folder that holds a
// local disk, as a containerized kubelet has.
type LeakMount struct {
	// Volume is the name of a local volume.
	Volume string `yaml:"volume"`
	// Propagation is private by default, which keeps the disk mounted after the host has let go.
	Propagation Propagation `yaml:"propagation,omitempty"`
}

// A Propagation says whether a bind mount hears of the host's unmounts.
type Propagation string

// Values lists the valid propagations.
func (Propagation) Values() []string { return []string{"private", "slave"} }

func (l *LeakMount) check(v *validator, at string) {
	v.known(at+".volume", "volume", l.Volume, v.volumes)
}

func (*LeakMount) needs(in *Injector) error { return needsLocalDisks(in) }

func (*LeakMount) undoable() {}

func (l *LeakMount) inject(ctx context.Context, in *Injector) (confirm, error) {
	volume, err := in.localVolume(l.Volume)
	if err != nil {
		return nil, err
	}
	holder, private, propagation := "holder-"+l.Volume, l.Propagation != "slave", corev1.MountPropagationHostToContainer
	if private {
		propagation = corev1.MountPropagationNone
	}
	err = in.Workloads.DeployPod(ctx, holder, volume.Node, func(pod *corev1.PodSpec) {
		source := corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: protocol.LocalDiskDir}}
		mount := corev1.VolumeMount{Name: "disks", MountPath: protocol.LocalDiskDir, MountPropagation: &propagation}
		pod.Volumes = []corev1.Volume{{Name: mount.Name, VolumeSource: source}}
		pod.Containers[0].VolumeMounts = []corev1.VolumeMount{mount}
	})
	var uid string
	in.onUndo(func(ctx context.Context) (confirm, error) {
		return in.letsGo(uid, volume), in.Workloads.Delete(ctx, holder)
	})
	return func(ctx context.Context) (string, error) {
		_, err := in.workloadHas(holder, "a ready pod", func(pods []*corev1.Pod) bool {
			if len(pods) == 1 && history.Ready(pods[0]) {
				uid = string(pods[0].UID)
			}
			return uid != ""
		})(ctx)
		if err != nil {
			return "", err
		}
		disk, _, err := in.localDisks(ctx, volume)
		if err != nil {
			return "", err
		}
		for _, h := range disk.Holders {
			if h.PodUID == uid && h.Private == private {
				return fmt.Sprintf("process %d has %s mounted in %s (private: %t)", h.PID, disk.Device, h.MountNamespace, private), nil
			}
		}
		return "", fmt.Errorf("pod %s does not hold %s with that propagation; its holders are %+v", holder, disk.Device, disk.Holders)
	}, err
}

// letsGo waits until a pod no longer has a local disk mounted.
func (in *Injector) letsGo(podUID string, volume testbed.Volume) confirm {
	return func(ctx context.Context) (string, error) {
		return "the pod has let go of disk " + volume.Disk, in.poll(ctx, func() (string, error) {
			disk, _, err := in.localDisks(ctx, volume)
			held := slices.ContainsFunc(disk.Holders, func(h protocol.Holder) bool { return h.PodUID == podUID })
			return history.Unless(!held, "the pod still holds %s", disk.Device), err
		})
	}
}
