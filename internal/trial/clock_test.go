package trial

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/component"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/scenarios"
)

func TestOnlyWhatCannotBeSeenKeepsAWholeTrialInRealTime(t *testing.T) {
	backends := []component.Backend{{Address: "array.example:443"}}
	for name, c := range map[string]struct {
		requires  string
		with      component.Component
		why       string
		uncovered *results.Uncovered
	}{
		"a component":                     {with: component.Component{Name: "patient"}},
		"a backend, on the author's word": {with: component.Component{Name: "quick", Backends: backends, FastClock: true}},
		"a backend": {
			with: component.Component{Name: "driver", Backends: backends},
			why:  "driver talks to array.example:443", uncovered: &results.Uncovered{Components: []string{"driver"}},
		},
		"the scenario's word": {requires: "it says so", why: "it says so", uncovered: &results.Uncovered{Scenario: true}},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			at := func(rate int, unavailable error) results.Trial {
				r := Request{Scenario: &scenarios.Scenario{}, Result: results.Trial{Clock: 1}}
				r.Scenario.Requires.RealTime = c.requires
				r.SetClock(rate, unavailable, []*component.Component{&c.with})
				return r.Result
			}
			for asked, want := range map[int]int{0: AutoRate, 10: 10, 10 * AutoRate: AutoRate} {
				if c.why != "" {
					want = 1
				}
				g.Expect(at(asked, nil)).To(And(HaveField("Clock", want), HaveField("RealTime", ContainSubstring(c.why))))
			}
			// A host that lacks the faster clock adds nothing to what is uncovered, and takes nothing away.
			g.Expect(at(0, errors.ErrUnsupported)).To(And(HaveField("Clock", 1), HaveField("Uncovered", Equal(c.uncovered))))
		})
	}
}
