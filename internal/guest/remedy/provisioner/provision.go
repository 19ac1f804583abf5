package provisioner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"github.com/samber/lo"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"github.com/kubewedge/wedge/internal/guest/remedy"
)

// reservedPrefix marks a class's parameters that are for the provisioner, not the driver.
const reservedPrefix = "csi.storage.k8s.io/"

var accessModes = map[corev1.PersistentVolumeAccessMode]csi.VolumeCapability_AccessMode_Mode{
	corev1.ReadWriteOnce:    csi.VolumeCapability_AccessMode_SINGLE_NODE_WRITER,
	corev1.ReadWriteOncePod: csi.VolumeCapability_AccessMode_SINGLE_NODE_WRITER,
	corev1.ReadOnlyMany:     csi.VolumeCapability_AccessMode_MULTI_NODE_READER_ONLY,
	corev1.ReadWriteMany:    csi.VolumeCapability_AccessMode_MULTI_NODE_MULTI_WRITER,
}

func (p *Provisioner) provision(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	name := "pvc-" + string(claim.UID)
	if _, err := p.client.CoreV1().PersistentVolumes().Get(ctx, name, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		return err
	}
	class, err := p.client.StorageV1().StorageClasses().Get(ctx, *claim.Spec.StorageClassName, metav1.GetOptions{})
	if err != nil {
		return p.fail(claim, err)
	}
	waits := lo.FromPtr(class.VolumeBindingMode) == storagev1.VolumeBindingWaitForFirstConsumer
	if waits && claim.Annotations[remedy.AnnotationSelectedNode] == "" {
		return nil
	}
	p.events.Event(claim, corev1.EventTypeNormal, "Provisioning", "Provisioning a volume for the claim")
	// A disk that may exist is seen through to its volume, even if the claim goes meanwhile. Otherwise it would leak.
	create := func() error { return p.create(ctx, name, claim, class) }
	if err := retry.OnError(persistent, mayHaveTakenEffect, create); err != nil {
		// The flaw: if the selected node is what is missing, no retry can succeed.
		return p.fail(claim, err)
	}
	p.events.Event(claim, corev1.EventTypeNormal, "ProvisioningSucceeded", "Provisioned the volume "+name)
	return nil
}

// fail hides the kind of the error: whatever was not found, the claim remains to be retried.
func (p *Provisioner) fail(claim *corev1.PersistentVolumeClaim, err error) error {
	p.events.Event(claim, corev1.EventTypeWarning, "ProvisioningFailed", err.Error())
	return errors.New(err.Error())
}

func (p *Provisioner) create(
	ctx context.Context, name string, claim *corev1.PersistentVolumeClaim, class *storagev1.StorageClass,
) error {
	if lo.FromPtr(claim.Spec.VolumeMode) == corev1.PersistentVolumeBlock || claim.Spec.DataSource != nil {
		return errors.New("this provisioner makes only empty filesystem volumes")
	}
	topologies, err := p.topologiesFor(ctx, claim, class)
	if err != nil {
		return err
	}
	request := &csi.CreateVolumeRequest{
		Name:                      name,
		CapacityRange:             &csi.CapacityRange{RequiredBytes: claim.Spec.Resources.Requests.Storage().Value()},
		Parameters:                maps.Clone(class.Parameters),
		AccessibilityRequirements: &csi.TopologyRequirement{Requisite: topologies, Preferred: topologies},
	}
	maps.DeleteFunc(request.Parameters, func(key, _ string) bool { return strings.HasPrefix(key, reservedPrefix) })
	mount := &csi.VolumeCapability_MountVolume{FsType: p.fsType(class), MountFlags: class.MountOptions}
	for _, mode := range claim.Spec.AccessModes {
		request.VolumeCapabilities = append(request.VolumeCapabilities, &csi.VolumeCapability{
			AccessMode: &csi.VolumeCapability_AccessMode{Mode: accessModes[mode]},
			AccessType: &csi.VolumeCapability_Mount{Mount: mount},
		})
	}
	response, err := p.csi.CreateVolume(ctx, request)
	if err != nil {
		return fmt.Errorf("creating the disk: %w", err)
	}
	volume := p.volumeFor(name, claim, class, response.GetVolume())
	return retry.OnError(persistent, func(error) bool { return ctx.Err() == nil }, func() error {
		_, err := p.client.CoreV1().PersistentVolumes().Create(ctx, volume, metav1.CreateOptions{})
		return lo.Ternary(apierrors.IsAlreadyExists(err), nil, err)
	})
}

// persistent goes on for 17 minutes.
var persistent = wait.Backoff{Duration: time.Second, Factor: 2, Steps: 11}

func mayHaveTakenEffect(err error) bool {
	return slices.Contains([]codes.Code{codes.DeadlineExceeded, codes.Unavailable, codes.Aborted}, status.Code(err))
}

func (p *Provisioner) volumeFor(
	name string, claim *corev1.PersistentVolumeClaim, class *storagev1.StorageClass, disk *csi.Volume,
) *corev1.PersistentVolume {
	size := resource.NewQuantity(disk.GetCapacityBytes(), resource.BinarySI)
	return &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{annotationProvisionedBy: p.driver}},
		Spec: corev1.PersistentVolumeSpec{
			AccessModes: claim.Spec.AccessModes,
			Capacity:    corev1.ResourceList{corev1.ResourceStorage: *size},
			ClaimRef: &corev1.ObjectReference{
				APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID,
			},
			MountOptions:                  class.MountOptions,
			NodeAffinity:                  affinityTo(disk.GetAccessibleTopology()),
			PersistentVolumeReclaimPolicy: *cmp.Or(class.ReclaimPolicy, new(corev1.PersistentVolumeReclaimDelete)),
			StorageClassName:              class.Name,
			PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{
				Driver: p.driver, VolumeHandle: disk.GetVolumeId(), VolumeAttributes: disk.GetVolumeContext(), FSType: p.fsType(class),
			}},
		},
	}
}

func (p *Provisioner) fsType(class *storagev1.StorageClass) string {
	return cmp.Or(class.Parameters[reservedPrefix+"fstype"], p.defaultFSType)
}
