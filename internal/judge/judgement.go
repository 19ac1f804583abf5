package judge

import (
	"cmp"
	"math"
	"time"

	"github.com/kubewedge/wedge/internal/history"
	"github.com/kubewedge/wedge/internal/results"
	"github.com/kubewedge/wedge/scenarios"
)

// A Judgement is what a history shows.
type Judgement struct {
	Outcome scenarios.Outcome
	// Cause is set on inconclusive and skipped outcomes.
	Cause history.Cause
	// Reason says why there is no answer, what was wrong at the deadline, or which rule broke.
	Reason string
	// BySymptom reports whether the scenario's own symptom outlasted its grace, and showed at the end.
	BySymptom bool
	// Recovery counts from the step that brought the trouble, and Observed from the first.
	Recovery, Observed time.Duration
	Violations         []results.Violation
	Rules              map[string]results.RuleStatus
	Evidence           []string
	ReadBack           int
}

// Judgement sums up the records so far.
func (j *Judge) Judgement() Judgement {
	found := Judgement{BySymptom: j.outlasted && j.sick.on, Violations: j.violations(), Rules: j.ruleStatuses(), Evidence: j.evidence, ReadBack: j.readBack()}
	if j.refusal != "" {
		found.Evidence = distinct(append([]string{j.refusal}, found.Evidence...))
	}
	start, broke := j.began[history.Breaking]
	end, ended := j.began[history.CleaningUp]
	if broke && ended {
		found.Observed = end - start
	}

	switch doubt := j.doubt(); {
	// Harm is harm, whatever went wrong afterwards, unless a starved machine may have caused it.
	case len(found.Violations) > 0 && (doubt == nil || doubt.Cause != history.Starved):
		found.Outcome, found.Reason = scenarios.Harmed, found.Violations[0].Message
	case doubt != nil:
		found.Outcome, found.Cause, found.Reason, found.Violations = scenarios.Inconclusive, doubt.Cause, doubt.Reason, nil
		if doubt.Cause == history.Unsupported {
			found.Outcome = scenarios.Skipped
		}
	case !j.settled(end):
		found.Outcome, found.Reason = scenarios.Stuck, cmp.Or(j.unhealthyWhy, "health came only after the deadline")
	case j.outlasted:
		found.Outcome, found.Recovery = scenarios.Recovered, max(0, j.healthy.since-j.faultAt)
	default:
		found.Outcome = scenarios.Unaffected
	}
	return found
}

// doubt says why the history proves no outcome, or returns nil.
func (j *Judge) doubt() *history.Abort {
	_, observed := j.began[history.Observing]
	end, ended := j.began[history.CleaningUp]
	switch {
	case j.abort != nil:
		return j.abort
	case j.preconditionWhy != "":
		return &history.Abort{Cause: history.Precondition, Reason: "the precondition never held: " + j.preconditionWhy}
	case j.stepsPending > 0 || j.stepsEnded < len(j.scenario.Steps) && j.refusal == "":
		return &history.Abort{Cause: history.Fault, Reason: "not every step landed"}
	case !observed || !ended || !j.settled(end) && !j.overdue(end):
		return &history.Abort{Cause: history.Infrastructure, Reason: "the history ends before the outcome was final"}
	}
	return nil
}

// Fill writes the judgement into a trial's result, with the verdict by its Expected.
func (found Judgement) Fill(t *results.Trial) {
	t.Outcome, t.Cause, t.Reason = found.Outcome, found.Cause, found.Reason
	t.RecoverySeconds, t.ClusterSeconds = Seconds(found.Recovery), Seconds(found.Observed)
	t.Violations, t.Rules, t.Evidence, t.ReadBack = found.Violations, found.Rules, found.Evidence, found.ReadBack
	var complaint string
	if t.Verdict, complaint = found.verdict(t.Expected); complaint != "" {
		t.Reason = complaint
	}
}

// Seconds rounds a duration to the tenth of a second that results report.
func Seconds(d time.Duration) float64 { return math.Round(d.Seconds()*10) / 10 }
