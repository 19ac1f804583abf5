package explore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/base/exit"
)

// NoAnswer says why the lack of a finding is no good news, or returns "".
func (r *Result) NoAnswer() string {
	switch {
	case r.Incomplete != "":
		return r.Incomplete
	case len(r.Unconfirmed) > 0 && !r.OnlyStock:
		return "a failure was seen that could not be confirmed"
	case r.Answered == 0:
		return "no fault landed"
	case r.Answered*2 < r.Planned:
		return fmt.Sprintf("only %d of %d trials with faults gave an answer", r.Answered, r.Planned)
	}
	return r.blindSpot()
}

// blindSpot names what was tried and never landed. No number of other answers makes up for that.
func (r *Result) blindSpot() string {
	statuses := map[string][]Status{}
	for _, row := range r.Coverage {
		for kind, status := range row.Faults {
			groups := []string{fmt.Sprintf("of the kind %q", kind)}
			if row.Component != "" {
				groups = append(groups, "at a request of "+row.Component)
			}
			for _, group := range groups {
				statuses[group] = append(statuses[group], status)
			}
		}
	}
	blind := lo.Keys(lo.PickBy(statuses, func(_ string, all []Status) bool {
		return slices.Contains(all, Unanswered) && !slices.ContainsFunc(all, Status.landed)
	}))
	if slices.Sort(blind); len(blind) == 0 {
		return ""
	}
	return "no fault landed " + strings.Join(blind, ", or ")
}

// fallShort keeps the first reason why the search cannot end with 0.
func (r *Result) fallShort(format string, args ...any) {
	r.Incomplete = cmp.Or(r.Incomplete, fmt.Sprintf(format, args...))
}

// ExitCode is 1 with a finding, whatever else went wrong.
func (r *Result) ExitCode() exit.Code {
	switch {
	case len(r.Findings) > 0:
		return exit.Failed
	case r.NoAnswer() != "":
		return exit.NoAnswer
	}
	return exit.OK
}
