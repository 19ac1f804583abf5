// Package attacher turns VolumeAttachments into calls of the disk service,
// with the finalizers and statuses that external-attacher uses.
package attacher

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	storageinformers "k8s.io/client-go/informers/storage/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"github.com/kubewedge/wedge/internal/guest/reconcile"
)

// finalizer keeps an attachment until its disk is detached, and a volume until
// its attachments have gone.
const finalizer = "external-attacher/disk-wedge-dev"

// Disks is the backend. Both calls are idempotent.
type Disks interface {
	Attach(disk, node string) error
	Detach(disk, node string) error
}

type attacher struct {
	client      kubernetes.Interface
	disks       Disks
	attachments cache.SharedInformer
	volumes     cache.SharedInformer
}

// Run works until the context ends.
func Run(ctx context.Context, client kubernetes.Interface, disks Disks) error {
	a := &attacher{
		client:      client,
		disks:       disks,
		attachments: storageinformers.NewVolumeAttachmentInformer(client, 0, nil),
		volumes:     coreinformers.NewPersistentVolumeInformer(client, 0, nil),
	}
	attachments, volumes := reconcile.NewLoop(a.syncAttachment), reconcile.NewLoop(a.releaseVolume)
	err := errors.Join(
		reconcile.WatchChanges(attachments, a.attachments, (*storagev1.VolumeAttachment).GetName, changesTheWork),
		reconcile.Watch(volumes, a.volumes, (*corev1.PersistentVolume).GetName),
		reconcile.Watch(volumes, a.attachments, volumeName),
	)
	if err != nil {
		return err
	}
	if err := reconcile.Inform(ctx, a.attachments, a.volumes); err != nil {
		return err
	}
	go volumes.Run(ctx)
	attachments.Run(ctx)
	return nil
}

// changesTheWork leaves out the attacher's own reports of errors, which would
// otherwise cut its backoff short.
func changesTheWork(before, after *storagev1.VolumeAttachment) bool {
	return before.UID != after.UID ||
		!before.DeletionTimestamp.Equal(after.DeletionTimestamp) ||
		before.Status.Attached && !after.Status.Attached && after.DeletionTimestamp == nil
}

func volumeName(attachment *storagev1.VolumeAttachment) string {
	if name := attachment.Spec.Source.PersistentVolumeName; name != nil {
		return *name
	}
	return ""
}

func (a *attacher) releaseVolume(ctx context.Context, name string) error {
	volume, found := reconcile.Lookup[*corev1.PersistentVolume](a.volumes, name)
	if !found || volume.DeletionTimestamp == nil || !slices.Contains(volume.Finalizers, finalizer) {
		return nil
	}
	for _, attachment := range reconcile.Cached[*storagev1.VolumeAttachment](a.attachments) {
		if volumeName(attachment) == name {
			return nil
		}
	}
	volume = volume.DeepCopy()
	removeFinalizer(&volume.ObjectMeta)
	_, err := a.client.CoreV1().PersistentVolumes().Update(ctx, volume, metav1.UpdateOptions{})
	return reconcile.IgnoreNotFound(err)
}

func addFinalizer(object *metav1.ObjectMeta) (added bool) {
	if slices.Contains(object.Finalizers, finalizer) {
		return false
	}
	object.Finalizers = append(object.Finalizers, finalizer)
	return true
}

func removeFinalizer(object *metav1.ObjectMeta) {
	object.Finalizers = slices.DeleteFunc(object.Finalizers, func(name string) bool { return name == finalizer })
}
