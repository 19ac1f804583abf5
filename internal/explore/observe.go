package explore

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/model/failure"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/scenarios"
)

// observe reads a trial's history.
func (s Subject) observe(t Trial, result results.Trial, records iter.Seq2[history.Record, error]) (observation, error) {
	o, v := observation{trial: t, result: result, states: map[string]bool{}}, history.NewView()
	var calls *stageCalls
	var began []int
	var stuck *failed
	var due time.Duration
	harmed := result.Outcome == scenarios.Harmed
	stageAt := func(seq int) Stage {
		n := lo.CountBy(began, func(start int) bool { return start <= seq })
		return t.Stages[lo.Ternary(len(began) == 0, len(t.Stages), max(n, 1))-1]
	}
	for r, err := range records {
		if err != nil {
			return o, err
		}
		switch step := lo.FromPtr(r.Step); {
		case stuck != nil:
		case r.Phase == history.Observing:
			due = r.At + deadline
		case r.Phase == history.CleaningUp:
			// A leak that is found afterwards makes the outcome harmed.
			if result.Outcome == scenarios.Stuck || harmed && due > 0 && r.At >= due && v.WhyUnsettled() != "" {
				stuck = neverSettled(v, stageAt(r.Seq))
			}
		case o.stopped.Name != "" || step.Status != history.Failed && step.Status != history.Refused:
			// The steps around one that fails, which may be waits, fail with it.
		case step.Name == "wait" && len(began) > 0 && (result.Cause == history.Fault || harmed):
			// A stage that does not settle ends a trial with no outcome, unless something else has ended it first.
			stuck = neverSettled(v, stageAt(r.Seq))
		default:
			o.stopped = step
		}
		switch v.Apply(r); {
		case r.Step != nil && r.Step.Name == "trace" && r.Step.Status == history.Started && len(began) < len(t.Stages):
			calls, began = newStageCalls(t.Stages[len(began)], v), append(began, r.Seq)
		case r.Step != nil && r.Step.Name == "trace" && r.Step.Status == history.Landed && calls != nil:
			o.moments = append(o.moments, lo.Filter(calls.moments(), s.reaches)...)
			o.settled, calls = append(o.settled, calls.stage), nil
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
