package report

import (
	"cmp"
	"slices"

	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/internal/explore"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/internal/regression/bisect"
	"github.com/kubewedge/wedge/internal/regression/compare"
	"github.com/kubewedge/wedge/internal/regression/upgrade"
)

// Extras are what a report can show besides a run's own results. The first
// four each answer a question in place of the verdicts, and at most one is set.
type Extras struct {
	Comparison  *compare.Comparison
	Upgrade     *upgrade.Answer
	Bisection   *bisect.Result
	Exploration *explore.Result
	// Earlier nights, the oldest first, give the trend.
	Earlier []*results.Results
	// Abandoned is set if the command broke off before it could answer, whatever it was asked.
	Abandoned bool
}

// Qualify withdraws good news if the run as a whole did not go well.
func (e Extras) Qualify(r *results.Results) {
	switch {
	case e.Upgrade != nil:
		e.Upgrade.Qualify(r.All())
	case e.Bisection != nil:
		e.Bisection.Reason = cmp.Or(e.Bisection.Reason, r.Incomplete())
	case e.Exploration != nil:
		e.Exploration.Incomplete = cmp.Or(e.Exploration.Incomplete, r.Incomplete())
	case e.Comparison != nil:
		e.Comparison.Incomplete = cmp.Or(e.Comparison.Incomplete, r.Incomplete())
	}
}

// Answer is the last word on whatever was asked.
func (e Extras) Answer(r *results.Results) results.Answer {
	switch {
	case e.Abandoned:
		return abandonedAnswer(r)
	case e.Upgrade != nil:
		return results.Answer{
			Code: e.Upgrade.ExitCode(), Summary: decision(e.Upgrade), Findings: e.Upgrade.Findings,
			Caveats: e.Upgrade.Skipped, Excuse: "only what the upgrade makes worse counts",
		}
	case e.Bisection != nil:
		return results.Answer{Code: e.Bisection.ExitCode(), Summary: location(e.Bisection),
			Excuse: "a bisection only looks for the change"}
	case e.Exploration != nil:
		return explorationAnswer(r, e.Exploration)
	case e.Comparison != nil:
		return comparisonAnswer(e.Comparison)
	}
	return r.Answer()
}

// abandonedAnswer leaves failed verdicts unsettled: a baseline or the other side of an upgrade might have excused them.
func abandonedAnswer(r *results.Results) results.Answer {
	a := r.Answer()
	a.Code, a.Summary = exit.NoAnswer, "No answer: the command broke off before it had one"
	for i := range a.Findings {
		a.Findings[i].Code = exit.NoAnswer
	}
	return a
}

func comparisonAnswer(c *compare.Comparison) results.Answer {
	a := results.Answer{Code: c.ExitCode(), Summary: finding(c), Excuse: "only what is worse than the baseline counts"}
	for _, change := range c.Changes {
		if change.Status.ExitCode() != exit.OK {
			a.Findings = append(a.Findings, change.Finding())
		}
	}
	for _, note := range caveats(c) {
		a.Caveats = append(a.Caveats, note.Items...)
	}
	return a
}

// A standing is how a trial bears on the answer. It is its verdict, unless the question was another.
type standing string

const (
	regressed     standing = "in a regression"
	failing       standing = "failed"
	unsettled     standing = "unsettled"
	excused       standing = "excused"
	tolerated     standing = "accepted"
	passing       standing = "passed"
	noExpectation standing = "had no expectation"
)

// standings are in the order in which the totals list them.
var standings = []standing{
	passing, failing, regressed, unsettled, excused, tolerated, noExpectation, "inconclusive", "skipped",
}

// assessed is results together with their answer.
type assessed struct {
	*results.Results
	answer results.Answer
	blame  func(*results.Trial) *results.Finding
}

func assess(r *results.Results, extras Extras) assessed {
	answer := extras.Answer(r)
	return assessed{r, answer, answer.Blame()}
}

func (s assessed) standing(t *results.Trial) standing {
	switch finding := s.blame(t); {
	case finding != nil && finding.Kind == string(compare.Regression):
		return regressed
	case finding != nil && finding.Code == exit.Failed:
		return failing
	case !t.Outcome.Conclusive():
		return standing(t.Outcome)
	case finding != nil:
		return unsettled
	case t.Failed():
		return excused
	case t.Accepted != "":
		return tolerated
	case t.Verdict == results.Pass:
		return passing
	}
	return noExpectation
}

// fails reports whether the trial is a ground for exit code 1.
func (s assessed) fails(t *results.Trial) bool {
	finding := s.blame(t)
	return finding != nil && finding.Code == exit.Failed
}

// mark is the word for repeats that did not simply pass, or "".
func (s assessed) mark(group results.Trials) string {
	if slices.ContainsFunc(group, s.fails) {
		return "FAIL"
	}
	for _, word := range []standing{unsettled, excused, tolerated} {
		if slices.ContainsFunc(group, func(t *results.Trial) bool { return s.standing(t) == word }) {
			return string(word)
		}
	}
	return ""
}
