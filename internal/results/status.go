package results

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubewedge/wedge/internal/exit"
	"github.com/kubewedge/wedge/scenarios"
)

// Title names what was tried. Repeats share it.
func (t Trial) Title() string {
	title := fmt.Sprintf("%s on %s", t.Scenario, t.Kubernetes)
	if len(t.With) > 0 {
		title += " with " + strings.Join(t.With, ", ")
	}
	if t.Variant != "" {
		title += " (" + t.Variant + ")"
	}
	if t.NoFault {
		title += " (no fault)"
	}
	return title
}

// ExitCode is the run's answer by its verdicts. Reference trials inform the
// scorecard and decide nothing.
func (r *Results) ExitCode() exit.Code {
	answered := map[string]bool{}
	for _, trial := range r.Trials {
		switch {
		case trial.Reference || trial.Outcome == scenarios.Skipped:
		case trial.Verdict == Fail && !trial.Superseded:
			return exit.Failed
		default:
			answered[trial.Title()] = answered[trial.Title()] || trial.Outcome.Conclusive()
		}
	}
	for _, conclusive := range answered {
		if !conclusive {
			return exit.NoAnswer
		}
	}
	if len(answered) == 0 || r.Unfinished {
		return exit.NoAnswer
	}
	return r.Qualify(exit.OK)
}

// Qualify turns a success into no answer if a trial had a mishap.
func (r *Results) Qualify(code exit.Code) exit.Code {
	if code == exit.OK && slices.ContainsFunc(r.Trials, func(t Trial) bool { return t.Mishap != "" }) {
		return exit.NoAnswer
	}
	return code
}

// Sort puts the trials in an order that does not depend on which ended first.
func (r *Results) Sort() {
	slices.SortStableFunc(r.Trials, func(a, b Trial) int {
		return cmp.Or(a.Subject().Compare(b.Subject()), slices.Compare(a.With, b.With), cmp.Compare(a.Seed, b.Seed))
	})
}
