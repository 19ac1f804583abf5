package knownbad

import (
	"context"
	"log/slog"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/kubewedge/wedge/internal/guest/remedy"
)

// AddRWX silences Multi-Attach errors by calling every CSI volume
// ReadWriteMany. Its mistake is that ext4 cannot be shared between kernels.
func AddRWX(client kubernetes.Interface) remedy.Controller {
	exclusive := func(volume *corev1.PersistentVolume) bool {
		modes := volume.Spec.AccessModes
		return volume.Spec.CSI != nil && slices.Contains(modes, corev1.ReadWriteOnce) && !slices.Contains(modes, corev1.ReadWriteMany)
	}
	return eachVolume(client, exclusive, func(ctx context.Context, volume *corev1.PersistentVolume) error {
		slog.Info("adding ReadWriteMany", "volume", volume.Name)
		volume.Spec.AccessModes = append(volume.Spec.AccessModes, corev1.ReadWriteMany)
		return update(ctx, client, volume)
	})
}

// RebindWithoutWipe makes Released volumes Available, unless their driver is
// about to delete them. Its mistake is that the next claim reads the last one's data.
func RebindWithoutWipe(client kubernetes.Interface) remedy.Controller {
	stranded := func(volume *corev1.PersistentVolume) bool {
		return volume.Status.Phase == corev1.VolumeReleased && volume.Spec.ClaimRef != nil && !deletedByDriver(volume)
	}
	return eachVolume(client, stranded, func(ctx context.Context, volume *corev1.PersistentVolume) error {
		slog.Info("clearing claimRef", "volume", volume.Name)
		volume.Spec.ClaimRef = nil
		return update(ctx, client, volume)
	})
}

// LeakDisks guards against accidents by setting every CSI volume to Retain, and
// keeps things tidy by deleting the Released ones. Its mistake is that nothing
// then deletes their disks.
func LeakDisks(client kubernetes.Interface) remedy.Controller {
	needsWork := func(volume *corev1.PersistentVolume) bool {
		released := volume.Spec.CSI != nil && volume.Status.Phase == corev1.VolumeReleased
		return volume.DeletionTimestamp == nil && (deletedByDriver(volume) || released)
	}
	return eachVolume(client, needsWork, func(ctx context.Context, volume *corev1.PersistentVolume) error {
		if deletedByDriver(volume) {
			slog.Info("setting Retain", "volume", volume.Name)
			volume.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimRetain
			return update(ctx, client, volume)
		}
		slog.Info("deleting a Released volume", "volume", volume.Name)
		return client.CoreV1().PersistentVolumes().Delete(ctx, volume.Name, remedy.Exactly(volume))
	})
}

// StripClaimFinalizers hurries Terminating claims along. Its mistake is that
// the finalizer was there because a pod still uses the volume.
func StripClaimFinalizers(client kubernetes.Interface) remedy.Controller {
	claims := coreinformers.NewPersistentVolumeClaimInformer(client, "", 0, nil)
	terminating := func(claim *corev1.PersistentVolumeClaim) bool {
		return claim.DeletionTimestamp != nil && len(claim.Finalizers) > 0
	}
	return remedy.Each(claims, terminating, func(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
		slog.Info("stripping finalizers", "claim", claim.Namespace+"/"+claim.Name)
		claim = claim.DeepCopy()
		claim.Finalizers = nil
		_, err := client.CoreV1().PersistentVolumeClaims(claim.Namespace).Update(ctx, claim, metav1.UpdateOptions{})
		return err
	})
}

func deletedByDriver(volume *corev1.PersistentVolume) bool {
	return volume.Spec.CSI != nil && volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete
}

// eachVolume gives fix a copy that it may change.
func eachVolume(client kubernetes.Interface, needs func(*corev1.PersistentVolume) bool, fix func(context.Context, *corev1.PersistentVolume) error) remedy.Controller {
	return remedy.Each(coreinformers.NewPersistentVolumeInformer(client, 0, nil), needs, func(ctx context.Context, volume *corev1.PersistentVolume) error {
		return fix(ctx, volume.DeepCopy())
	})
}

func update(ctx context.Context, client kubernetes.Interface, volume *corev1.PersistentVolume) error {
	_, err := client.CoreV1().PersistentVolumes().Update(ctx, volume, metav1.UpdateOptions{})
	return err
}
