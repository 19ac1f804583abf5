// Package attacher turns VolumeAttachments into calls of the CSI controller
// service. It stands in for external-attacher, and must be no kinder: a
// failure that it shrugged off would be hidden from every trial.
package attacher

import (
	"context"
	"fmt"
	"slices"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	storageinformers "k8s.io/client-go/informers/storage/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/flowcontrol"
	"k8s.io/client-go/util/retry"

	"github.com/kubewedge/wedge/internal/guest/reconcile"
	"github.com/kubewedge/wedge/internal/protocol"
)

type volumeAttachment = storagev1.VolumeAttachment

type attacher struct {
	Options
	client kubernetes.Interface
	driver csi.ControllerClient
	// writes leaves reads alone, since external-attacher makes those from its caches.
	writes      flowcontrol.RateLimiter
	attachments cache.SharedInformer
	volumes     cache.SharedInformer
}

// Run serves wedge's own driver until the context ends.
func Run(ctx context.Context, client kubernetes.Interface, driver csi.ControllerClient) error {
	return Defaults(protocol.DiskDriverName).Run(ctx, client, driver)
}

// Run works until the context ends.
func (o Options) Run(ctx context.Context, client kubernetes.Interface, driver csi.ControllerClient) error {
	a := &attacher{
		Options:     o,
		client:      client,
		driver:      driver,
		writes:      flowcontrol.NewTokenBucketRateLimiter(float32(o.WritesPerSecond), o.WriteBurst),
		attachments: storageinformers.NewVolumeAttachmentInformer(client, o.Resync, nil),
		volumes:     coreinformers.NewPersistentVolumeInformer(client, o.Resync, nil),
	}
	attachments := reconcile.On(a.attachments, (*volumeAttachment).GetName)
	attachments.Matters = needsRetry
	volumes := reconcile.On(a.volumes, (*corev1.PersistentVolume).GetName)
	volumeUsers := reconcile.On(a.attachments, volumeName)
	return reconcile.Run(ctx, 0, func() {},
		reconcile.Controller{Reconcile: a.syncAttachment, Limits: o.Limits, Watches: []reconcile.Watch{attachments}},
		reconcile.Controller{Reconcile: a.releaseVolume, Limits: o.Limits, Watches: []reconcile.Watch{volumes, volumeUsers}})
}

// needsRetry is true of a resync, and of every change but the attacher's own
// reports of errors, which would cut its backoff short.
func needsRetry(old, updated any) bool {
	before, after := old.(*volumeAttachment), updated.(*volumeAttachment)
	return before.ResourceVersion == after.ResourceVersion ||
		!equality.Semantic.DeepEqual(withoutErrors(before), withoutErrors(after))
}

func withoutErrors(attachment *volumeAttachment) volumeAttachment {
	bare := *attachment
	bare.ResourceVersion, bare.ManagedFields = "", nil
	bare.Status.AttachError, bare.Status.DetachError = nil, nil
	return bare
}

func (a *attacher) holds(object metav1.Object) bool {
	return slices.Contains(object.GetFinalizers(), a.finalizer())
}

func (a *attacher) can(capability csi.ControllerServiceCapability_RPC_Type) bool {
	return slices.Contains(a.Capabilities, capability)
}

func volumeName(attachment *volumeAttachment) string {
	return lo.FromPtr(attachment.Spec.Source.PersistentVolumeName)
}

// volumeOf is the only way from an attachment to its disk, so an attachment
// whose volume has gone can never be detached.
func (a *attacher) volumeOf(ctx context.Context, attachment *volumeAttachment) (*corev1.PersistentVolume, error) {
	if inline := attachment.Spec.Source.InlineVolumeSpec; inline != nil && inline.CSI != nil {
		return &corev1.PersistentVolume{Spec: *inline}, nil
	}
	volume, err := a.client.CoreV1().PersistentVolumes().Get(ctx, volumeName(attachment), metav1.GetOptions{})
	if err == nil && volume.Spec.CSI == nil {
		return nil, fmt.Errorf("PersistentVolume %q is not a CSI volume", volume.Name)
	}
	return volume, err
}

// holdVolume sets the finalizer on a volume that is about to be attached.
func (a *attacher) holdVolume(ctx context.Context, attachment *volumeAttachment) (volume *corev1.PersistentVolume, err error) {
	err = retry.RetryOnConflict(retry.DefaultRetry, func() (err error) {
		switch volume, err = a.volumeOf(ctx, attachment); {
		case err != nil:
			return err
		case volume.DeletionTimestamp != nil:
			return fmt.Errorf("PersistentVolume %q is marked for deletion", volume.Name)
		case volume.Name != "" && !a.holds(volume):
			return a.setFinalizers(ctx, volume, append(volume.Finalizers, a.finalizer()))
		}
		return nil
	})
	return volume, err
}

// releaseVolume lets a deleted volume go once no attachment names it.
func (a *attacher) releaseVolume(ctx context.Context, name string) error {
	volume, found := reconcile.Lookup[*corev1.PersistentVolume](a.volumes, name)
	if !found || volume.DeletionTimestamp == nil || !a.holds(volume) {
		return nil
	}
	for _, attachment := range reconcile.Cached[*volumeAttachment](a.attachments) {
		if volumeName(attachment) == name {
			return nil
		}
	}
	return reconcile.IgnoreNotFound(a.setFinalizers(ctx, volume, lo.Without(volume.Finalizers, a.finalizer())))
}

func (a *attacher) setFinalizers(ctx context.Context, volume *corev1.PersistentVolume, all []string) error {
	return patch(ctx, a, a.client.CoreV1().PersistentVolumes(), volume, func(v *corev1.PersistentVolume) { v.Finalizers = all })
}
