package results

import (
	"fmt"
	"strings"

	"github.com/kubewedge/wedge/scenarios"
)

// Title names what was tried. Repeats share it.
func (t Trial) Title() string {
	title := t.Subject().withWorkload() + " on " + t.Kubernetes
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

// WithoutSymptom reports whether the trial had trouble in which the scenario's symptom did not show.
func (t *Trial) WithoutSymptom() bool {
	return t.Symptom != nil && !*t.Symptom && (t.Outcome == scenarios.Recovered || t.Outcome == scenarios.Stuck)
}

// MayHideOutage reports whether the trial was called unaffected by a wedge that looked at the symptom alone.
func (t *Trial) MayHideOutage() bool { return t.Outcome == scenarios.Unaffected && t.Symptom == nil }

// Counts reports whether the trial is part of the run's answer.
func (t *Trial) Counts() bool { return !t.Reference && !t.Superseded }

// Failed reports whether the verdict is fail.
func (t *Trial) Failed() bool { return t.Verdict == Fail }

// Answers reports whether the trial is conclusive, and has a verdict if anything was expected of it.
func (t *Trial) Answers() bool {
	return t.Outcome.Conclusive() && (t.Expected == nil || t.Verdict != None)
}

// BrokenRules names the rules of the trial's violations, sorted, once each.
func (t *Trial) BrokenRules() []string { return Trials{t}.BrokenRules() }

// Fast reports whether the trial's clock was sped up.
func (t *Trial) Fast() bool { return t.Clock > 1 }

// Environment is the provider and the kind of clock. Trials of two environments are not repeats of each other.
func (t *Trial) Environment() string {
	if t.Fast() {
		return t.Provider
	}
	return t.Provider + " in real time"
}

// fullRate is the lowest that has been the default.
const fullRate = 40

// Pace is the provider and the clock's rate. Times at two paces cannot be compared.
func (t *Trial) Pace() string {
	if t.Clock >= fullRate {
		return fmt.Sprintf("%s at clock %d or more", t.Provider, fullRate)
	}
	return fmt.Sprintf("%s at clock %d", t.Provider, t.Clock)
}
