package explore

import (
	"slices"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/scenarios"
)

// A Result is what a search has found. Scripts read it: add fields, never change one.
type Result struct {
	// Trials counts all that were run.
	Trials   int        `json:"trials"`
	Findings []*Finding `json:"findings"`
	// Stock lists what happens without the components too.
	Stock []*Finding `json:"stock"`
	// Unconfirmed lists failures that were seen, and are known to be neither.
	Unconfirmed []*Finding `json:"unconfirmed"`
	Seed        int64      `json:"seed"`
	// OnlyStock is set if nothing else was under test.
	OnlyStock bool `json:"onlyStock,omitempty"`
	// Planned counts the trials of the plan, and Answered those in which every fault landed and the rest was seen.
	Planned  int `json:"planned"`
	Answered int `json:"answered"`
	// Incomplete says why the search cannot end with 0.
	Incomplete string `json:"incomplete,omitempty"`
	Coverage   []Row  `json:"coverage"`
	// Unchecked says why, for each rule that no trial could check.
	Unchecked map[string]string `json:"unchecked,omitempty"`
}

// A List is one of a result's, and the folder that has its files.
type List string

// The lists.
const (
	Findings    List = "findings"
	Stock       List = "stock"
	Unconfirmed List = "unconfirmed"
)

// Lists has them all.
var Lists = []List{Findings, Stock, Unconfirmed}

// A Finding is one cause of failure, with a scenario that shows it.
type Finding struct {
	File    string            `json:"file"`
	Outcome scenarios.Outcome `json:"outcome"`
	// Rule is empty unless the outcome is harmed.
	Rule string `json:"rule"`
	// Steps counts those inside other steps too.
	Steps    int    `json:"steps"`
	Scenario string `json:"scenario"`
	Summary  string `json:"summary"`
	// Reason is what was seen.
	Reason string `json:"reason"`
	// FoundAt is the number of the trial in which it first showed, and ProvedAt how many had begun once it was filed.
	FoundAt  int `json:"foundAt"`
	ProvedAt int `json:"provedAt"`
	// Trials counts those of the plan that failed by this cause.
	Trials int   `json:"trials"`
	Cause  Cause `json:"cause"`
	// Like names a scenario of the catalogue that shows the same stock behaviour.
	Like string `json:"like,omitempty"`
	// Doubt says what could not be proved.
	Doubt string `json:"doubt,omitempty"`
	// Text is the file's.
	Text []byte `json:"-"`
}

func newFinding(c suspect, scenario *scenarios.Scenario) (*Finding, error) {
	scenario.Explain.Recognise = "When it was found, wedge saw this: " + c.reason
	text, err := scenario.YAML()
	return &Finding{
		Outcome: c.outcome(), Rule: c.Rule, Steps: countSteps(scenario), Scenario: scenario.Name,
		Summary: scenario.Summary, Reason: c.reason, FoundAt: c.number, Trials: 1, Cause: c.cause(),
		Text: append([]byte(header), text...),
	}, err
}

func newResult(seed int64, onlyStock bool) Result {
	return Result{
		Findings: []*Finding{}, Stock: []*Finding{}, Unconfirmed: []*Finding{}, Coverage: []Row{},
		Seed: seed, OnlyStock: onlyStock,
	}
}

func (r *Result) list(list List) *[]*Finding {
	return map[List]*[]*Finding{Findings: &r.Findings, Stock: &r.Stock, Unconfirmed: &r.Unconfirmed}[list]
}

func (r *Result) explaining(cause Cause, list List) *Finding {
	return lo.FindOrElse(*r.list(list), nil, func(f *Finding) bool { return f.Cause.explains(cause) })
}

func (r *Result) having(cause Cause, list List) *Finding {
	return lo.FindOrElse(*r.list(list), nil, func(f *Finding) bool { return f.Cause.same(cause) })
}

// proven is the list whose entries account for other failures of their cause. Stock behaviour does not
// account for one with a component, which may have a bug that looks the same.
func (r *Result) proven() List { return lo.Ternary(r.OnlyStock, Stock, Findings) }

// add also drops the doubts that a proof has answered.
func (r *Result) add(list List, f *Finding) {
	if *r.list(list) = append(*r.list(list), f); list == r.proven() {
		r.Unconfirmed = slices.DeleteFunc(r.Unconfirmed, func(doubt *Finding) bool {
			return f.Cause.explains(doubt.Cause)
		})
	}
}
