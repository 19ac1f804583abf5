package explore

import (
	"context"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	"pgregory.net/rapid"

	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/scenarios"
)

// lifeOf is what the world shows with no fault.
func lifeOf(t rapid.TB, w *world, s Subject) observation {
	job, err := s.Life()
	if err != nil {
		t.Fatal(err)
	}
	result, records, _ := w.run(context.Background(), job)
	life, err := s.observe(job.Trial, result, records)
	if err != nil {
		t.Fatal(err)
	}
	return life
}

// first takes trials from a plan, and tells it that each has passed.
func first(p *plan, n int) (trials []Trial) {
	for range n {
		t, found := p.next()
		if !found {
			break
		}
		trials = append(trials, t)
		p.learn(t, observation{result: passing, moments: p.moments})
	}
	return trials
}

var passing = results.Trial{Outcome: scenarios.Unaffected}

var subjects = rapid.Custom(func(t *rapid.T) Subject {
	s := Subject{Moves: rapid.Bool().Draw(t, "moves"), Replicas: rapid.IntRange(1, 3).Draw(t, "replicas")}
	s.Controller = rapid.SampledFrom([]scenarios.Controller{scenarios.Deployment, scenarios.StatefulSet}).Draw(t,
		"controller")
	s.Components = []Component{{Name: "mine", Runs: true, Stores: rapid.Bool().Draw(t, "stores")}}
	s.Autoscaler = rapid.SampledFrom([]string{"", "mine"}).Draw(t, "autoscaler")
	return s
})

func TestMomentsFollowThePod(t *testing.T) {
	places := map[string]Place{}
	for _, m := range lifeOf(t, &world{}, remedy).moments {
		places[m.String()] = m.Place
	}
	for moment, place := range map[string]Place{
		"create: the kube-controller-manager asks to create pods":                                            NoPod,
		"create: the kube-scheduler asks to update persistentvolumeclaims":                                   NoNode,
		"create: the provisioner calls create on the disk":                                                   Selected,
		"create: the kube-controller-manager asks to update persistentvolumeclaims (request 2 of that kind)": Selected,
		"create: the attacher calls attach on the disk":                                                      OnHost,
		"move: the attacher calls detach on the disk":                                                        OnHost,
		"move: the kubelet asks to patch nodes/status":                                                       OnHost,
		"move: the kubelet asks to patch nodes/status, on the new node":                                      OnNewHost,
		"scale up: the kube-scheduler asks to create pods/binding":                                           NoNode,
	} {
		NewWithT(t).Expect(places).To(HaveKeyWithValue(moment, place))
	}
}

func TestNoFaultIsAimedAtANodeThatIsYetToComeOrHasGone(t *testing.T) {
	places := func(stage Stage, calls ...Call) []Place {
		c := stageCalls{stage: stage, calls: lo.Map(calls, func(call Call, _ int) timedCall { return timedCall{Call: call} })}
		return lo.Map(c.moments(), func(m Moment, _ int) Place { return m.Place })
	}
	g, patch := NewWithT(t), Call{Verb: "patch", Resource: "nodes"}
	g.Expect(places(Move, Call{Cloud: "DetachVolume"}, patch, Call{Verb: "create", Resource: "pods/binding"}, patch)).To(
		HaveExactElements(OnHost, NoNode, NoNode, OnNewHost))
	g.Expect(places(ScaleDown, Call{Cloud: "TerminateInstances"}, patch)).To(HaveExactElements(OnHost, NoNode))
}

func TestTheSameSeedGivesTheSamePlanHoweverManyTrialsRunAtOnce(t *testing.T) {
	names := func(seed int64, shard Shard, parallel int) []string {
		w := &world{}
		s := w.search(remedy, seed, 60)
		s.Shard, s.Parallel = shard, parallel
		NewWithT(t).Expect(s.Explore(t.Context())).To(HaveField("Trials", 60))
		NewWithT(t).Expect(w.jobs).To(ContainElement(HaveField("Trial.Faults", HaveLen(2))))
		return slices.Sorted(slices.Values(lo.Map(w.jobs, func(j Job, _ int) string { return j.Scenario.Name })))
	}
	// A small share runs dry before there is a trial to draw from.
	for _, shard := range []Shard{{}, {1, 80}} {
		g, plan := NewWithT(t), names(7, shard, 1)
		g.Expect(names(7, shard, 12)).To(Equal(plan))
		g.Expect(names(8, shard, 1)).NotTo(Equal(plan))
		g.Expect(lo.Uniq(plan)).To(HaveLen(60))
	}
}

