package pace

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/kubewedge/wedge/internal/model/history"
)

// Kubernetes' own timers fire at the end of the jump in which they fall due. A change sets off a chain
// of short ones, so strides start small after it, and grow with the time for which nothing has happened.
//
// Two medium strides just cover 5 s, of which Kubernetes' periods are multiples, so its loops keep near their pace. And a timer
// that has been set twice for 20 s fires a medium stride after one that was set for 40 s, and not in a race with it.
//
// What ends a longer calm is mostly a timeout of whole minutes, which began with the last change. So the longest
// strides divide a minute, and are counted from just after that change. A kubelet renews its lease in each.
const (
	shortestStride = 100 * time.Millisecond
	mediumStride   = 2800 * time.Millisecond
	longStride     = 2 * mediumStride
	longestStride  = 12 * time.Second
	// Nothing must have happened for calm before a long stride, and for stillness before the longest.
	calm      = 75 * time.Second
	stillness = 2 * time.Minute
	// aftermath is how long after a change the timeouts that it causes have begun.
	aftermath = time.Second / 2
	// lastMoment passes in real time before a limit, so that what is due by then can show.
	lastMoment = 25 * time.Millisecond
)

// A jump is what the clock may do next, should the cluster be idle. The zero value is none.
type jump struct {
	stride, limit time.Duration
	lastChange    time.Time
}

func (p *Pacer) plan(v *history.View, now, limit time.Duration) jump {
	next := jump{stride: longStride, limit: limit - lastMoment, lastChange: p.lastChange.HostTime()}
	switch quiet := now - p.lastChange.At; {
	case quiet < calm:
		next.stride = min(max(shortestStride, quiet/2), mediumStride)
	case quiet >= stillness:
		next.stride, next.limit = longestStride, min(next.limit, now+longestStride-(quiet-aftermath)%longestStride)
	}
	next.stride = min(next.stride, shortestProbePeriod(v))
	if p.clock == nil || now >= next.limit || p.realTime.Load() > 0 || awaitsWedge(v) ||
		slices.ContainsFunc(p.skipOnlyIf, func(ok func(time.Duration) bool) bool { return !ok(now) }) {
		return jump{}
	}
	return next
}

// shortestProbePeriod bounds a stride, since a kubelet counts failed probes, and would make only one in each.
func shortestProbePeriod(v *history.View) time.Duration {
	shortest := longestStride
	for _, pod := range v.Pods {
		if pod.Spec.NodeName == "" || v.Machines[pod.Spec.NodeName].Off() {
			continue
		}
		for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			probes := []*corev1.Probe{c.LivenessProbe, c.ReadinessProbe}
			if !hasStarted(pod, c.Name) {
				probes = append(probes, c.StartupProbe)
			}
			for _, probe := range probes {
				if probe != nil && probe.PeriodSeconds > 0 {
					shortest = min(shortest, time.Duration(probe.PeriodSeconds)*time.Second)
				}
			}
		}
	}
	return shortest
}

func hasStarted(pod *corev1.Pod, container string) bool {
	statuses := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	return slices.ContainsFunc(statuses, func(s corev1.ContainerStatus) bool {
		return s.Name == container && s.Started != nil && *s.Started
	})
}

// awaitsWedge reports whether a pod is healthy but for a write, which wedge may still be connecting to hear of, or
// an app is being given time to find its records.
func awaitsWedge(v *history.View) bool {
	for _, app := range v.Apps {
		if app.Missing() && len(app.Replicas) > 0 {
			return true
		}
	}
	for _, pod := range v.Pods {
		running := pod.Status.Phase == corev1.PodSucceeded || history.Ready(pod) && pod.DeletionTimestamp == nil
		if running && v.Live(pod.Spec.NodeName) && v.AwaitsFirstWrite(pod) {
			return true
		}
	}
	return false
}

// repetitive records go on for as long as a cluster is stuck, and lead to nothing.
func (p *Pacer) repetitive(r history.Record) bool {
	if r.Disk != nil {
		return r.Disk.Error != "" || r.Disk.Delayed
	}
	if r.Object == nil {
		return r.Ledger != nil || r.Write != nil || r.Output != nil || r.Request != nil
	}
	switch object := r.Object.Object.(type) {
	case *corev1.Event:
		return true
	case *corev1.Node:
		// A kubelet's report every five minutes changes only its heartbeats.
		return !r.Object.Deleted && p.sameButForHeartbeats(object)
	case *storagev1.VolumeAttachment:
		return !r.Object.Deleted && (object.Status.AttachError != nil || object.Status.DetachError != nil)
	}
	return false
}

func (p *Pacer) sameButForHeartbeats(node *corev1.Node) bool {
	node = node.DeepCopy()
	node.ResourceVersion, node.ManagedFields = "", nil
	for i := range node.Status.Conditions {
		node.Status.Conditions[i].LastHeartbeatTime.Reset()
	}
	before := p.nodes[node.Name]
	p.nodes[node.Name] = node
	return equality.Semantic.DeepEqual(before, node)
}
