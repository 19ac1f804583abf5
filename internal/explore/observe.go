package explore

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/model/failure"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/scenarios"
)

// An observation is what the search takes from one trial.
type observation struct {
	result results.Trial
	// moments are those of the stages that settled, in order. Only a traced trial has them.
	moments []Moment
	// settled lists those stages.
	settled []Stage
	// states are the distinct states that the cluster went through, in outline.
	states map[string]bool
	// failures has one for each rule that was broken, and one if the cluster never settled.
	failures []failed
}

// failed is a symptom, with the stage in which it showed and the words for it.
type failed struct {
	Symptom
	stage  Stage
	reason string
}

// answered reports whether the trial says anything about its faults.
func (o observation) answered() bool { return o.result.Outcome.Conclusive() || len(o.failures) > 0 }

func (o observation) passed() bool { return o.answered() && len(o.failures) == 0 }

// shows finds a failure like this one. The failure mode may come and go with the timing.
func (o observation) shows(want Symptom) (failed, bool) {
	return lo.Find(o.failures, func(f failed) bool { return f.Rule == want.Rule && f.Left == want.Left })
}

// observe reads a trial's history.
func (s Subject) observe(t Trial, result results.Trial, records iter.Seq2[history.Record, error]) (observation, error) {
	o, v := observation{result: result, states: map[string]bool{}}, history.NewView()
	var calls *stageCalls
	var began []int
	var stuck *failed
	stageAt := func(seq int) Stage {
		n := lo.CountBy(began, func(start int) bool { return start <= seq })
		return t.Stages[lo.Ternary(len(began) == 0, len(t.Stages), max(n, 1))-1]
	}
	for r, err := range records {
		if err != nil {
			return o, err
		}
		// A stage that does not settle ends a trial with no outcome, unless something else has ended it first.
		gaveUp := r.Step != nil && r.Step.Name == "wait" && r.Step.Status == history.Failed && len(began) > 0 &&
			(result.Cause == history.Fault || result.Outcome == scenarios.Harmed)
		if stuck == nil && (gaveUp || r.Phase == history.CleaningUp && result.Outcome == scenarios.Stuck) {
			stuck = neverSettled(v, stageAt(r.Seq))
		}
		switch v.Apply(r); {
		case r.Step != nil && r.Step.Name == "trace" && r.Step.Status == history.Started && len(began) < len(t.Stages):
			calls, began = newStageCalls(t.Stages[len(began)], v), append(began, r.Seq)
		case r.Step != nil && r.Step.Name == "trace" && r.Step.Status == history.Landed && calls != nil:
			o.moments, o.settled = append(o.moments, calls.moments()...), append(o.settled, calls.stage)
			calls = nil
		case calls != nil:
			calls.add(r, s.ownDisks())
		}
		if v.Phase == history.Breaking && (r.Object != nil || r.Machine != nil) {
			o.states[outline(v)] = true
		}
	}
	for _, violation := range lo.UniqBy(result.Violations, func(v results.Violation) string { return v.Rule }) {
		stage := stageAt(lo.Max(violation.Records))
		o.failures = append(o.failures, failed{Symptom{Rule: violation.Rule}, stage, violation.Message})
	}
	if stuck != nil {
		o.failures = append(o.failures, *stuck)
	}
	return o, nil
}

func neverSettled(v *history.View, stage Stage) *failed {
	left, why := v.Unsettled()
	f := &failed{Symptom{Left: cmp.Or(left, "workload")}, stage, cmp.Or(why, "it settled too late")}
	if mode, found := lo.Find(failure.Modes, func(m *failure.Mode) bool { return len(m.Find(&v.State)) > 0 }); found {
		f.Mode = mode.Name
	}
	return f
}

// outline is a state with no names in it, so that two trials can reach the same one.
func outline(v *history.View) string {
	var parts []string
	add := func(facts ...any) { parts = append(parts, fmt.Sprintln(facts...)) }
	for _, pod := range v.Pods {
		if workload := pod.Labels[history.LabelWorkload]; workload != "" && workload != history.Bystander {
			add("pod", pod.Status.Phase, pod.DeletionTimestamp != nil, v.Machines[pod.Spec.NodeName])
		}
	}
	for _, claim := range v.Claims {
		selected := claim.Annotations[failure.SelectedNode]
		add("claim", claim.Status.Phase, claim.DeletionTimestamp != nil, selected != "" && v.Nodes[selected] == nil)
	}
	for _, volume := range v.Volumes {
		add("volume", volume.Status.Phase, volume.DeletionTimestamp != nil)
	}
	for _, a := range v.Attachments {
		add("attachment", a.Status.Attached, a.DeletionTimestamp != nil, v.Machines[a.Spec.NodeName],
			a.Status.AttachError != nil, a.Status.DetachError != nil)
	}
	for _, node := range v.Nodes {
		add("node", history.Readiness(node), len(node.Spec.Taints), len(node.Status.VolumesAttached),
			len(node.Status.VolumesInUse))
	}
	slices.Sort(parts)
	return fmt.Sprint(parts)
}
