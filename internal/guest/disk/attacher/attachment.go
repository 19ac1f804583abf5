package attacher

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"github.com/samber/lo"
	"google.golang.org/grpc/status"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storageclient "k8s.io/client-go/kubernetes/typed/storage/v1"
	"k8s.io/client-go/util/retry"

	"github.com/kubewedge/wedge/internal/guest/reconcile"
)

func (a *attacher) api() storageclient.VolumeAttachmentInterface {
	return a.client.StorageV1().VolumeAttachments()
}

func (a *attacher) syncAttachment(ctx context.Context, name string) error {
	// A stale copy could attach a disk that has just been detached.
	attachment, err := a.api().Get(ctx, name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return reconcile.ErrGone
	case err != nil:
		return err
	case attachment.Spec.Attacher != a.Driver:
		return nil
	case attachment.DeletionTimestamp != nil:
		return a.detach(ctx, attachment)
	case !attachment.Status.Attached:
		return a.attach(ctx, attachment)
	}
	return nil
}

func (a *attacher) attach(ctx context.Context, attachment *volumeAttachment) error {
	published, failure := a.publish(ctx, attachment)
	return errors.Join(failure, a.change(ctx, attachment, func(latest *volumeAttachment) {
		latest.Status.Attached, latest.Status.AttachError = failure == nil, attachError(failure)
		latest.Status.AttachmentMetadata = published.GetPublishContext()
	}, "status"))
}

// publish sets the attachment's finalizer only once nothing but the call can
// fail. From then on, whatever happens must end in a detach.
func (a *attacher) publish(
	ctx context.Context, attachment *volumeAttachment,
) (*csi.ControllerPublishVolumeResponse, error) {
	// A driver that attaches nothing has its attachments marked as done.
	if !a.can(csi.ControllerServiceCapability_RPC_PUBLISH_UNPUBLISH_VOLUME) {
		return nil, nil
	}
	volume, err := a.holdVolume(ctx, attachment)
	if err != nil {
		return nil, err
	}
	request, err := a.publishRequest(ctx, volume, attachment.Spec.NodeName)
	if err != nil {
		return nil, err
	}
	if !a.holds(attachment) || attachment.Annotations[annotationNodeID] != request.GetNodeId() {
		err := patch(ctx, a, a.api(), attachment, func(held *volumeAttachment) {
			held.Finalizers = lo.Uniq(append(held.Finalizers, a.finalizer()))
			metav1.SetMetaDataAnnotation(&held.ObjectMeta, annotationNodeID, request.GetNodeId())
		})
		if err != nil {
			return nil, fmt.Errorf("could not save VolumeAttachment: %w", err)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, a.Timeout)
	defer cancel()
	return a.driver.ControllerPublishVolume(ctx, request)
}

func (a *attacher) detach(ctx context.Context, attachment *volumeAttachment) error {
	if !a.holds(attachment) {
		return nil
	}
	failure := a.unpublish(ctx, attachment)
	err := a.change(ctx, attachment, func(latest *volumeAttachment) {
		latest.Status.Attached, latest.Status.DetachError = latest.Status.Attached && failure != nil, volumeError(failure)
	}, "status")
	if err := errors.Join(failure, err); err != nil {
		return err
	}
	return a.change(ctx, attachment, func(latest *volumeAttachment) {
		latest.Finalizers = lo.Without(latest.Finalizers, a.finalizer())
	})
}

// unpublish treats every error as a failure, even NotFound.
func (a *attacher) unpublish(ctx context.Context, attachment *volumeAttachment) error {
	request, err := a.unpublishRequest(ctx, attachment)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, a.Timeout)
	defer cancel()
	_, err = a.driver.ControllerUnpublishVolume(ctx, request)
	return err
}

// change edits the latest version of an attachment, but not a successor of the same name.
func (a *attacher) change(ctx context.Context, attachment *volumeAttachment, edit func(*volumeAttachment), part ...string) error {
	return reconcile.IgnoreNotFound(retry.RetryOnConflict(retry.DefaultRetry, func() error {
		latest, err := a.api().Get(ctx, attachment.Name, metav1.GetOptions{})
		if err != nil || latest.UID != attachment.UID {
			return err
		}
		return patch(ctx, a, a.api(), latest, edit, part...)
	}))
}

// attachError has the driver's code, by which the kubelet knows a node that is full.
func attachError(err error) *storagev1.VolumeError {
	report := volumeError(err)
	if answer, fromDriver := status.FromError(err); err != nil && fromDriver {
		report.ErrorCode = new(int32(answer.Code()))
	}
	return report
}

func volumeError(err error) *storagev1.VolumeError {
	if err == nil {
		return nil
	}
	// The API server refuses a message of more than 1024 bytes.
	message := err.Error()
	return &storagev1.VolumeError{Time: metav1.Now(), Message: strings.ToValidUTF8(message[:min(len(message), 1024)], "")}
}