func TestACallIsFollowedUpThoughTheFirstTrialToSeeItFailed(t *testing.T) {
	for _, call := range []Call{{Caller: Caller{Component: "mine"}}, {Caller: Caller{Service: "provisioner"}}} {
		call.Verb, call.Resource = "update", "nodes"
		p, news := newPlan(remedy, 1, Shard{}, lifeOf(t, &world{}, remedy)), []Moment{{Stage: Write, Call: call}}
		p.learn(p.resting[0], observation{result: passing, moments: news, failures: []failed{{}}})
		p.learn(p.resting[1], observation{result: passing, moments: news})
		NewWithT(t).Expect(p.followUps).To(HaveLen(4))
	}
}

func TestNoFaultIsAimedAtTheNodeThatThePodHasLeft(t *testing.T) {
	g, cut := NewWithT(t), Fault{Kind: CutOff, At: Moment{Stage: Delete, Call: diskCall("unstage")}}
	g.Expect(trialOf(remedy.life(), cut).sound()).To(BeTrue())
	moved := Fault{Kind: Fail, At: Moment{Stage: Move, Call: diskCall("detach")}}
	g.Expect(trialOf(remedy.life(), moved, cut).sound()).To(BeFalse())
}

func TestNoFaultIsAimedAtTheKubeletOfALostNode(t *testing.T) {
	report := Call{Caller: Caller{Service: "kubelet"}, Verb: "patch", Resource: "pods/status"}
	for stage, sound := range map[Stage]bool{Write: false, Delete: false, ScaleUp: true} {
		trial := trialOf(remedy.life(), Fault{Kind: LoseNode, At: atRest}, Fault{Kind: Fail, At: Moment{Stage: stage, Call: report}})
		NewWithT(t).Expect(trial.sound()).To(Equal(sound), "%s", stage)
	}
}

func TestARepeatedRequestThatCameOfARaceIsSoonLeftAlone(t *testing.T) {
	again := func(f Fault) bool { return f.At.Call.Service == "provisioner" && f.At.Call.Nth == 2 }
	w := &world{component: []bug{when("missed", again)}}
	w.extra = func(_ Trial, stage Stage) string {
		return lo.Ternary(stage == Delete, "provisioner delete persistentvolumes", "")
	}
	w.explore(t, remedy, 1, 300)
	aimed := lo.Filter(w.jobs, func(j Job, _ int) bool { return slices.ContainsFunc(j.Trial.Faults, again) })
	NewWithT(t).Expect(len(aimed)).To(BeElementOf(1, 2))
}

func TestAnySeedReachesEachKindOfFaultAndCallEarly(t *testing.T) {
	life := lifeOf(t, &world{}, remedy)
	rapid.Check(t, func(t *rapid.T) {
		g, trials := NewWithT(t), first(newPlan(remedy, rapid.Int64().Draw(t, "seed"), Shard{}, life), 80)
		early := lo.FlatMap(trials[:40], func(t Trial, _ int) []Fault { return t.Faults })
		g.Expect(lo.Map(early, func(f Fault, _ int) Kind {
			return f.Kind
		})).To(ContainElements(lo.Without(Kinds, Stick, Stale)))
		g.Expect(lo.Map(early, func(f Fault, _ int) string { return f.At.Call.Disks + f.At.Call.Resource })).To(
			ContainElements("create", "attach", "detach", "delete", "persistentvolumes"))
		g.Expect(slices.ContainsFunc(trials, func(t Trial) bool { return stockLeak(Job{Trial: t}) != "" })).To(BeTrue())
	})
}

