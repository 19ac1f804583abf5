package explore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/protocol"
	"github.com/kubewedge/wedge/scenarios"
)

const (
	// outage outlasts the eviction of a lost node's pods and the forced detach after it, and briefOutage neither.
	outage      = 15 * time.Minute
	briefOutage = 2 * time.Minute
	// hang outlasts the timeouts of the sidecars and of the kubelet.
	hang         = 3 * time.Minute
	cloudTrouble = 2 * time.Minute
	staleness    = 30 * time.Second
	// comeback outlasts the backoff of a kubelet's watches.
	comeback = 90 * time.Second
	// pause lets something act on a workload that is at rest.
	pause = time.Minute
	// retirement lets an autoscaler remove a node within the stage that has emptied it.
	retirement = 3 * time.Minute
)

const ledger = "ledger"

type steps = []scenarios.Step

func wait(d time.Duration) scenarios.Step { return scenarios.Step{Wait: &scenarios.Wait{For: d}} }

func undo(step string) scenarios.Step { return scenarios.Step{Undo: &scenarios.Undo{Step: step}} }

// stepsOf begins a stage, and brings and lifts its faults. None of the steps that lead to a call waits for it.
func (s Subject) stepsOf(t Trial, stage Stage) steps {
	inCloud, others := lo.FilterReject(t.faultsIn(stage), func(f Fault, _ int) bool { return f.inCloud() })
	resting, atCalls := lo.FilterReject(others, func(f Fault, _ int) bool { return f.At.Call == Call{} })
	all := s.begin(stage)
	if len(resting) > 0 {
		all = slices.Concat(s.actions(resting), s.lifts(resting))
	}
	// A call may be made only once another fault has been lifted, so the faults that take lifting go inside.
	// Of two such, the inner one must land before the outer one is lifted.
	groups := byMoment(atCalls)
	slices.SortStableFunc(groups, func(a, b []Fault) int { return cmp.Compare(depth(b), depth(a)) })
	for _, faults := range groups {
		all = append(steps{s.when(faults, all)}, s.lifts(faults)...)
	}
	all = slices.Concat(s.actions(inCloud), all, s.lifts(inCloud))
	if s.Autoscaler != "" && (stage == Move || stage == ScaleDown) {
		all = append(all, wait(retirement))
	}
	return all
}

func depth(faults []Fault) int {
	switch t := (Trial{Faults: faults}); {
	case t.has(DeleteClaim):
		return 2
	case t.has(CutOff) || t.has(PowerOff):
		return 1
	}
	return 0
}

func (s Subject) begin(stage Stage) steps {
	scale := func(replicas int) steps {
		return steps{{Patch: &scenarios.Patch{
			Kind: s.kind(), Choice: scenarios.Choice{Workload: ledger},
			Merge: scenarios.Inline(fmt.Sprintf(`{"spec":{"replicas":%d}}`, replicas)),
		}}}
	}
	switch stage {
	case Create:
		return steps{{Deploy: new(s.ledger())}}
	case Write:
		return steps{wait(pause)}
	case Move:
		return steps{{Move: &scenarios.Move{}}}
	case ScaleDown:
		return scale(0)
	case ScaleUp:
		return scale(s.ledger().Replicas)
	}
	return steps{s.deleteWorkload(), deleteClaims()}
}

func (s Subject) kind() string { return strings.ToLower(string(s.controller())) }

func (s Subject) deleteWorkload() scenarios.Step {
	return scenarios.Step{Delete: &scenarios.Delete{Kind: s.kind(), Workload: ledger, Wait: new(false)}}
}

func deleteClaims() scenarios.Step {
	return scenarios.Step{Delete: &scenarios.Delete{Kind: "pvc", Workload: ledger, All: true, Wait: new(false)}}
}

// when takes the faults of one moment.
func (s Subject) when(faults []Fault, during steps) scenarios.Step {
	at, t := faults[0].At, Trial{Faults: faults}
	w := &scenarios.When{During: during, Do: s.actions(faults)}
	w.Disks, w.Cloud = scenarios.DiskCall(at.Call.Disks), at.Call.Cloud
	if at.Call.Verb != "" {
		w.Request = &scenarios.Request{Verb: scenarios.Verb(at.Call.Verb), Resource: at.Call.Resource}
		w.Request.Caller = caller(at.Call.Caller, kubeletAt(at))
		w.Request.Nth = lo.Ternary(at.Call.Nth > 1, at.Call.Nth, 0)
	}
	// A caller is most at a loss if it has done something and never learns of it.
	w.AfterEffect = t.has(Restart) && !t.has(Fail) && at.Call.Disks == ""
	switch {
	case t.has(Fail):
		w.Then = scenarios.Fail
	case t.has(LoseReply):
		w.Then = scenarios.LoseReply
	}
	return scenarios.Step{When: w}
}

func caller(c Caller, node scenarios.Target) scenarios.Caller {
	return scenarios.Caller{
		Service: scenarios.ServiceName(c.Service), Component: c.Component,
		Target: lo.Ternary(c.Service == protocol.Kubelet, node, scenarios.Target{}),
	}
}

// kubeletAt names the kubelet of a moment, as that can be done before its stage has begun.
func kubeletAt(m Moment) scenarios.Target {
	switch {
	case m.Stage == Create || m.Stage == ScaleUp:
		return scenarios.Target{}
	case m.Place == OnNewHost:
		return scenarios.Target{NotHosting: ledger}
	}
	return scenarios.Target{Hosting: ledger}
}

// nodeAt names the pod's node at the moment itself.
func (s Subject) nodeAt(m Moment) scenarios.Target {
	switch m.Place {
	case Selected:
		return scenarios.Target{SelectedBy: s.claim()}
	case OnNewHost:
		staying := scenarios.Filter{Where: "!has(object.metadata.deletionTimestamp)"}
		return scenarios.Target{HostingPod: &scenarios.Choice{Workload: ledger, Filter: staying}}
	}
	return scenarios.Target{Hosting: ledger}
}
