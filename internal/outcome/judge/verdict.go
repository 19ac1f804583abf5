package judge

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/scenarios"
)

// A Component is a component under test, with what it promises for the scenario, if anything.
type Component struct {
	Name    string
	Promise *scenarios.Expectation
	// ForFamily is set if the promise names only the scenario's family.
	ForFamily bool
}

// Expect picks the expectation that decides a trial: a component's own promise,
// else the scenario's for that component, else the stock one. It may be nil.
func Expect(s *scenarios.Scenario, version kubeversion.Version, with []Component) *results.Expected {
	var promised, named []scenarios.Expectation
	for _, component := range with {
		if component.Promise != nil {
			promised = append(promised, *component.Promise)
		}
		named = append(named, matching(s, version, component.Name)...)
	}
	// A promise for a whole family was not written with this scenario in mind,
	// so it cannot loosen what the scenario asks by name.
	if !slices.ContainsFunc(with, func(p Component) bool { return p.Promise != nil && !p.ForFamily }) {
		promised = append(promised, named...)
	}
	candidates, found := lo.CoalesceSlice(promised, matching(s, version, ""))
	if !found {
		return nil
	}
	e := slices.MinFunc(candidates, stricter)
	want := &results.Expected{Outcome: e.Outcome, WithinSeconds: e.Within.Seconds(), Rule: e.Rule, Also: e.Also}
	// The scenario was written for the components that it requires. Any other may improve on it, as may one that is named or promises.
	want.AtLeast = len(promised) > 0 ||
		slices.ContainsFunc(with, func(c Component) bool { return !slices.Contains(s.Requires.With, c.Name) })
	if !want.AtLeast {
		want.AfterSeconds, want.Evidence = e.After.Seconds(), e.Evidence
	}
	return want
}

// matching returns the first expectation that applies, as a list of at most one.
func matching(s *scenarios.Scenario, version kubeversion.Version, with string) []scenarios.Expectation {
	for _, e := range s.Expect {
		if e.With == with && version.In(e.Kubernetes) {
			return []scenarios.Expectation{e}
		}
	}
	return nil
}

// Of several components' promises, all must be kept.
func stricter(a, b scenarios.Expectation) int {
	switch {
	case a.Outcome.WorseThan(b.Outcome):
		return 1
	case b.Outcome.WorseThan(a.Outcome), a.Within > 0 && (b.Within == 0 || a.Within < b.Within):
		return -1
	}
	return 1
}

// verdict also returns the complaint, if the expectation was not met.
func (found Judgement) verdict(want *results.Expected) (results.Verdict, string) {
	switch {
	case found.Outcome == scenarios.Harmed && (want == nil || want.Outcome != scenarios.Harmed):
		return results.Fail, found.Reason
	case !found.Outcome.Conclusive() || want == nil:
		return results.None, ""
	}
	for _, violation := range found.Violations {
		if violation.Rule != want.Rule && violation.Rule != want.Also {
			return results.Fail, violation.Message
		}
	}
	lenient := *want
	lenient.WithinSeconds += want.MarginSeconds
	switch complaint := found.shortOf(*want); {
	case complaint == "":
		return results.Pass, ""
	case found.shortOf(lenient) == "":
		return results.None, complaint + ", which this slow machine may explain"
	default:
		return results.Fail, complaint
	}
}

func (found Judgement) shortOf(want results.Expected) string {
	recovery := found.Recovery.Round(time.Second)
	switch {
	case want.AtLeast && want.Outcome.WorseThan(found.Outcome):
		return ""
	case found.Outcome == scenarios.Stuck && want.Outcome != scenarios.Stuck:
		return fmt.Sprintf("expected %s, but it was stuck: %s", want.Outcome, found.Reason)
	case found.Outcome == scenarios.Recovered && !found.Symptom && want.Outcome != scenarios.Recovered:
		return fmt.Sprintf("expected %s, but it was recovered, after %s of trouble without the symptom: %s",
			want.Outcome, recovery, found.Reason)
	case found.Outcome != want.Outcome:
		return fmt.Sprintf("expected %s, but it was %s", want.Outcome, found.Outcome)
	case found.Outcome == scenarios.Harmed && found.Rules[want.Rule] != results.Broken && !want.AtLeast:
		return fmt.Sprintf("harmed, but not by the rule %s: %s", want.Rule, found.Reason)
	case found.Outcome == scenarios.Stuck && !found.BySymptom && !want.AtLeast:
		return "stuck, but not by the scenario's symptom: " + found.Reason
	case found.Outcome == scenarios.Recovered && !found.Symptom && !want.AtLeast:
		return "recovered, but not from the scenario's symptom: " + found.Reason
	case found.Recovery.Seconds() < want.AfterSeconds:
		return fmt.Sprintf("recovered in %s, sooner than the expected %gs", recovery, want.AfterSeconds)
	case want.WithinSeconds > 0 && found.Recovery.Seconds() > want.WithinSeconds:
		return fmt.Sprintf("recovered in %s, later than the expected %gs", recovery, want.WithinSeconds)
	case want.Evidence == "":
		return ""
	}
	pattern, err := regexp.Compile(want.Evidence)
	if err != nil || !slices.ContainsFunc(found.Evidence, pattern.MatchString) {
		return fmt.Sprintf("%s, but no evidence matches %q", found.Outcome, want.Evidence)
	}
	return ""
}
