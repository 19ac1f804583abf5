package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubewedge/wedge/internal/dump"
	"github.com/kubewedge/wedge/internal/failure"
	"github.com/kubewedge/wedge/internal/state"
)

var storageWords = regexp.MustCompile(`(?i)volume|\bPVC\b|\bdisks?\b[^-]|nodeinfo not found|prefilter`)

// others sorts the stuck pods that no finding covers.
func (q *inquiry) others() (unexplained, notStorage []Stuck) {
	type entry struct {
		pod     *corev1.Pod
		reason  string
		missing []string
	}
	var storage, other groups[entry]
	note := func(list *groups[entry], e entry) {
		if !q.explained[e.pod] {
			list.add(e, e.reason)
		}
	}
	for _, pod := range q.waiting() {
		if reason, maybeStorage := q.whyWaiting(pod); maybeStorage {
			note(&storage, entry{pod, reason, q.missingFor(pod)})
		} else {
			note(&other, entry{pod: pod, reason: reason})
		}
	}
	for _, pod := range q.SortedPods() {
		mayClaim := len(failure.ClaimNames(pod)) > 0 || q.dump.DetailOf(pod) == dump.Row
		switch reason := containerTrouble(pod); {
		case pod.DeletionTimestamp != nil && mayClaim && q.Nodes[pod.Spec.NodeName] == nil && !q.census.removed[pod.Spec.NodeName] && (!q.census.whole || pod.Spec.NodeName == ""):
			note(&storage, entry{pod, "Terminating, on a node that is not in the input", []string{"pods", "nodes", "volumeattachments"}})
		case pod.Status.Phase == corev1.PodRunning && reason != "":
			note(&other, entry{pod: pod, reason: reason})
		}
	}
	summarise := func(list groups[entry]) []Stuck {
		all := []Stuck{}
		for _, group := range list.all() {
			stuck, missing := Stuck{Reason: group[0].reason}, []string(nil)
			for _, e := range group {
				stuck.Pods, missing = append(stuck.Pods, podRef(e.pod)), append(missing, e.missing...)
			}
			stuck.Decide = fetch(distinct(missing))
			all = append(all, stuck)
		}
		return all
	}
	return summarise(storage), summarise(other)
}

// whyWaiting gives the last word on a pod, and whether storage could be behind it.
func (q *inquiry) whyWaiting(pod *corev1.Pod) (reason string, maybeStorage bool) {
	// A container gets as far as trouble of its own only once the volumes are mounted.
	if trouble := containerTrouble(pod); trouble != "" {
		return trouble, false
	}
	if slices.ContainsFunc(pod.Status.ContainerStatuses, hasRun) {
		return "an init container is running", false
	}
	mayClaim := len(failure.ClaimNames(pod)) > 0 || q.Pods[state.Key(pod.Namespace, pod.Name)] == nil || q.dump.DetailOf(pod) == dump.Row
	if said := q.complaints(pod); len(said) > 0 {
		if q.zoneIsFull(pod) || missingConfig.MatchString(said[0]) {
			return said[0], false
		}
		return cmp.Or(q.provisioningError(pod), said[0]), mayClaim && storageWords.MatchString(said[0])
	}
	if len(q.EventsOf("Pod", pod, "Pulling", "Pulled")) > 0 {
		return "starting, with its volumes mounted", false
	}
	status := "Pending"
	for _, container := range pod.Status.ContainerStatuses {
		if waiting := container.State.Waiting; waiting != nil {
			status = cmp.Or(waiting.Reason, status)
		}
	}
	return status + ", with no message that says why", mayClaim
}

var missingConfig = regexp.MustCompile(`(?:configmaps?|secrets?) "[^"]*" not found`)

// zoneIsFull reports whether a pod's volumes are known to leave it nodes, and those have no room.
// The scheduler then blames the volume for all the other nodes.
func (q *inquiry) zoneIsFull(pod *corev1.Pod) bool {
	message, _ := q.Refusal(pod)
	uses := q.Uses(pod)
	return failure.Crowded(message) && !strings.Contains(message, "volume count") && len(uses) > 0 && q.census.whole && q.census.labelled &&
		!slices.ContainsFunc(uses, func(use failure.Use) bool { return use.Volume == nil || q.dump.DetailOf(use.Volume) == dump.Row })
}

// provisioningError says more than the scheduler's "unbound claim" does.
func (q *inquiry) provisioningError(pod *corev1.Pod) string {
	for _, use := range q.Uses(pod) {
		if use.Claim != nil && !failure.Bound(use.Claim) {
			if events := q.EventsOf("PersistentVolumeClaim", use.Claim, "ProvisioningFailed", "FailedBinding", "VolumeMismatch"); len(events) > 0 {
				return events[0].Message
			}
		}
	}
	return ""
}

func containerTrouble(pod *corev1.Pod) string {
	for _, container := range pod.Status.ContainerStatuses {
		if waiting := container.State.Waiting; waiting != nil && !slices.Contains([]string{"", "ContainerCreating", "PodInitializing"}, waiting.Reason) {
			return waiting.Reason
		}
	}
	return ""
}