func TestTheSecondPairAtACallChangesTheWorldInTheOtherWay(t *testing.T) {
	life := lifeOf(t, &world{}, remedy)
	for seed := range int64(20) {
		// In the last stage the claim is deleted anyway.
		redone := lo.Reject(newPlan(remedy, seed, Shard{}, life).redone, func(t Trial, _ int) bool { return t.faulted(Delete) })
		for moment, pairs := range lo.GroupBy(redone, func(t Trial) string { return t.Faults[0].At.String() }) {
			NewWithT(t).Expect(pairs[0].has(LoseNode)).NotTo(Equal(pairs[1].has(LoseNode)), "seed %d, %s", seed, moment)
		}
	}
}

func TestShardsShareOutTheSingleFaults(t *testing.T) {
	life := lifeOf(t, &world{}, remedy)
	aimed := func(shard Shard) []string {
		p := newPlan(remedy, 3, shard, life)
		return lo.Map(slices.Concat(p.resting, p.central, p.redone, p.others), func(t Trial, _ int) string {
			return t.key()
		})
	}
	shares := [][]string{aimed(Shard{1, 3}), aimed(Shard{2, 3}), aimed(Shard{3, 3})}
	NewWithT(t).Expect(slices.Sorted(slices.Values(slices.Concat(shares...)))).To(
		Equal(slices.Sorted(slices.Values(aimed(Shard{})))))
	NewWithT(t).Expect(shares).To(HaveEach(WithTransform(func(s []string) int {
		return len(s)
	}, BeNumerically(">", 100))))
}

func TestDrawsPreferTrialsThatReachedNewStates(t *testing.T) {
	life := lifeOf(t, &world{}, remedy)
	p := newPlan(remedy, 1, Shard{}, life)
	dull, novel := trialOf(p.life, Fault{Kind: CutOff, At: atRest}), trialOf(p.life, Fault{Kind: PowerOff, At: atRest})
	p.learn(dull, observation{result: passing, moments: life.moments})
	p.learn(novel, observation{result: passing, moments: life.moments, states: map[string]bool{"a": true, "b": true}})
	drawn := lo.Times(50, func(int) Trial { return lo.Must(p.draw()) })
	NewWithT(t).Expect(lo.CountBy(drawn, func(t Trial) bool {
		return t.Faults[0] == novel.Faults[0] || t.Faults[1] == novel.Faults[0]
	})).To(
		BeNumerically(">", 37))
}

// lifeFor has a request of the component in each stage.
func lifeFor(t rapid.TB, s Subject) observation {
	return lifeOf(t, &world{cloud: !s.ownDisks(), extra: func(Trial, Stage) string { return "mine patch widgets" }}, s)
}

// drawTrial makes a sound one, with up to three faults at any moments.
func drawTrial(t *rapid.T, s Subject) Trial {
	life, faults := lifeFor(t, s), []Fault{}
	moment := atRest
	for range rapid.IntRange(1, mostFaults).Draw(t, "faults") {
		moment = rapid.OneOf(rapid.Just(moment), rapid.SampledFrom(life.moments)).Draw(t, "moment")
		f := rapid.SampledFrom(s.faultsAt(moment)).Draw(t, "fault")
		if trialOf(life.settled, append(faults, f)...).sound() {
			faults = append(faults, f)
		}
	}
	return trialOf(life.settled, faults...)
}

func TestEveryTrialIsAScenarioThatLoads(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, s := NewWithT(t), subjects.Draw(t, "subject")
		trial := drawTrial(t, s)
		g.Expect(s.traced(trial, "try")).Error().NotTo(HaveOccurred())
		scenario, err := s.plain(rapid.SampledFrom(append(smaller(trial, Delete), trial)).Draw(t, "shrunk"),
			Symptom{Left: "pod"})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(scenarios.Parse("finding", lo.Must(scenario.YAML()))).To(HaveExactElements(Equal(scenario)))

		near := nearest{s, lifeFor(t, s).moments, rapid.Bool().Draw(t, "later"), rapid.Bool().Draw(t, "loosely")}
		stock, err := s.plain(near.trial(trial), Symptom{Left: "pod"})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(string(lo.Must(stock.YAML()))).NotTo(MatchRegexp(`component:|[cC]loud:`))

		app := scenarios.App{Name: "db", Kind: string(s.controller()), Object: "db", Replicas: s.Replicas}
		app.Claims = []scenarios.AppClaim{{Name: "data"}}
		g.Expect(scenario.WithApp(app)).Error().NotTo(HaveOccurred())
	})
}

