package attacher

import (
	"context"
	"errors"
	"fmt"
	"slices"

	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"github.com/kubewedge/wedge/internal/guest/api"
	"github.com/kubewedge/wedge/internal/guest/reconcile"
)

// annotationDisk lets a detach succeed after the volume, like the Node and its
// CSINode, has gone.
const annotationDisk = api.DiskDriverName + "/disk"

func (a *attacher) syncAttachment(ctx context.Context, name string) error {
	// A stale copy could attach a disk that has just been detached.
	attachment, err := a.client.StorageV1().VolumeAttachments().Get(ctx, name, metav1.GetOptions{})
	switch {
	case err != nil:
		return reconcile.IgnoreNotFound(err)
	case attachment.Spec.Attacher != api.DiskDriverName:
		return nil
	case attachment.DeletionTimestamp != nil:
		return a.detach(ctx, attachment)
	case !attachment.Status.Attached:
		return a.attach(ctx, attachment)
	}
	return nil
}

func (a *attacher) attach(ctx context.Context, attachment *storagev1.VolumeAttachment) error {
	disk, failure := a.prepareAttach(ctx, attachment)
	if failure == nil {
		failure = a.disks.Attach(disk, attachment.Spec.NodeName)
	}
	return errors.Join(failure, a.change(ctx, attachment, a.client.StorageV1().VolumeAttachments().UpdateStatus, func(latest *storagev1.VolumeAttachment) {
		latest.Status.Attached, latest.Status.AttachError = failure == nil, volumeError(failure)
	}))
}

// prepareAttach sets both finalizers, so that whatever happens next ends in a detach.
func (a *attacher) prepareAttach(ctx context.Context, attachment *storagev1.VolumeAttachment) (disk string, err error) {
	if err := a.checkDriverOn(ctx, attachment.Spec.NodeName); err != nil {
		return "", err
	}
	if disk, err = a.holdVolume(ctx, volumeName(attachment)); err != nil {
		return "", err
	}
	if addFinalizer(&attachment.ObjectMeta) {
		metav1.SetMetaDataAnnotation(&attachment.ObjectMeta, annotationDisk, disk)
		_, err = a.client.StorageV1().VolumeAttachments().Update(ctx, attachment, metav1.UpdateOptions{})
	}
	return disk, err
}

func (a *attacher) checkDriverOn(ctx context.Context, node string) error {
	csiNode, err := a.client.StorageV1().CSINodes().Get(ctx, node, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(csiNode.Spec.Drivers, func(d storagev1.CSINodeDriver) bool { return d.Name == api.DiskDriverName }) {
		return fmt.Errorf("CSINode %s does not contain driver %s", node, api.DiskDriverName)
	}
	return nil
}

func (a *attacher) holdVolume(ctx context.Context, name string) (disk string, err error) {
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		volume, err := a.client.CoreV1().PersistentVolumes().Get(ctx, name, metav1.GetOptions{})
		switch {
		case err != nil:
			return err
		case volume.DeletionTimestamp != nil:
			return fmt.Errorf("PersistentVolume %q is marked for deletion", name)
		case volume.Spec.CSI == nil:
			return fmt.Errorf("PersistentVolume %q is not a CSI volume", name)
		}
		disk = volume.Spec.CSI.VolumeHandle
		if addFinalizer(&volume.ObjectMeta) {
			_, err = a.client.CoreV1().PersistentVolumes().Update(ctx, volume, metav1.UpdateOptions{})
		}
		return err
	})
	return disk, err
}

func (a *attacher) detach(ctx context.Context, attachment *storagev1.VolumeAttachment) error {
	if !slices.Contains(attachment.Finalizers, finalizer) {
		return nil
	}
	attachments := a.client.StorageV1().VolumeAttachments()
	failure := a.disks.Detach(attachment.Annotations[annotationDisk], attachment.Spec.NodeName)
	err := a.change(ctx, attachment, attachments.UpdateStatus, func(latest *storagev1.VolumeAttachment) {
		latest.Status.Attached = latest.Status.Attached && failure != nil
		latest.Status.DetachError = volumeError(failure)
	})
	if err := errors.Join(failure, err); err != nil {
		return err
	}
	return a.change(ctx, attachment, attachments.Update, func(latest *storagev1.VolumeAttachment) {
		removeFinalizer(&latest.ObjectMeta)
	})
}

type updateFunc func(context.Context, *storagev1.VolumeAttachment, metav1.UpdateOptions) (*storagev1.VolumeAttachment, error)

// change edits the latest version of an attachment, but not a successor of the same name.
func (a *attacher) change(ctx context.Context, attachment *storagev1.VolumeAttachment, update updateFunc, edit func(*storagev1.VolumeAttachment)) error {
	return reconcile.IgnoreNotFound(retry.RetryOnConflict(retry.DefaultRetry, func() error {
		latest, err := a.client.StorageV1().VolumeAttachments().Get(ctx, attachment.Name, metav1.GetOptions{})
		if err != nil || latest.UID != attachment.UID {
			return err
		}
		edit(latest)
		_, err = update(ctx, latest, metav1.UpdateOptions{})
		return err
	}))
}

func volumeError(err error) *storagev1.VolumeError {
	if err == nil {
		return nil
	}
	// The API server refuses a message of more than 1024 bytes.
	return &storagev1.VolumeError{Time: metav1.Now(), Message: fmt.Sprintf("%.250s", err)}
}
