package explore

import (
	"context"
	"errors"
	"iter"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/scenarios"
)

func fileOfFinding(g *WithT, f *Finding) *scenarios.Scenario {
	parsed, err := scenarios.Parse("finding", f.Text)
	g.Expect(err).NotTo(HaveOccurred())
	return parsed[0]
}

func stepNames(s *scenarios.Scenario) []string {
	return lo.Map(slices.Collect(s.AllSteps()), func(step scenarios.Step, _ int) string { return step.Name() })
}

func TestAHarmIsShrunkConfirmedAndMergedWithThoseOfItsCause(t *testing.T) {
	g, w := NewWithT(t), &world{component: []bug{when("calm-bystander", is(CutOff, PowerOff))}}
	found := w.explore(t, remedy, 1, 40)
	g.Expect(found.Findings).To(HaveExactElements(And(
		HaveField("Rule", "calm-bystander"), HaveField("Steps", 3), HaveField("Doubt", ""),
		HaveField("Trials", BeNumerically(">", 3)))))
	g.Expect(found.Trials).To(Equal(40))
	g.Expect(w.jobs).To(HaveLen(40))
	g.Expect(found.ExitCode()).To(Equal(exit.Failed))

	s := fileOfFinding(g, found.Findings[0])
	g.Expect(stepNames(s)).To(HaveExactElements("cutOff", "wait", "undo"))
	g.Expect(s.Summary).To(ContainSubstring("runs, the pod's node is cut off from the API server for 15 minutes."))
	g.Expect(s.Expect).To(ContainElement(scenarios.Expectation{With: "mine", Outcome: scenarios.Recovered}))
	own := lo.Filter(w.jobs, func(j Job, _ int) bool { return j.Scenario.Name == s.Name && !j.Stock && !j.Control })
	g.Expect(lo.Map(own, func(j Job, _ int) int { return j.Repeat })).To(ConsistOf(0, 1, 2))
}

func TestAFailureWithNoFaultGetsTheNearestControlThatPasses(t *testing.T) {
	leaks := func(j Job) string {
		diskless := j.Control && j.Scenario.Control.Workload != nil && len(j.Scenario.Control.Workload.Claims) == 0
		return lo.Ternary(diskless, "", "no-leaked-disks")
	}
	g, found := NewWithT(t), (&world{component: []bug{leaks}}).explore(t, remedy, 1, 20)
	g.Expect(found.Findings).To(HaveExactElements(And(HaveField("FoundAt", 1), HaveField("Doubt", ""))))
	s := fileOfFinding(g, found.Findings[0])
	g.Expect(stepNames(s)).To(HaveExactElements("delete", "delete"))
	g.Expect(s.WithoutFault().Workload.Claims).To(BeEmpty())
}

func TestStockBehaviourIsListedApartAndHidesNoFindingOfTheSameSymptom(t *testing.T) {
	g := NewWithT(t)
	ownLeak := when("no-leaked-disks", is(DeleteClaim), func(f Fault) bool {
		return f.Kind == Restart && f.At.Call.Disks == "attach"
	})
	for seed := range int64(3) {
		found := (&world{component: []bug{ownLeak}, stock: []bug{stockLeak}}).explore(t, remedy, seed, 150)
		g.Expect(found.Stock).To(HaveExactElements(HaveField("Like", "upstream/unsaved-volume")))
		g.Expect(fileOfFinding(g, found.Stock[0]).Expect).To(HaveExactElements(HaveField("Rule", "no-leaked-disks")))
		g.Expect(found.Findings).To(HaveExactElements(HaveField("Summary", ContainSubstring("the attacher restarts"))))
	}
}

func TestWithNothingUnderTestAllIsStockBehaviour(t *testing.T) {
	g, w := NewWithT(t), &world{stock: []bug{stockLeak}}
	found := w.explore(t, Subject{Moves: true}, 1, 100)
	g.Expect(found.Stock).To(HaveLen(1))
	g.Expect(found.ExitCode()).To(Equal(exit.OK))
	g.Expect(w.jobs).NotTo(ContainElement(HaveField("Stock", true)))
}

func TestAStageThatNeverSettlesBecomesAStuckScenario(t *testing.T) {
	pinned := when("stuck", atCreate(LoseNode), atCreate(Fail, LoseReply, Restart))
	g, found := NewWithT(t), (&world{component: []bug{pinned}}).explore(t, remedy, 1, 60)
	g.Expect(found.Findings).To(HaveExactElements(
		And(HaveField("Outcome", scenarios.Stuck), HaveField("Steps", BeNumerically("<=", 4)))))
	s := fileOfFinding(g, found.Findings[0])
	g.Expect(s.Steps[0].When.Do[0].TerminateNode.SelectedBy).To(Equal("ledger"))
	g.Expect(s.Control.Steps).To(HaveExactElements(HaveField("Name()", "deploy")))
}

func TestCallsThatAComponentMakesOnlyAfterAFaultAreAimedAtToo(t *testing.T) {
	w := &world{component: []bug{when("stuck", func(f Fault) bool {
		return f.Kind == Restart && f.At.Call.Component == "mine"
	})}}
	w.extra = func(t Trial, stage Stage) string {
		return lo.Ternary(slices.ContainsFunc(t.faultsIn(stage), is(PowerOff)), "mine update nodes", "")
	}
	g, found := NewWithT(t), w.explore(t, remedy, 1, 60)
	g.Expect(found.Findings).To(HaveLen(1))
	g.Expect(found.Coverage).To(ContainElement(And(
		HaveField("Moment", "write: mine asks to update nodes"),
		HaveField("Faults", HaveKeyWithValue(Restart, Failed)))))
}

