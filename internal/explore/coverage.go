package explore

import (
	"maps"
	"slices"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/outcome/results"
)

// A Row says what has become of each fault that fits a moment.
type Row struct {
	Moment string `json:"moment"`
	// Component is the one that makes the moment's request, if one does.
	Component string          `json:"component,omitempty"`
	Faults    map[Kind]Status `json:"faults"`
}

// A Status is the worst that has come of a fault, alone or with others.
type Status string

// The statuses.
const (
	Untried    Status = "untried"
	Unanswered Status = "no answer"
	Passed     Status = "passed"
	Failed     Status = "failed"
)

var bestToWorst = []Status{"", Untried, Unanswered, Passed, Failed}

func (s Status) landed() bool { return s == Passed || s == Failed }

// fit lists the faults at some moments, before any is tried.
func (r *Result) fit(s Subject, moments []Moment) {
	for _, m := range moments {
		for _, f := range s.faultsAt(m) {
			r.mark(f, Untried)
		}
	}
}

func (r *Result) cover(t Trial, o observation) {
	status := Unanswered
	if r.Planned++; o.whole() {
		status = lo.Ternary(o.passed(), Passed, Failed)
		r.Answered++
	}
	for _, f := range t.Faults {
		// A stage that does not settle keeps the later ones from being reached.
		reached := len(o.settled) >= slices.Index(t.Stages, f.At.Stage)
		r.mark(f, lo.Ternary(reached, status, Unanswered))
	}
	maps.DeleteFunc(r.Unchecked, func(rule, _ string) bool {
		return o.result.Rules[rule] == results.Held || o.result.Rules[rule] == results.Broken
	})
}

func (r *Result) mark(f Fault, status Status) {
	r.addRow(Row{f.At.String(), f.At.Call.Component, map[Kind]Status{f.Kind: status}})
}

func (r *Result) addRow(row Row) {
	i := slices.IndexFunc(r.Coverage, func(own Row) bool { return own.Moment == row.Moment })
	if i < 0 {
		i, r.Coverage = len(r.Coverage), append(r.Coverage, Row{row.Moment, row.Component, map[Kind]Status{}})
	}
	for kind, status := range row.Faults {
		if own := r.Coverage[i].Faults; slices.Index(bestToWorst, status) > slices.Index(bestToWorst, own[kind]) {
			own[kind] = status
		}
	}
}

// Covered counts the faults that have landed, and those that fit, of one kind or with "" of all.
func (r *Result) Covered(kind Kind) (landed, fitting int) {
	for _, row := range r.Coverage {
		for own, status := range row.Faults {
			if kind == "" || own == kind {
				fitting++
				landed += lo.Ternary(status.landed(), 1, 0)
			}
		}
	}
	return landed, fitting
}

// Reached reports whether any fault has landed at the moment.
func (row Row) Reached() bool { return slices.ContainsFunc(lo.Values(row.Faults), Status.landed) }
