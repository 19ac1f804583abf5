package explore

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/scenarios"
)

func TestAComponentThatNeverSettlesIsNotExcusedByHarmOnStock(t *testing.T) {
	for name, stock := range map[string]bug{
		"a leak with it too":  when("no-leaked-disks", is(LoseNode)),
		"harm that it averts": onlyOnStock(when("safe-detach", is(LoseNode))),
	} {
		w := &world{component: []bug{when("stuck", is(LoseNode))}, stock: []bug{stock}}
		g, found := NewWithT(t), w.explore(t, remedy, 1, 15)
		g.Expect(found.Findings).To(HaveExactElements(HaveField("Outcome", scenarios.Stuck)), name)
		g.Expect(fileOfFinding(g, found.Findings[0]).Expect).To(HaveEach(HaveField("Outcome", scenarios.Recovered)))
	}
}

func TestWhatStaysStuckAfterHarmIsNotListedApart(t *testing.T) {
	g, bugs := NewWithT(t), []bug{when("safe-detach", is(LoseNode)), when("stuck", is(LoseNode))}
	g.Expect((&world{stock: bugs}).explore(t, remedy, 1, 40).ExitCode()).To(Equal(exit.OK))
	found := (&world{component: bugs}).explore(t, remedy, 1, 40)
	g.Expect(slices.Concat(found.Findings, found.Unconfirmed)).To(HaveExactElements(HaveField("Rule", "safe-detach")))
}

func TestALeftoverOnStockDoesNotExcuseAWorkloadThatIsDown(t *testing.T) {
	asBad := func(own, stock string) bool {
		_, found := Symptom{Left: own}.asBadIn(observation{failures: []failed{{Symptom: Symptom{Left: stock}}}})
		return found
	}
	g := NewWithT(t)
	g.Expect(asBad("workload", "volume")).To(BeFalse())
	g.Expect(asBad("volume", "workload")).To(BeTrue())
}

func TestNothingIsAFindingUnlessStockKubernetesWasSeenToDoBetter(t *testing.T) {
	for _, mishap := range []string{"no node", "missed", "refused", "unlisted"} {
		w := &world{component: []bug{when("no-leaked-disks", is(LoseNode))}, stock: []bug{onlyOnStock(when(mishap))}}
		g, found := NewWithT(t), w.explore(t, remedy, 1, 20)
		g.Expect(found.Findings).To(BeEmpty(), mishap)
		g.Expect(found.Unconfirmed).To(ContainElement(HaveField("Doubt", ContainSubstring("stock Kubernetes gave no"))))
	}
}

func TestABugAtARequestThatStockKubernetesNeverMakesIsAFinding(t *testing.T) {
	own := func(f Fault) bool { return f.Kind == Fail && f.At.Call.Resource == "configmaps" }
	w := &world{component: []bug{when("no-leaked-disks", own)}, stock: []bug{onlyOnStock(when("missed", own))}}
	w.extra = func(_ Trial, stage Stage) string {
		return lo.Ternary(stage == Create, "provisioner create configmaps", "")
	}
	NewWithT(t).Expect(w.explore(t, remedy, 1, 200).Findings).To(HaveLen(1))
}

func TestAStockRaceAtTheTimeOfAComponentsRequestIsNoFinding(t *testing.T) {
	// The component's request is the last of the stage, so it comes just after the disk is published.
	race := when("safe-detach", func(f Fault) bool {
		late := f.At.Call.Component == "mine" || f.At.Call.Disks == "publish"
		return f.Kind == CutOff && f.At.Stage == Create && late
	})
	w := &world{stock: []bug{race}}
	w.extra = func(_ Trial, stage Stage) string { return lo.Ternary(stage == Create, "mine update nodes", "") }
	g, found := NewWithT(t), w.explore(t, remedy, 1, 200)
	g.Expect(found.Coverage).To(ContainElement(
		And(HaveField("Component", "mine"), HaveField("Faults", HaveKeyWithValue(CutOff, Failed)))))
	g.Expect(found.Stock).To(HaveLen(1))
	g.Expect(found.ExitCode()).To(Equal(exit.OK))
}

