package upgrade

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/internal/regression/compare"
	"github.com/kubewedge/wedge/scenarios"
)

// A Decision is the last word on an upgrade.
type Decision string

// The decisions.
const (
	Go       Decision = "go"
	NoGo     Decision = "no-go"
	NoAnswer Decision = "no answer"
)

// FileName is an answer's name in an output folder.
const FileName = "upgrade.json"

// An Answer is what `wedge upgrade -o json` prints. Each line in its lists starts with a scenario's name.
type Answer struct {
	From string `json:"from"`
	To   string `json:"to"`
	// FromWith and ToWith are the components that only that side has.
	FromWith []string `json:"fromWith,omitempty"`
	ToWith   []string `json:"toWith,omitempty"`
	// Workload names the user's app, if one had the ledger's place.
	Workload string   `json:"workload,omitempty"`
	Decision Decision `json:"decision"`
	// Reasons are the grounds for a no-go.
	Reasons []string `json:"reasons"`
	// Unsettled are the questions that stand in the way of a go.
	Unsettled []string `json:"unsettled"`
	// Differences are worth knowing, but no worse.
	Differences []string         `json:"differences"`
	Skipped     []string         `json:"skipped"`
	Changes     []compare.Change `json:"changes"`
	InPlace     []InPlace        `json:"inPlace"`
	// Unchecked are the scenarios in which the app ran, and wedge could not tell whether it kept its writes.
	Unchecked []string `json:"unchecked"`
	// Findings are the reasons and the unsettled questions, with their trials.
	Findings []results.Finding `json:"-"`

	answered int
}

// InPlace is how the workloads fared in one upgrade of a running cluster.
type InPlace struct {
	Scenario string            `json:"scenario"`
	Outcome  scenarios.Outcome `json:"outcome"`
	Summary  string            `json:"summary"`
	// DowntimeSeconds is the median.
	DowntimeSeconds *float64 `json:"downtimeSeconds,omitempty"`
}

// Before names the old side.
func (a *Answer) Before() string { return sideName(a.From, a.FromWith) }

// After names the new side.
func (a *Answer) After() string { return sideName(a.To, a.ToWith) }

func sideName(kubernetes string, with []string) string {
	if len(with) == 0 {
		return kubernetes
	}
	return kubernetes + " with " + strings.Join(with, " and ")
}

// ExitCode is the answer for a script.
func (a *Answer) ExitCode() exit.Code {
	return map[Decision]exit.Code{Go: exit.OK, NoGo: exit.Failed, NoAnswer: exit.NoAnswer}[a.Decision]
}

// Qualify turns a go into no answer if any of the run's trials had a harness error.
func (a *Answer) Qualify(all results.Trials) {
	for _, t := range all {
		if line := t.Title() + ": " + t.HarnessError; t.HarnessError != "" && !slices.Contains(a.Unsettled, line) {
			a.Unsettled = append(a.Unsettled, line)
		}
	}
	a.decide()
}

// addReason adds a reason for a no-go.
func (a *Answer) addReason(kind, line string, trials results.Trials) {
	a.Reasons = append(a.Reasons, line)
	a.Findings = append(a.Findings, results.Finding{Name: trials[0].Title(), Code: exit.Failed,
		Kind: kind, Message: line, Trials: trials})
}

// addQuestion adds a question that stands in the way of a go.
func (a *Answer) addQuestion(line string, trials results.Trials) {
	a.Unsettled = append(a.Unsettled, line)
	a.Findings = append(a.Findings, results.Finding{Name: trials[0].Title(), Code: exit.NoAnswer,
		Kind: "unsettled", Message: line, Trials: trials})
}

