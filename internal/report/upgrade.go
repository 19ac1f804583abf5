package report

import (
	"fmt"
	"io"
	"slices"

	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/internal/regression/bisect"
	"github.com/kubewedge/wedge/internal/regression/upgrade"
)

// Upgrade prints the two sides next to each other, then the decision with its reasons.
func Upgrade(w io.Writer, r *results.Results, a *upgrade.Answer) error {
	return writeAnswer(w, r, sideBySide(r, a), upgradeNotes(a), decision(a))
}

func sideBySide(r *results.Results, a *upgrade.Answer) [][]string {
	apps := slices.ContainsFunc(r.Counted(), hasApp)
	table := [][]string{{"Scenario", "From " + a.Before(), "To " + a.After(), "Change", when(apps, "Downtime")}}
	for _, c := range a.Changes {
		down := when(apps, downtime(c.Before.Trials)+", then "+downtime(c.After.Trials))
		table = append(table, []string{c.Name(), c.Before.Summary, c.After.Summary, string(c.Status), down})
	}
	for _, run := range a.InPlace {
		trials := r.Counted().Where(func(t *results.Trial) bool { return t.Scenario == run.Scenario })
		table = append(table, []string{run.Scenario, "-", run.Summary, "-", when(apps, downtime(trials))})
	}
	return table
}

func upgradeNotes(a *upgrade.Answer) []section {
	return []section{
		list("Reasons not to go", a.Reasons),
		list("Unsettled", a.Unsettled),
		list("Different, but no reason to wait", a.Differences),
		list("Not checked", a.Skipped),
	}
}

func decision(a *upgrade.Answer) string {
	return fmt.Sprintf("Upgrade from %s to %s: %s", a.Before(), a.After(), a.Decision)
}

// Bisection prints each step, then where the change lies.
func Bisection(w io.Writer, r *results.Results, found *bisect.Result) error {
	table := [][]string{{"TRIED", "OUTCOME", ""}}
	for _, step := range found.Steps {
		table = append(table, []string{step.Candidate, step.Summary, step.Reason})
	}
	return writeAnswer(w, r, table, nil, location(found))
}

func writeAnswer(w io.Writer, r *results.Results, table [][]string, notes []section, answer string) error {
	all := slices.Concat([]section{{Table: table}}, notes, warnings(r.Counted()), []section{{Text: answer + "."}})
	return writeLines(w, terminal(all...))
}

func location(r *bisect.Result) string {
	change := fmt.Sprintf("%s changes between %s (%s) and %s (%s)",
		r.Scenario, r.Before, r.BeforeOutcome, r.After, r.AfterOutcome)
	if r.Reason == "" {
		return change
	}
	return "No exact answer: " + r.Reason + when(r.Before != "", ". "+change)
}
