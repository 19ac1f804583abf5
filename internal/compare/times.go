package compare

import (
	"fmt"
	"strings"

	"github.com/kubewedge/wedge/internal/results"
	"github.com/kubewedge/wedge/scenarios"
)

// glance is the slowdown that earns a second look: one lucky trial can make
// a real regression seem that small.
const glance = 1.1

func pace(t *results.Trial) string { return fmt.Sprintf("%s at clock %d", t.Provider, t.Clock) }

// times compares recoveries, each with those of the same provider and clock.
func (r Rule) times(c *Change) {
	before, after := c.Before.Trials.Ending(scenarios.Recovered), c.After.Trials.Ending(scenarios.Recovered)
	if len(before) == 0 {
		return
	}
	for _, p := range after.Distinct(pace) {
		same := func(t *results.Trial) bool { return pace(t) == p }
		if was := before.Where(same); len(was) > 0 {
			c.take(r.speed(was.Recoveries(), after.Where(same).Recoveries()))
		} else {
			c.Notes = append(c.Notes, fmt.Sprintf("recovery times were not compared: these are from %s, and the baseline's from %s",
				p, strings.Join(before.Distinct(pace), " and ")))
		}
	}
}

func (r Rule) speed(before, after []float64) finding {
	was, is := results.Median(before), results.Median(after)
	f := finding{status: Unchanged, reason: fmt.Sprintf("recovery takes %s, against %s (%+.0f%%)", results.Duration(is), results.Duration(was), 100*(is/max(was, 1)-1))}
	enough := len(after) >= secondLook
	switch slower, faster := results.Slower(was, is), results.Slower(is, was); {
	case slower && enough && r.significant(trimmedT(before, after)):
		f.status = Regression
	case slower:
		f.status, f.wanted = Suspect, wanted(len(after))
	case faster && enough && r.significant(trimmedT(after, before)):
		f.status = Improvement
	case faster:
		f.status = Promising
	case is >= was*glance && is >= was+results.SlowerSeconds && !enough:
		f.wanted = secondLook - len(after)
	}
	return f
}
