package condition

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubewedge/wedge/internal/model/failure"
	"github.com/kubewedge/wedge/internal/model/history"
)

// SelectedNode is the annotation with which the scheduler pins an unbound claim.
const SelectedNode = failure.SelectedNode

// A Named condition is a variable that is true or false.
type Named struct{ Name, Summary string }

// Names lists the named conditions: the checks of health, then the failure modes.
func Names() []Named {
	var names []Named
	for _, check := range checks {
		names = append(names, check.Named)
	}
	for _, mode := range failure.Modes {
		names = append(names, Named{mode.Name, mode.Summary})
	}
	return names
}

var checks = []struct {
	Named
	whyNot func(*history.View) string
}{
	{Named{"healthy", "Every workload has its pods, all ready on machines that are up, " +
		"each ledger is writing, and no failed pod remains."}, (*history.View).Unhealthy},
	{Named{"settled", "Every workload is healthy, and no pod, claim, attachment or volume remains " +
		"that was deleted or is no longer wanted, nor a Node that was deleted."}, (*history.View).WhyUnsettled},
	{Named{"scheduled", "Every workload has its pods, and each has a node."}, unscheduled},
	{Named{"volumeInUse", "A volume is attached, and its node's status lists every attached volume as in use."}, volumeNotInUse},
	{Named{"claimPinned", "The scheduler has selected a node for a claim that is not yet bound."}, noClaimPinned},
	{Named{"localDisksMounted", "Every local disk of a node that is being reclaimed is mounted."}, localDiskUnmounted},
}

func unscheduled(v *history.View) string {
	for _, name := range slices.Sorted(maps.Keys(v.Workloads)) {
		placed := 0
		for _, pod := range v.PodsOf(name) {
			if pod.Spec.NodeName != "" && pod.DeletionTimestamp == nil {
				placed++
			}
		}
		if want := v.Workloads[name].Replicas; placed < want {
			return fmt.Sprintf("workload %s has %d of %d pods scheduled", name, placed, want)
		}
	}
	return ""
}

// Until the kubelet reports a volume in use, the controller would detach it without waiting.
func volumeNotInUse(v *history.View) string {
	inUse := 0
	for _, claim := range v.Claims.Sorted() {
		volume := v.Volumes[claim.Spec.VolumeName]
		if volume == nil || volume.Spec.CSI == nil {
			continue
		}
		name := corev1.UniqueVolumeName(fmt.Sprintf("kubernetes.io/csi/%s^%s", volume.Spec.CSI.Driver, volume.Spec.CSI.VolumeHandle))
		for _, node := range v.Nodes.Sorted() {
			if !slices.ContainsFunc(node.Status.VolumesAttached, func(a corev1.AttachedVolume) bool { return a.Name == name }) {
				continue
			}
			if !slices.Contains(node.Status.VolumesInUse, name) {
				return fmt.Sprintf("node %s does not list volume %s as in use", node.Name, volume.Name)
			}
			inUse++
		}
	}
	return history.Unless(inUse > 0, "no volume is attached")
}

func noClaimPinned(v *history.View) string {
	for _, claim := range v.Claims {
		if claim.Spec.VolumeName == "" && claim.Annotations[SelectedNode] != "" {
			return ""
		}
	}
	return "no unbound claim has a selected node"
}

func localDiskUnmounted(v *history.View) string {
	for _, node := range slices.Sorted(maps.Keys(v.LocalDisks)) {
		mounted := v.LocalDisks[node].Mounted
		for _, disk := range slices.Sorted(maps.Keys(mounted)) {
			if !mounted[disk] {
				return fmt.Sprintf("local disk %s of %s is not mounted", disk, node)
			}
		}
	}
	return history.Unless(len(v.LocalDisks) > 0, "no node's local disks have been listed")
}
