package explore

import (
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/protocol"
)

// mostRepeats is how many requests of one kind, in one stage, each count as a moment.
const mostRepeats = 3

// anyRead stands for the calls by which a program waits for EC2. A history has them only if a fault has caught them.
const anyRead = "Describe*"

// stageCalls gathers the calls of one stage.
type stageCalls struct {
	stage Stage
	// hosts are the nodes that had a pod of a workload when it began.
	hosts []string
	calls []timedCall
}

type timedCall struct {
	Call
	time time.Time
	node string
}

func newStageCalls(stage Stage, v *history.View) *stageCalls {
	c := &stageCalls{stage: stage}
	for _, pod := range v.Pods {
		if workload := pod.Labels[history.LabelWorkload]; workload != "" && workload != history.Bystander {
			c.hosts = append(c.hosts, pod.Spec.NodeName)
		}
	}
	return c
}

// add takes any record. With another driver than wedge's own, a plain disk record is the effect of a call to EC2.
func (c *stageCalls) add(r history.Record, ownDisks bool) {
	switch disk, request := r.Disk, r.Call; {
	case request != nil && !request.Held:
		caller := Caller{Service: request.Service, Component: request.Component}
		call := Call{Caller: caller, Verb: request.Verb, Resource: request.Resource}
		c.calls = append(c.calls, timedCall{call, request.Time, request.Node})
	case disk == nil || disk.ByStep || disk.Order != nil || !disk.Succeeded():
	case disk.Cloud != nil && !protocol.CloudCallReads(disk.Call):
		c.calls = append(c.calls,
			timedCall{Call{Cloud: disk.Call}, disk.Time, disk.Node},
			timedCall{Call{Cloud: anyRead}, disk.Time, disk.Node})
	case disk.Cloud == nil && ownDisks:
		c.calls = append(c.calls, timedCall{diskCall(disk.Call), disk.Time, disk.Node})
	}
}

func (c *stageCalls) moments() (moments []Moment) {
	// The API server and the backend run on one machine, so their times can be compared.
	slices.SortStableFunc(c.calls, func(a, b timedCall) int { return a.time.Compare(b.time) })
	place, made := map[Stage]Place{Create: NoPod, ScaleUp: NoNode}[c.stage], map[string]int{}
	bound := false
	for _, call := range c.calls {
		m := Moment{Stage: c.stage, Call: call.Call, Place: place}
		if c.stage == Move && call.node != "" {
			m.Place = lo.Ternary(slices.Contains(c.hosts, call.node), OnHost, OnNewHost)
		}
		// The new pod may be waiting for its node to be launched.
		if m.Place == OnNewHost && !bound && !call.ofKubelet() {
			m.Place = NoNode
		}
		place, bound = c.after(call.Call, place), bound || call.Resource == "pods/binding"
		kind := m.String() + call.node
		if made[kind]++; call.Verb != "" {
			m.Call.Nth = made[kind]
		}
		if made[kind] <= lo.Ternary(call.repeatsSurely(), mostRepeats, 1) && !slices.ContainsFunc(moments, m.same) {
			moments = append(moments, m)
		}
	}
	return moments
}

// repeatsSurely is false of the reports that Kubernetes sends more or less often, as the timing falls.
func (c Call) repeatsSurely() bool {
	ofKubernetes := c.Service == protocol.Kubelet || c.Service == protocol.ControllerManager
	return c.Verb != "" && (!ofKubernetes || !strings.HasSuffix(c.Resource, "/status"))
}

// after is where the pod is once a call has been made.
func (c *stageCalls) after(call Call, place Place) Place {
	switch {
	case place == NoPod && call.Verb == "create" && call.Resource == "pods":
		return NoNode
	case place == NoNode && call.Service == protocol.Scheduler && call.Resource == "persistentvolumeclaims":
		return Selected
	case (place == NoNode || place == Selected) && call.Resource == "pods/binding":
		return OnHost
	case c.stage == Move && (call.Disks == protocol.DiskDetach || diskCalls[call.Cloud] == protocol.DiskDetach):
		return OnNewHost
	case c.stage == ScaleDown && call.Cloud == "TerminateInstances":
		return NoNode
	}
	return place
}
