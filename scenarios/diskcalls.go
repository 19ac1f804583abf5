package scenarios

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/protocol"
)

// callDisks returns the calls that the request led to, which have all succeeded.
func (in *Injector) callDisks(ctx context.Context, request protocol.DiskRequest) ([]protocol.DiskCall, error) {
	host := in.Cluster.(infra.ControlPlaneHost)
	return machine.Exchange[[]protocol.DiskCall](ctx, host, host.ControlPlane(), request, protocol.DiskProgram, "call")
}

// diskOf gives the handle of a claim's disk, even after the claim has gone.
func (in *Injector) diskOf(claim string) (string, error) {
	volume := history.Look(in.History, func(v *history.View) *corev1.PersistentVolume { return v.LastVolumeOf(claim) })
	// The volumes of the stand-in for EC2 are disks too.
	csi := lo.FromPtr(volume).Spec.CSI
	if csi == nil || csi.Driver != protocol.DiskDriverName && in.Cloud() == nil {
		return "", fmt.Errorf("claim %s has no disk of %s", claim, protocol.DiskDriverName)
	}
	return csi.VolumeHandle, nil
}

// reverse makes the opposite of each call.
func (in *Injector) reverse(ctx context.Context, calls []protocol.DiskCall) (confirm, error) {
	opposites := map[string]string{
		protocol.DiskAttach: protocol.DiskDetach, protocol.DiskDetach: protocol.DiskAttach,
		protocol.DiskCreate: protocol.DiskDelete,
	}
	var made []protocol.DiskCall
	for _, call := range calls {
		if opposites[call.Call] == "" {
			return nil, fmt.Errorf("nothing brings back disk %s", call.Disk)
		}
		more, err := in.callDisks(ctx, protocol.DiskRequest{Call: opposites[call.Call], Disk: call.Disk, Node: call.Node})
		if err != nil {
			return nil, err
		}
		made = append(made, more...)
	}
	if len(made) == 0 {
		return proven("disk %s had been detached already", calls[0].Disk), nil
	}
	return describeCalls(made), nil
}

// detachIfUnknown ends an attachment that a step made, unless it has ended or Kubernetes has come to use it.
func (in *Injector) detachIfUnknown(ctx context.Context, attach protocol.DiskCall) error {
	known := history.Look(in.History, func(v *history.View) bool {
		for _, a := range v.Attachments {
			volume := v.Volumes[lo.FromPtr(a.Spec.Source.PersistentVolumeName)]
			same := volume != nil && volume.Spec.CSI != nil && volume.Spec.CSI.VolumeHandle == attach.Disk
			if same && a.Spec.NodeName == attach.Node {
				return true
			}
		}
		return false
	})
	host := in.Cluster.(infra.ControlPlaneHost)
	disks, err := machine.Exchange[[]protocol.Disk](ctx, host, host.ControlPlane(), nil, protocol.DiskProgram, "list")
	if !known && slices.ContainsFunc(disks, func(disk protocol.Disk) bool { return disk.ID == attach.Disk }) {
		_, err = in.reverse(ctx, []protocol.DiskCall{attach})
	}
	return err
}

func describeCalls(calls []protocol.DiskCall) confirm {
	return proven("the backend has done the %s", strings.Join(lo.Map(calls, func(c protocol.DiskCall, _ int) string {
		return fmt.Sprintf("%s of disk %s", c.Call, c.Disk) + lo.Ternary(c.Node == "", "", " on "+c.Node)
	}), ", and the "))
}
