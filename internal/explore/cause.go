package explore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/scenarios"
)

// A Symptom is how a trial failed: it broke a rule, or something never settled.
type Symptom struct {
	Rule string
	// Left is the kind of thing that never settled, and Mode is the failure mode that then held, if one did.
	Left, Mode string
}

func (s Symptom) outcome() scenarios.Outcome {
	return lo.Ternary(s.Rule == "", scenarios.Stuck, scenarios.Harmed)
}

func (s Symptom) name() string { return cmp.Or(s.Rule, "stuck-"+s.Left) }

var harms = map[string]string{
	"single-writer":   "Two nodes then write to one filesystem",
	"safe-detach":     "The disk is then detached from a running machine that has it mounted",
	"durable-writes":  "Acknowledged writes are then lost",
	"no-leaked-disks": "The backend is left with a disk that no volume names",
	"private-data":    "A claim then reads the data of another",
	"calm-bystander":  "A pod on a node that no fault touched is then disturbed",
}

func (s Symptom) String() string {
	switch {
	case s.Rule != "":
		return fmt.Sprintf("%s, against the rule %s.", cmp.Or(harms[s.Rule], "Harm is done"), s.Rule)
	case s.Left == "workload":
		return "The workload does not become healthy within Kubernetes' timers."
	}
	return fmt.Sprintf("%s that is no longer wanted then never goes.",
		lo.Ternary(s.Left == "attachment", "An ", "A ")+s.Left)
}

// A Cause is a symptom with the families of the faults that it takes.
type Cause struct {
	Symptom  string   `json:"symptom"`
	Families []string `json:"faults"`
}

func causeOf(t Trial, symptom Symptom) Cause {
	families := lo.UniqMap(t.Faults, func(f Fault, _ int) string { return f.family() })
	slices.Sort(families)
	return Cause{strings.TrimSpace(symptom.name() + " " + symptom.Mode), families}
}

// explains reports whether a failure has all that this cause takes.
func (c Cause) explains(other Cause) bool {
	return c.Symptom == other.Symptom && lo.Every(other.Families, c.Families)
}

func (c Cause) same(other Cause) bool { return c.explains(other) && other.explains(c) }

// likeness names the scenario of the catalogue that shows the same on stock Kubernetes, or returns "".
// It must end in the same way, and have steps of the kinds that the trial's faults have.
func likeness(t Trial, symptom Symptom, version string) string {
	parsed, _ := kubeversion.Parse(version) // Without one, only expectations for every version apply.
	var alike []*scenarios.Scenario
	for _, s := range scenarios.Catalogue() {
		stock, _ := lo.Find(s.Expect, func(e scenarios.Expectation) bool {
			return e.With == "" && parsed.In(e.Kubernetes)
		})
		ends := stock.Outcome == symptom.outcome() && (stock.Rule == symptom.Rule || stock.Also == symptom.Rule)
		shows := symptom.Rule != "" || symptom.Mode != "" && strings.HasPrefix(string(s.Symptom), symptom.Mode)
		has := func(f Fault) bool { return slices.ContainsFunc(slices.Collect(s.AllSteps()), f.isLike) }
		if ends && shows && len(t.Faults) > 0 && lo.EveryBy(t.Faults, has) {
			alike = append(alike, s)
		}
	}
	if len(alike) == 0 {
		return ""
	}
	return slices.MinFunc(alike, func(a, b *scenarios.Scenario) int {
		return cmp.Compare(countSteps(a), countSteps(b))
	}).Name
}

func (f Fault) isLike(step scenarios.Step) bool {
	switch call := f.At.Call; f.Kind {
	case LoseNode:
		return step.TerminateNode != nil || step.ResizeGroup != nil
	case CutOff:
		return step.CutOff != nil
	case PowerOff:
		return step.StopNode != nil
	case DeleteClaim:
		return step.Delete != nil && (step.Delete.Claim != "" || step.Delete.Kind == "pvc")
	case Restart:
		return string(lo.FromPtr(step.Stop).Service) == f.Who.Service ||
			step.RestartKubelet != nil && f.Who.Service == "kubelet"
	default:
		resource := cmp.Or(lo.FromPtr(step.FailRequests).Resource, lo.FromPtr(step.Hold).Resource)
		return call.Disks != "" && string(lo.FromPtr(step.FailDisks).Call) == call.Disks ||
			call.Resource != "" && resource == call.Resource
	}
}

func countSteps(s *scenarios.Scenario) int { return len(slices.Collect(s.AllSteps())) }
