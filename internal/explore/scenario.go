package explore

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/scenarios"
)

const (
	// deadline covers the longest chains of stock timers: a node's loss, eviction, a forced detach and the
	// backoff after it; or the scheduler's wait for a claim, and its next try.
	deadline = 16 * time.Minute
	// grace is ample for a healthy cluster to make, move or delete a volume.
	grace = 3 * time.Minute
	// settle lets a slow component act, or a backoff end, before the search for leaks.
	settle = time.Minute
)

// family is that of every scenario that the search makes.
const family = "explore"

var untilSettled = scenarios.Step{Wait: &scenarios.Wait{Until: "settled"}}

// traced is the form in which a trial is first run. Each stage records its calls, and must settle.
func (s Subject) traced(t Trial, prefix string) (*scenarios.Scenario, error) {
	scenario := s.base(t, prefix)
	for _, stage := range t.Stages {
		during := append(s.stepsOf(t, stage), t.interlude(stage)...)
		scenario.Steps = append(scenario.Steps, scenarios.Step{Trace: &scenarios.Trace{During: during}})
	}
	return scenario, scenario.Complete()
}

// plain is the form in which a failing trial is shrunk, confirmed and handed over. Its control has no faults.
func (s Subject) plain(t Trial, symptom Symptom) (*scenarios.Scenario, error) {
	scenario := s.base(t, symptom.name())
	scenario.Summary += " " + symptom.String()
	scenario.Steps, scenario.Control = s.plainSteps(t), s.controls(t)[0]
	return scenario, scenario.Complete()
}

func (s Subject) plainSteps(t Trial) (all steps) {
	for i, stage := range t.Stages {
		if i > 0 {
			all = append(all, t.interlude(t.Stages[i-1])...)
		}
		all = append(all, s.stepsOf(t, stage)...)
	}
	return all
}

// interlude ends a stage. A kubelet that is given a disk again before it has cleared up after an outage mounts it without
// reporting it in use, so that a detach need not wait. That race of Kubernetes' own would be laid at a component's door.
func (t Trial) interlude(after Stage) steps {
	returns := slices.ContainsFunc(t.faultsIn(after), func(f Fault) bool { return f.Kind == CutOff || f.Kind == PowerOff })
	if returns && after < slices.Max(t.Stages) {
		return steps{wait(comeback), untilSettled}
	}
	return steps{untilSettled}
}

// controls lists harmless variants, the nearest first.
func (s Subject) controls(t Trial) (all []scenarios.Control) {
	if len(t.Faults) > 0 {
		faultless := s.plainSteps(Trial{Stages: t.Stages})
		all = append(all, scenarios.Control{Summary: "The same happens with no fault.", Steps: faultless})
	}
	diskless := s.ledger()
	diskless.Claims = scenarios.Claims{}
	return append(all,
		scenarios.Control{Summary: "The workload is left alone.", Workload: new(s.ledger())},
		scenarios.Control{Summary: "The workload has no volume.", Workload: &diskless})
}

func (s Subject) base(t Trial, prefix string) *scenarios.Scenario {
	moves := slices.Contains(t.Stages, Move)
	scenario := &scenarios.Scenario{
		Name: nameOf(t, prefix), Summary: t.String(),
		// A move leaves a node cordoned, so with a lost one too the pod needs a third.
		Nodes:   []scenarios.NodeGroup{{Zone: "a", Count: lo.Ternary(moves && t.has(LoseNode), 3, 2)}},
		Symptom: "!settled", Health: "settled", Grace: grace, Settle: settle, Deadline: deadline,
	}
	// A caller that has failed for minutes waits as long again.
	if t.has(Hold) || slices.ContainsFunc(t.Faults, Fault.inCloud) {
		scenario.Settle += hang
	}
	if moves || t.has(LoseNode) {
		scenario.Requires.Driver = []scenarios.Trait{scenarios.Attaches}
	}
	if s.Autoscaler != "" {
		scenario.Requires.With = []string{s.Autoscaler}
		scenario.Nodes = []scenarios.NodeGroup{{Group: "fleet", Zone: "a"}}
	}
	if !slices.Contains(t.Stages, Create) {
		scenario.Workload, scenario.Precondition = s.ledger(), "settled"
	}
	return scenario
}

// longestName leaves room, in a DNS label, for the hash that tells trials apart.
const longestName = 54

func nameOf(t Trial, prefix string) string {
	words := []string{prefix}
	for _, faults := range byMoment(t.Faults) {
		for _, f := range faults {
			words = append(words, string(f.Kind))
		}
		call := faults[0].At.Call
		if resource, _, _ := strings.Cut(call.Resource, "/"); call != (Call{}) {
			words = append(words, "at", call.Disks, call.Cloud, call.Verb, resource)
		}
	}
	if len(t.Faults) == 0 {
		words = append(words, "no fault")
	}
	name := strings.Join(strings.FieldsFunc(strings.ToLower(strings.Join(words, " ")), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}), "-")
	name = strings.TrimRight(name[:min(len(name), longestName)], "-")
	return fmt.Sprintf("%s/%s-%.3x", family, name, sha256.Sum256([]byte(t.key())))
}
