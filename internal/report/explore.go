package report

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/internal/explore"
	"github.com/kubewedge/wedge/internal/outcome/results"
)

// Exploration prints what a search has covered and found.
func Exploration(w io.Writer, r *results.Results, found *explore.Result) error {
	all := append(explorationSections(r, found), section{Text: explorationSummary(found) + "."})
	return writeLines(w, terminal(all...))
}

// Progress says how a search stands that is under way.
func Progress(found *explore.Result) string {
	landed, fitting := found.Covered("")
	return fmt.Sprintf("%s, %d of stock behaviour, %d of %d faults covered",
		count(len(found.Findings), "finding"), len(found.Stock), landed, fitting)
}

func explorationSummary(found *explore.Result) string {
	trials := " in " + count(found.Trials, "trial")
	switch {
	case len(found.Findings) > 0:
		return count(len(found.Findings), "finding") + trials
	case found.NoAnswer() != "":
		return "No answer: " + found.NoAnswer()
	}
	return "No finding" + trials
}

func explorationAnswer(r *results.Results, found *explore.Result) results.Answer {
	a := results.Answer{
		Code: found.ExitCode(), Summary: explorationSummary(found),
		Excuse: "only what has been confirmed, and what stock Kubernetes does not do, is a finding",
	}
	for _, f := range found.Findings {
		a.Findings = append(a.Findings, results.Finding{
			Name: f.Scenario, Code: exit.Failed, Kind: string(f.Outcome), Message: f.Summary,
			Trials: trialsOf(r, f).Where((*results.Trial).Counts),
		})
	}
	for _, f := range lo.Ternary(found.OnlyStock, nil, found.Unconfirmed) {
		a.Findings = append(a.Findings, results.Finding{
			Name: f.Scenario, Code: exit.NoAnswer, Kind: "unconfirmed", Message: f.Summary + " But " + f.Doubt + ".",
		})
	}
	return a
}

// trialsOf are those that ran a finding's own file, with its faults.
func trialsOf(r *results.Results, f *explore.Finding) results.Trials {
	return r.All().Where(func(t *results.Trial) bool { return t.Scenario == f.Scenario && !t.NoFault })
}

// A findingList is one of a search's lists, as a page shows it.
type findingList struct {
	Heading  string
	Findings []findingView
}

type findingView struct {
	*explore.Finding
	// Shown are trials whose timeline shows it.
	Shown results.Trials
	Facts string
}

func findingLists(r *results.Results, found *explore.Result) []findingList {
	views := func(all []*explore.Finding, stock bool) []findingView {
		return lo.Map(all, func(f *explore.Finding, _ int) findingView {
			shown := trialsOf(r, f).Where(func(t *results.Trial) bool {
				return t.Reference == (stock && !found.OnlyStock)
			})
			facts := fmt.Sprintf("%s. First seen in trial %d, and in %s of the plan in all.",
				count(f.Steps, "step"), f.FoundAt, count(f.Trials, "trial")) +
				when(f.Like != "", " The catalogue has it as "+f.Like+".") + when(f.Doubt != "", " But "+f.Doubt+".")
			return findingView{f, shown, facts}
		})
	}
	return []findingList{
		{"Findings", views(found.Findings, false)},
		{"Stock behaviour, which is no finding", views(found.Stock, true)},
		{"Seen, but not confirmed", views(found.Unconfirmed, false)},
	}
}

func explorationSections(r *results.Results, found *explore.Result) []section {
	table := [][]string{{"Fault", "Landed", "Would fit"}}
	for _, kind := range kindsIn(found) {
		landed, fitting := found.Covered(kind)
		table = append(table, []string{string(kind), fmt.Sprint(landed), fmt.Sprint(fitting)})
	}
	all := []section{{Heading: "Moments covered", Table: table, Text: coverageTotals(found)}}
	for _, l := range findingLists(r, found) {
		items := lo.FlatMap(l.Findings, func(f findingView, _ int) []string {
			return []string{f.File, "- " + f.Summary, "- Seen: " + f.Reason + ".", "- " + f.Facts}
		})
		all = append(all, list(l.Heading, items))
	}
	harnessError := func(t *results.Trial) string { return t.HarnessError }
	return append(all, list("Missing", r.Missing), list("Mishaps", explain(r.All(), harnessError)))
}

func coverageTotals(found *explore.Result) string {
	text := fmt.Sprintf("Faults landed at %d of %s. Of %s with faults, %d gave an answer.",
		lo.CountBy(found.Coverage, explore.Row.Reached), count(len(found.Coverage), "moment"),
		count(found.Planned, "trial"), found.Answered)
	for _, rule := range slices.Sorted(maps.Keys(found.Unchecked)) {
		text += fmt.Sprintf(" No trial checked the rule %s: %s.", rule, found.Unchecked[rule])
	}
	return text
}

func kindsIn(found *explore.Result) []explore.Kind {
	return slices.DeleteFunc(slices.Clone(explore.Kinds), func(kind explore.Kind) bool {
		_, fitting := found.Covered(kind)
		return fitting == 0
	})
}

// An explorationView is what the page has more for a search.
type explorationView struct {
	Lists    []findingList
	Kinds    []explore.Kind
	Coverage []explore.Row
}