func TestShrinkingKeepsJustTheFaultsThatItTakes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		trial := drawTrial(t, remedy)
		takes := lo.Filter(trial.Faults, func(_ Fault, i int) bool { return i == 0 || rapid.Bool().Draw(t, "needed") })
		smallest := trial
		err := shrink(trial, Delete, func(less Trial) (bool, error) {
			if lo.Every(less.Faults, takes) {
				smallest = less
			}
			return lo.Every(less.Faults, takes), nil
		})
		g := NewWithT(t)
		g.Expect(smallest.Faults, err).To(Equal(takes))
		g.Expect(lo.Without(smallest.Stages, ScaleDown)).To(HaveLen(len(
			lo.Without(lo.UniqMap(takes, func(f Fault, _ int) Stage { return f.At.Stage }), ScaleDown))))
	})
}

func TestOneMoreRequestInTheLifeLeavesMostOfThePlanAsItWas(t *testing.T) {
	keys := func(w *world) []string {
		return lo.Map(first(newPlan(remedy, 5, Shard{}, lifeOf(t, w, remedy)), 100), func(t Trial, _ int) string {
			return t.key()
		})
	}
	racy := &world{extra: func(_ Trial, stage Stage) string {
		return lo.Ternary(stage == Move, "kcm patch endpoints", "")
	}}
	NewWithT(t).Expect(len(lo.Intersect(keys(&world{}), keys(racy)))).To(BeNumerically(">", 95))
}

func TestANodeThatComesBackGetsTimeToClearUpBeforeTheNextStage(t *testing.T) {
	g := NewWithT(t)
	outage := Trial{[]Stage{Write, Move}, []Fault{{Kind: PowerOff, At: atRest}}}
	g.Expect(remedy.plainSteps(outage)[2:]).To(Equal(
		steps{undo("stopNode"), wait(comeback), untilSettled, {Move: &scenarios.Move{}}}))
	g.Expect(outage.upTo(Write).interlude(Write)).To(Equal(steps{untilSettled}))
}

func TestATrapStaysSetWhileAnotherFaultIsLifted(t *testing.T) {
	g := NewWithT(t)
	request := Moment{Stage: Move, Call: Call{Caller: Caller{Service: "kubelet"}, Verb: "delete", Resource: "pods"}}
	unpublish := Moment{Stage: Move, Call: diskCall("unpublish")}
	for _, lifted := range []Kind{DeleteClaim, CutOff} {
		for _, at := range [][2]Moment{{request, unpublish}, {unpublish, request}} {
			all := remedy.stepsOf(trialOf([]Stage{Move}, Fault{Kind: lifted, At: at[0]}, Fault{Kind: Fail, At: at[1]}), Move)
			g.Expect(all).To(HaveExactElements(HaveField("When.Then", scenarios.Fail)))
		}
	}
}

func TestARepeatedRequestIsFollowedUpOnlyIfAFaultMayHaveCausedIt(t *testing.T) {
	life := lifeOf(t, &world{}, remedy)
	again := Moment{Stage: Delete, Call: Call{Caller: Caller{Service: "provisioner"}, Verb: "delete", Resource: "persistentvolumes", Nth: 2}}
	for at, followed := range map[Moment]bool{atRest: false, {Stage: Delete, Call: diskCall("delete")}: true} {
		p := newPlan(remedy, 1, Shard{}, life)
		p.learn(trialOf(p.life, Fault{Kind: CutOff, At: at}), observation{result: passing, moments: []Moment{again}})
		NewWithT(t).Expect(len(p.followUps) > 0).To(Equal(followed), "%s", at)
	}
}
