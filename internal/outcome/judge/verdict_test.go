package judge

import (
	"testing"
	"time"

	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/scenarios"
)

func TestVerdicts(t *testing.T) {
	s := &scenarios.Scenario{Expect: []scenarios.Expectation{
		{Kubernetes: "1.22", Outcome: scenarios.Stuck, Evidence: "Multi-Attach"},
		{Kubernetes: "1.34", Outcome: scenarios.Recovered, After: 6 * time.Minute, Within: 8 * time.Minute},
		{Kubernetes: "1.24", Outcome: scenarios.Harmed, Rule: "safe-detach", Also: "durable-writes"},
		{With: "remedy", Outcome: scenarios.Recovered, Within: 3 * time.Minute},
		{With: "named", Outcome: scenarios.Recovered},
	}}
	s.Requires.With = []string{"required", "named"}
	stuck := Judgement{Outcome: scenarios.Stuck, BySymptom: true, Evidence: []string{"Multi-Attach error"}}
	recovered := func(minutes time.Duration) Judgement {
		return Judgement{Outcome: scenarios.Recovered, Symptom: true, BySymptom: true, Recovery: minutes * time.Minute}
	}
	harmed := func(rules ...string) Judgement {
		found := Judgement{Outcome: scenarios.Harmed, Reason: "harm", Rules: map[string]results.RuleStatus{}}
		for _, rule := range rules {
			found.Violations = append(found.Violations, results.Violation{Rule: rule, Message: "harm"})
			found.Rules[rule] = results.Broken
		}
		return found
	}
	unaffected := Judgement{Outcome: scenarios.Unaffected}
	stranger, remedy := Component{Name: "stranger"}, Component{Name: "remedy"}
	modest := Component{Name: "remedy", Promise: &scenarios.Expectation{Outcome: scenarios.Stuck}}
	sweeping := Component{Name: "remedy", Promise: &scenarios.Expectation{Outcome: scenarios.Recovered}, ForFamily: true}
	bold := Component{Name: "bold", Promise: &scenarios.Expectation{Outcome: scenarios.Unaffected}}

	for name, c := range map[string]struct {
		minor int
		with  []Component
		found Judgement
		want  results.Verdict
	}{
		"a known failure reproduces":        {22, nil, stuck, results.Pass},
		"stuck for another reason":          {22, nil, Judgement{Outcome: scenarios.Stuck, Evidence: stuck.Evidence}, results.Fail},
		"stuck without the evidence":        {22, nil, Judgement{Outcome: scenarios.Stuck, BySymptom: true}, results.Fail},
		"stock must not be better":          {22, nil, unaffected, results.Fail},
		"in the window":                     {34, nil, recovered(7), results.Pass},
		"too soon":                          {34, nil, recovered(5), results.Fail},
		"too late":                          {34, nil, recovered(9), results.Fail},
		"no expectation for the version":    {30, nil, stuck, results.None},
		"harm needs no expectation":         {30, nil, Judgement{Outcome: scenarios.Harmed, Reason: "harm"}, results.Fail},
		"known harm reproduces":             {24, nil, harmed("safe-detach"), results.Pass},
		"with the harm that may follow":     {24, nil, harmed("safe-detach", "durable-writes"), results.Pass},
		"only the harm that may follow":     {24, nil, harmed("durable-writes"), results.Fail},
		"known harm hides no other":         {24, nil, harmed("safe-detach", "private-data"), results.Fail},
		"known harm is missing":             {24, nil, stuck, results.Fail},
		"harm on another version":           {34, nil, harmed("safe-detach"), results.Fail},
		"a component need not mend harm":    {24, []Component{stranger}, harmed("safe-detach"), results.Pass},
		"a component may not add harm":      {24, []Component{stranger}, harmed("private-data"), results.Fail},
		"a remedy must mend it":             {24, []Component{remedy}, harmed("safe-detach"), results.Fail},
		"no answer":                         {34, nil, Judgement{Outcome: scenarios.Inconclusive}, results.None},
		"a component may be sooner":         {34, []Component{stranger}, recovered(1), results.Pass},
		"a component may be better":         {22, []Component{stranger}, unaffected, results.Pass},
		"but not one that it requires":      {22, []Component{{Name: "required"}}, unaffected, results.Fail},
		"unless it names that one too":      {22, []Component{{Name: "named"}}, unaffected, results.Pass},
		"a component may not be worse":      {34, []Component{stranger}, stuck, results.Fail},
		"the scenario names the component":  {34, []Component{remedy}, recovered(7), results.Fail},
		"its own promise outranks that":     {34, []Component{modest}, stuck, results.Pass},
		"one for the family does not":       {34, []Component{sweeping}, recovered(7), results.Fail},
		"every component's promise is kept": {34, []Component{modest, bold}, recovered(1), results.Fail},
	} {
		t.Run(name, func(t *testing.T) {
			trial := results.Trial{Expected: Expect(s, kubeversion.Version{Major: 1, Minor: c.minor}, c.with)}
			c.found.Fill(&trial)
			if trial.Verdict != c.want || trial.Verdict == results.Fail && trial.Reason == "" {
				t.Errorf("got %s (%s), want %s", trial.Verdict, trial.Reason, c.want)
			}
		})
	}
}
