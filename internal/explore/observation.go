package explore

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/scenarios"
)

// An observation is what the search takes from one trial.
type observation struct {
	trial  Trial
	result results.Trial
	// moments are those of the stages that settled, in order. Only a traced trial has them.
	moments []Moment
	// settled lists those stages.
	settled []Stage
	// states are the distinct states that the cluster went through, in outline.
	states map[string]bool
	// failures has one for each rule that was broken, and then one if the cluster never settled.
	failures []failed
	// stopped is the step that failed or was refused, if one was. Those after it never ran.
	stopped history.Step
}

// failed is a symptom, with the stage in which it showed and the words for it.
type failed struct {
	Symptom
	stage  Stage
	reason string
}

// whole reports whether every step landed and the rest was seen, so that what did not show did not happen.
func (o observation) whole() bool {
	// A search for leaks that breaks down leaves only a warning.
	unsearched := o.result.Rules["no-leaked-disks"] == results.NotChecked && len(o.result.Warnings) > 0
	return (o.result.Outcome.Conclusive() || len(o.failures) > 0) && o.stopped.Name == "" && !unsearched
}

func (o observation) passed() bool { return o.whole() && len(o.failures) == 0 }

// missed reports whether a call that a fault was aimed at was never made.
func (o observation) missed() bool {
	return o.result.Cause == history.Fault && o.stopped.Name == "when"
}

// lost reports whether the trial gave no answer, though nothing says that its faults do not apply.
func (o observation) lost() bool {
	switch {
	case o.whole() || len(o.failures) > 0:
		return false
	case o.result.Cause == history.Fault:
		// A second fault may keep the first from being lifted. With one, the cluster has not come back from it.
		return o.stopped.Name == "undo" && len(o.trial.Faults) == 1
	}
	return o.result.Outcome != scenarios.Skipped && o.stopped.Status != history.Refused
}

// why says what keeps the trial from being whole.
func (o observation) why() string {
	if o.result.Outcome.Conclusive() && o.stopped.Name != "" {
		return fmt.Sprintf("%s did not land: %s", o.stopped.Name, o.stopped.Detail)
	}
	warnings := strings.Join(o.result.Warnings, "; ")
	return lo.Ternary(o.result.Outcome.Conclusive(), warnings, cmp.Or(o.result.Reason, warnings))
}

// shows finds a failure like this one. The failure mode may come and go with the timing.
func (o observation) shows(want Symptom) (failed, bool) {
	return lo.Find(o.failures, func(f failed) bool { return f.Rule == want.Rule && f.Left == want.Left })
}