func TestFaultsAtADriversOwnCallsComeAtTheCallsAroundThem(t *testing.T) {
	driver := Subject{Components: []Component{{Name: "mine", Runs: true, Stores: true}}, Moves: true}
	life := lifeFor(t, driver)
	waiting, _ := lo.Find(life.moments, func(m Moment) bool { return m.Call.reads() })
	trial := trialOf(life.settled,
		Fault{Kind: DeleteClaim, At: waiting}, Fault{Kind: Restart, At: waiting, Who: Caller{Component: "mine"}})
	for later, call := range map[bool]Call{false: diskCall("create"), true: diskCall("attach")} {
		stock := nearest{Subject: driver, life: life.moments, later: later}.trial(trial)
		NewWithT(t).Expect(stock.Stages).To(Equal(trial.Stages))
		NewWithT(t).Expect(stock.Faults).To(HaveExactElements(
			HaveField("At.Call", call), And(HaveField("At.Call", call), HaveField("Who", call.Caller))))
	}
}

func TestAnAutoscalerLaunchesEveryWorkerExceptOnStockKubernetes(t *testing.T) {
	subject := remedy
	subject.Autoscaler = "mine"
	w := &world{component: []bug{when("safe-detach", is(CutOff))}}
	g, found := NewWithT(t), w.explore(t, subject, 1, 200)
	g.Expect(w.jobs).To(ContainElement(HaveField("Stock", true)))
	for _, j := range w.jobs {
		g.Expect(j.Scenario.Nodes[0].Count > 0).To(Equal(j.Stock), j.Scenario.Name)
		g.Expect(j.Scenario.Requires.With).To(HaveLen(lo.Ternary(j.Stock, 0, 1)), j.Scenario.Name)
	}
	g.Expect(fileOfFinding(g, found.Findings[0]).Expect[0].With).To(Equal("mine"))
	g.Expect(found.Coverage).To(ContainElement(HaveField("Moment", "move: the kubelet calls unstage on the disk")))
	g.Expect(found.Coverage).NotTo(ContainElement(HaveField("Moment", ContainSubstring("the kubelet asks"))))
}

func TestStockBehaviourClearsNoDoubtAboutAComponent(t *testing.T) {
	flaky := func(j Job) string { return lo.Ternary(j.Repeat == 2, "", when("safe-detach", is(LoseNode))(j)) }
	w := &world{component: []bug{flaky}, stock: []bug{when("safe-detach", is(CutOff))}}
	g, found := NewWithT(t), w.explore(t, remedy, 1, 24)
	g.Expect(found.Stock).To(HaveLen(1))
	g.Expect(found.Unconfirmed).NotTo(BeEmpty())
}

func TestAFindingDoesNotSwallowAFailureThatTakesLess(t *testing.T) {
	g, w := NewWithT(t), &world{stock: []bug{when("no-leaked-disks", is(LoseNode))}}
	s := w.search(remedy, 1, 0)
	s.result.Findings = []*Finding{{Cause: Cause{"no-leaked-disks", []string{"claim", "node"}}}}
	c := suspect{Trial: trialOf(remedy.life(), Fault{Kind: LoseNode, At: atRest})}
	c.Rule = "no-leaked-disks"
	g.Expect(s.account(t.Context(), c)).To(Succeed())
	g.Expect(s.result.Stock).To(HaveLen(1))
}

func TestARestartAndAFailedCallAreCausesApart(t *testing.T) {
	w := &world{component: []bug{when("safe-detach", atCreate(Fail)), when("safe-detach", atCreate(Restart))}}
	NewWithT(t).Expect(w.explore(t, remedy, 1, 100).Findings).To(HaveLen(2))
}