func TestADriversCallsToTheCloudAreMoments(t *testing.T) {
	driver := Subject{Components: []Component{{Name: "driver", Runs: true, Stores: true}}, Moves: true}
	// With the driver, the provisioner's leak is at the cloud's call. It is stock behaviour all the same.
	leak := when("no-leaked-disks", func(f Fault) bool {
		return f.Kind == DeleteClaim && f.At.Call.Cloud == "CreateVolume"
	},
		func(f Fault) bool { return f.Kind == Restart && f.At.Call.Cloud == "CreateVolume" })
	w := &world{cloud: true, component: []bug{when("stuck", Fault.lasts), leak}, stock: []bug{stockLeak}}
	g, found := NewWithT(t), w.explore(t, driver, 1, 200)
	g.Expect(found.Stock).To(HaveExactElements(HaveField("Rule", "no-leaked-disks")))
	g.Expect(found.Findings).To(HaveLen(1))
	g.Expect(fileOfFinding(g, found.Findings[0]).Steps[0].FailCloud).To(
		Equal(&scenarios.FailCloud{Call: "AttachVolume", Stuck: true, Times: 1}))
}

func TestAFailureThatDoesNotRepeatIsNoFindingAndNoGoodNews(t *testing.T) {
	flaky := func(j Job) string { return lo.Ternary(j.Repeat == 2, "", when("safe-detach", is(LoseNode))(j)) }
	g, found := NewWithT(t), (&world{component: []bug{flaky}}).explore(t, remedy, 1, 30)
	g.Expect(found.Findings).To(BeEmpty())
	g.Expect(found.Unconfirmed).To(ContainElement(HaveField("Doubt", "it failed again in only 2 of 3 trials")))
	g.Expect(found.ExitCode()).To(Equal(exit.NoAnswer))
}

func TestNoBudgetIsOverspentAndNoFailureIsDropped(t *testing.T) {
	g := NewWithT(t)
	for trials := 1; trials < 16; trials++ {
		w := &world{component: []bug{when("safe-detach", is(LoseNode))}}
		found := w.explore(t, remedy, 1, trials)
		g.Expect(w.jobs).To(HaveLen(trials))
		g.Expect(found.Trials).To(Equal(trials))
		g.Expect(slices.Concat(found.Findings, found.Unconfirmed)).To(HaveLen(min(trials-1, 1)), "%d trials", trials)
		g.Expect(found.ExitCode()).NotTo(Equal(exit.OK))
	}
}

func TestAnInterruptKeepsWhatHasBeenFound(t *testing.T) {
	g, w := NewWithT(t), &world{component: []bug{when("safe-detach", is(LoseNode))}}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	s := w.search(remedy, 1, 100)
	s.Found = func(List, *Finding) { interrupt() }
	found, err := s.Explore(ctx)
	g.Expect(err).To(MatchError(context.Canceled))
	g.Expect(found.Findings).To(HaveLen(1))
	g.Expect(found.Trials).To(BeNumerically("<", 20))
}

func TestAnInterruptKeepsTheFailuresOfTrialsThatRanAhead(t *testing.T) {
	g := NewWithT(t)
	w := &world{component: []bug{when("safe-detach", is(CutOff)), when("single-writer", is(CutOff))}}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	s := w.search(remedy, 1, 100)
	s.Run = func(ctx context.Context, j Job) (results.Trial, iter.Seq2[history.Record, error], error) {
		if j.Trial.has(LoseNode) {
			<-ctx.Done()
			return results.Trial{}, nil, ctx.Err()
		} else if j.Trial.has(CutOff) {
			defer interrupt()
		}
		return w.run(ctx, j)
	}
	found, err := s.Explore(ctx)
	g.Expect(err).To(MatchError(context.Canceled))
	g.Expect(found.Unconfirmed).To(HaveExactElements(
		HaveField("Rule", "safe-detach"), HaveField("Rule", "single-writer")))
	g.Expect(found.NoAnswer()).To(Equal("the search was cut short"))
}

func TestTimeEndsTheSearchButNotAnExamination(t *testing.T) {
	g, w := NewWithT(t), &world{component: []bug{when("safe-detach", is(LoseNode))}}
	s, begun := w.search(remedy, 1, 0), 0
	s.Expired = func() bool {
		begun++
		return begun > 1
	}
	found, err := s.Explore(t.Context())
	g.Expect(found.Findings, err).To(HaveLen(1))
	g.Expect(found.Planned).To(Equal(1))
}

func TestTrialsThatGiveNoAnswerAreNoGoodNews(t *testing.T) {
	g, w := NewWithT(t), &world{}
	for unanswered, why := range map[int]string{0: "no fault gave no answer: no cluster", 1: "twice: no cluster"} {
		s := w.search(remedy, 1, 5)
		s.Run = func(ctx context.Context, j Job) (results.Trial, iter.Seq2[history.Record, error], error) {
			if len(j.Trial.Faults) < unanswered {
				return w.run(ctx, j)
			}
			missing := func(yield func(history.Record, error) bool) {
				yield(history.Record{}, errors.New("no history"))
			}
			return results.Trial{Outcome: scenarios.Inconclusive, Cause: history.Infrastructure, Reason: "no cluster"},
				missing, nil
		}
		found, err := s.Explore(t.Context())
		g.Expect(found.NoAnswer(), err).To(ContainSubstring(why))
		g.Expect(found.ExitCode()).To(Equal(exit.NoAnswer))
	}
}
