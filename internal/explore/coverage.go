package explore

import (
	"slices"

	"github.com/samber/lo"
)

// A Row says what has become of each fault that fits a moment.
type Row struct {
	Moment string          `json:"moment"`
	Faults map[Kind]Status `json:"faults"`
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

func (s Subject) coverageOf(moments []Moment) []Row {
	return lo.Map(append([]Moment{atRest}, moments...), func(m Moment, _ int) Row {
		return Row{m.String(), lo.SliceToMap(s.faultsAt(m), func(f Fault) (Kind, Status) { return f.Kind, Untried })}
	})
}

func (r *Result) cover(t Trial, o observation) {
	status := Unanswered
	if r.Planned++; o.answered() {
		status = lo.Ternary(o.passed(), Passed, Failed)
		r.Answered++
	}
	for _, f := range t.Faults {
		// A stage that does not settle keeps the later ones from being reached.
		reached := len(o.settled) >= slices.Index(t.Stages, f.At.Stage)
		r.mark(f.At.String(), f.Kind, lo.Ternary(reached, status, Unanswered))
	}
}

func (r *Result) mark(moment string, kind Kind, status Status) {
	i := slices.IndexFunc(r.Coverage, func(row Row) bool { return row.Moment == moment })
	if i < 0 {
		i, r.Coverage = len(r.Coverage), append(r.Coverage, Row{moment, map[Kind]Status{}})
	}
	if faults := r.Coverage[i].Faults; slices.Index(bestToWorst, status) > slices.Index(bestToWorst, faults[kind]) {
		faults[kind] = status
	}
}

// Covered counts the faults that have landed, and those that fit, of one kind or with "" of all.
func (r *Result) Covered(kind Kind) (landed, fitting int) {
	for _, row := range r.Coverage {
		for own, status := range row.Faults {
			if kind == "" || own == kind {
				fitting++
				landed += lo.Ternary(status == Passed || status == Failed, 1, 0)
			}
		}
	}
	return landed, fitting
}

// Reached reports whether any fault has landed at the moment.
func (row Row) Reached() bool {
	return lo.Some(lo.Values(row.Faults), []Status{Passed, Failed})
}
