package history

import (
	"fmt"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
)

// Unsettled names the kind of the first thing that is not as the workloads want it, and says why.
// Both are empty once every workload is healthy, and all that was deleted or left behind is gone.
func (v *View) Unsettled() (kind, why string) {
	if why := v.Unhealthy(); why != "" {
		return "workload", why
	}
	for _, pod := range v.Pods.Sorted() {
		wanted, known := v.Workloads[pod.Labels[LabelWorkload]]
		if pod.DeletionTimestamp != nil || known && wanted.Replicas == 0 {
			return "pod", fmt.Sprintf("pod %s has not gone", pod.Name)
		}
	}
	for _, claim := range v.Claims.Sorted() {
		if claim.DeletionTimestamp != nil {
			return "claim", fmt.Sprintf("claim %s has not gone", claim.Name)
		}
	}
	for _, a := range v.Attachments.Sorted() {
		volume := v.Volumes[lo.FromPtr(a.Spec.Source.PersistentVolumeName)]
		if a.DeletionTimestamp != nil || v.ofTrial(volume) && !v.usedOn(volume, a.Spec.NodeName) {
			return "attachment", fmt.Sprintf("attachment %s, on %s, has not gone", a.Name, a.Spec.NodeName)
		}
	}
	for _, volume := range v.Volumes.Sorted() {
		reclaimed := volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete
		if volume.DeletionTimestamp != nil || reclaimed && v.ofTrial(volume) && !v.claimed(volume) {
			return "volume", fmt.Sprintf("volume %s is %s, and has not gone", volume.Name, volume.Status.Phase)
		}
	}
	for _, node := range v.Nodes.Sorted() {
		if node.DeletionTimestamp != nil {
			return "node", fmt.Sprintf("node %s has not gone", node.Name)
		}
	}
	return "", ""
}

// WhyUnsettled is the reason that Unsettled gives.
func (v *View) WhyUnsettled() string {
	_, why := v.Unsettled()
	return why
}

// ofTrial leaves out the volumes of components, whose claims and pods the history does not have.
func (v *View) ofTrial(volume *corev1.PersistentVolume) bool {
	if volume == nil || volume.Spec.ClaimRef == nil {
		return false
	}
	last := v.LastClaim(volume.Spec.ClaimRef.Name)
	return last != nil && last.Namespace == volume.Spec.ClaimRef.Namespace
}

func (v *View) claimed(volume *corev1.PersistentVolume) bool {
	claim, uid := v.Claim(volume.Spec.ClaimRef.Name), volume.Spec.ClaimRef.UID
	return claim != nil && (uid == "" || uid == claim.UID)
}

func (v *View) usedOn(volume *corev1.PersistentVolume, node string) bool {
	name := volume.Spec.ClaimRef.Name
	return slices.ContainsFunc(v.Pods.Sorted(), func(pod *corev1.Pod) bool {
		// The claim of an ephemeral volume is named after the pod and the volume.
		ephemeral := func(own corev1.Volume) bool { return own.Ephemeral != nil && pod.Name+"-"+own.Name == name }
		return pod.Spec.NodeName == node &&
			(slices.Contains(ClaimsOf(pod), name) || slices.ContainsFunc(pod.Spec.Volumes, ephemeral))
	})
}