func (a *Answer) addChange(c compare.Change) {
	a.Changes = append(a.Changes, c)
	before, after := c.Before.Trials, c.After.Trials
	line := fmt.Sprintf("%s: %s on %s, %s on %s", c.Name(), before, a.Before(), after, a.After())
	if len(before.Conclusive()) > 0 && len(after.Conclusive()) > 0 {
		a.answered++
	}
	switch {
	case c.Status == compare.Regression || c.Status == compare.Failed:
		a.addReason(string(c.Status), line+": "+c.Reason+said(after), c.Finding().Trials)
	case after.Worst() == scenarios.Skipped:
		a.Skipped = append(a.Skipped, fmt.Sprintf("%s: not run on %s: %s", c.Name(), a.After(), after[0].Reason))
	case c.Status.ExitCode() == exit.NoAnswer:
		a.addQuestion(line+": "+c.Reason, after)
	case before.Worst() == scenarios.Skipped:
		a.Skipped = append(a.Skipped,
			fmt.Sprintf("%s: %s on %s, but not run on %s: %s", c.Name(), after, a.After(), a.Before(), before[0].Reason))
	case before.Worst() == scenarios.Inconclusive:
		a.addQuestion(line+": "+before[0].Reason, before)
	case c.Status == compare.Accepted:
		a.Differences = append(a.Differences, line+": "+c.Reason)
	case c.Status != compare.Unchanged:
		a.Differences = append(a.Differences, line)
	case after.Verdict() == results.Fail:
		failed := after.Where((*results.Trial).Failed)[0]
		a.Differences = append(a.Differences, line+": no worse, but not as expected: "+failed.Reason)
	}
	a.noteWrites(c.Name(), slices.Concat(before, after))
	for _, note := range c.Notes {
		a.Skipped = append(a.Skipped, c.Name()+": "+note)
	}
}

// addInPlace needs no second trial: the cluster was healthy until it was upgraded.
func (a *Answer) addInPlace(trials results.Trials, excuse func(*results.Trial) string) {
	name, worst := trials[0].Subject().Name(), trials.Worst()
	a.InPlace = append(a.InPlace, InPlace{trials[0].Scenario, worst, trials.String(), trials.Downtime()})
	a.noteWrites(name, trials)
	line := name + ": " + trials.String()
	if rules := trials.BrokenRules(); len(rules) > 0 {
		line += ", breaking " + strings.Join(rules, ", ")
	}
	if worst.Conclusive() {
		a.answered++
	}
	unexcused := func(t *results.Trial) bool {
		return t.Outcome.WorseThan(scenarios.Recovered) && (excuse == nil || excuse(t) == "")
	}
	switch {
	case slices.ContainsFunc(trials, unexcused):
		a.addReason(string(worst), line+said(trials), trials.Where(unexcused))
	case worst.WorseThan(scenarios.Recovered):
		a.Differences = append(a.Differences, line+"; accepted: "+trials.Distinct(excuse)[0])
	case worst == scenarios.Recovered:
		a.Differences = append(a.Differences, line+said(trials))
	case worst == scenarios.Inconclusive:
		a.addQuestion(line+": "+trials.Ending(worst)[0].Reason, trials.Ending(worst))
	case worst == scenarios.Skipped:
		a.Skipped = append(a.Skipped, name+": "+trials[0].Reason)
	}
}

// noteWrites keeps a go from being taken to say that an app's data is safe where nobody looked.
func (a *Answer) noteWrites(name string, trials results.Trials) {
	a.Workload = cmp.Or(a.Workload, trials[0].Workload)
	reasons := trials.Conclusive().Distinct(func(t *results.Trial) string {
		if t.Workload == "" || t.Rules[results.DurableWrites] != results.NotChecked {
			return ""
		}
		return cmp.Or(t.Unchecked[results.DurableWrites], "they had nothing to observe")
	})
	if len(reasons) > 0 {
		a.Unchecked = append(a.Unchecked, name+": the rules about writes were not checked: "+strings.Join(reasons, "; "))
	}
}

func said(trials results.Trials) string {
	text := trials.Said()
	return lo.Ternary(text == "", "", "; Kubernetes said: "+text)
}

func (a *Answer) decide() {
	if a.answered == 0 && len(a.Reasons)+len(a.Unsettled) == 0 {
		a.Unsettled = append(a.Unsettled, "no scenario ran on both sides")
	}
	switch {
	case len(a.Reasons) > 0:
		a.Decision = NoGo
	case len(a.Unsettled) > 0:
		a.Decision = NoAnswer
	default:
		a.Decision = Go
	}
}
