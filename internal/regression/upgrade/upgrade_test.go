package upgrade

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/scenarios"
)

const (
	fine    = scenarios.Unaffected
	stuck   = scenarios.Stuck
	skipped = scenarios.Skipped
	unknown = scenarios.Inconclusive
)

func v(minor, patch int) kubeversion.Version {
	return kubeversion.Version{Major: 1, Minor: minor, Patch: patch}
}

// answer checks one scenario and one in-place upgrade, and counts the trials.
func answer(t *testing.T, before, after, inPlace scenarios.Outcome) (*Answer, int) {
	s, live := &scenarios.Scenario{Name: "a/b"}, &scenarios.Scenario{Name: "upgrade/drained"}
	outcomes, count := map[Job]scenarios.Outcome{{s, false}: before, {s, true}: after, {live, false}: inPlace}, 0
	check := Check{From: v(22, 4), To: v(23, 6), Scenarios: []*scenarios.Scenario{s}, InPlace: []*scenarios.Scenario{live}, Repeat: 1}
	a, err := check.Run(t.Context(), func(_ context.Context, jobs []Job) (trials results.Trials, _ error) {
		for _, job := range jobs {
			trials = append(trials, &results.Trial{Scenario: job.Scenario.Name, Outcome: outcomes[job], Reason: "why", Evidence: []string{"conflict"}})
		}
		count += len(jobs)
		return trials, nil
	})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return a, count
}

func TestDecisions(t *testing.T) {
	for _, c := range []struct {
		before, after, inPlace scenarios.Outcome
		decision               Decision
		list, line             string
	}{
		{fine, stuck, fine, NoGo, "Reasons", "a/b: unaffected 5/5 on 1.22.4, stuck 5/5 on 1.23.6"},
		{fine, fine, stuck, NoGo, "Reasons", "upgrade/drained: stuck; Kubernetes said: conflict"},
		{stuck, fine, fine, Go, "Differences", "a/b: stuck on 1.22.4, unaffected on 1.23.6"},
		{stuck, stuck, scenarios.Recovered, Go, "Differences", "upgrade/drained: recovered"},
		{skipped, stuck, fine, Go, "Skipped", "a/b: stuck on 1.23.6, but not run on 1.22.4: why"},
		{stuck, skipped, fine, Go, "Skipped", "a/b: not run on 1.23.6: why"},
		{stuck, stuck, skipped, Go, "Skipped", "upgrade/drained: why"},
		{unknown, stuck, fine, NoAnswer, "Unsettled", "a/b: inconclusive on 1.22.4"},
		{fine, unknown, fine, NoAnswer, "Unsettled", "inconclusive on 1.23.6"},
		{fine, fine, unknown, NoAnswer, "Unsettled", "upgrade/drained: inconclusive"},
		{skipped, skipped, skipped, NoAnswer, "Unsettled", "no scenario ran"},
	} {
		a, _ := answer(t, c.before, c.after, c.inPlace)
		NewWithT(t).Expect(a).To(And(HaveField("Decision", c.decision), HaveField(c.list, ContainElement(ContainSubstring(c.line)))))
	}
}

func TestSidesOfOneVersionAreToldApartByTheirComponents(t *testing.T) {
	g := NewWithT(t)
	check := Check{
		From: v(34, 3), To: v(34, 3), FromWith: []string{"driver@1"}, ToWith: []string{"driver@2"},
		Scenarios: []*scenarios.Scenario{{Name: "a/b"}}, Repeat: 1,
	}
	a, err := check.Run(t.Context(), func(context.Context, []Job) (results.Trials, error) {
		return results.Trials{{Scenario: "a/b", Outcome: stuck}, {Scenario: "a/b", Outcome: fine}}, nil
	})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(a.From).To(Equal("1.34.3"))
	g.Expect(a.Differences).To(ConsistOf("a/b: stuck on 1.34.3 with driver@1, unaffected on 1.34.3 with driver@2"))
}

func TestOnlyWhatLooksWorseIsRunAgain(t *testing.T) {
	_, calm := answer(t, stuck, fine, fine)
	_, worse := answer(t, fine, stuck, fine)
	NewWithT(t).Expect([]int{calm, worse}).To(Equal([]int{3, 11}))
}

func TestInPlacePassesThroughEachMinorVersion(t *testing.T) {
	g := NewWithT(t)
	all, err := InPlaceScenarios(v(22, 4), v(24, 1))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(all[0].Steps).To(HaveExactElements(
		HaveField("Upgrade", Equal(&scenarios.Upgrade{To: "1.23.6", Drain: true})), HaveField("Upgrade", Equal(&scenarios.Upgrade{To: "1.24.1", Drain: true}))))
	g.Expect(all[1].Steps[0].Hold.During).To(HaveExactElements(
		HaveField("Upgrade", Equal(&scenarios.Upgrade{To: "1.23.6"})), HaveField("Upgrade", Equal(&scenarios.Upgrade{To: "1.24.1"}))))
	g.Expect(InPlaceScenarios(v(17, 5), v(18, 8))).To(HaveEach(HaveField("Setup", ContainElement(HaveField("CreateVolume", Not(BeNil()))))))
	g.Expect(InPlaceScenarios(v(24, 1), v(24, 1))).Error().To(MatchError(ErrNotAnUpgrade))
}

func TestAHarnessErrorIsNoGroundForAGo(t *testing.T) {
	a, _ := answer(t, fine, fine, fine)
	a.Qualify(results.Trials{{Scenario: "a/b", HarnessError: "the disk filled up"}})
	NewWithT(t).Expect(a).To(And(HaveField("Decision", NoAnswer), HaveField("Unsettled", ConsistOf(HaveSuffix("the disk filled up")))))
}

func TestAnAnswerSaysWhereAnAppsWritesWentUnchecked(t *testing.T) {
	g := NewWithT(t)
	s, live := &scenarios.Scenario{Name: "a/b"}, &scenarios.Scenario{Name: "upgrade/drained"}
	check := Check{From: v(22, 4), To: v(23, 6), Scenarios: []*scenarios.Scenario{s}, InPlace: []*scenarios.Scenario{live}, Repeat: 1}
	a, err := check.Run(t.Context(), func(_ context.Context, jobs []Job) (trials results.Trials, _ error) {
		for i, job := range jobs {
			trial := &results.Trial{Scenario: job.Scenario.Name, Workload: "db", Outcome: fine, DowntimeSeconds: new(float64(i))}
			trial.Rules = map[string]results.RuleStatus{results.DurableWrites: results.Held}
			if job.Upgraded {
				trial.Rules[results.DurableWrites], trial.Unchecked = results.NotChecked, map[string]string{results.DurableWrites: "no read"}
			}
			trials = append(trials, trial)
		}
		return trials, nil
	})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(a).To(And(HaveField("Decision", Go), HaveField("Workload", "db")))
	g.Expect(a.Unchecked).To(ConsistOf("a/b for db: the rules about writes were not checked: no read"))
	downtimes := []*float64{a.InPlace[0].DowntimeSeconds, a.Changes[0].Before.DowntimeSeconds, a.Changes[0].After.DowntimeSeconds}
	g.Expect(downtimes).To(Equal([]*float64{new(0.0), new(1.0), new(2.0)}))
}
