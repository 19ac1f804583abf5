package explore

import (
	"slices"

	"github.com/samber/lo"
)

// smaller lists sound trials with less in them, the boldest first. failing is the stage in which the symptom showed.
func smaller(t Trial, failing Stage) []Trial {
	needed := func(stage Stage, _ int) bool {
		return t.faulted(stage) || stage == ScaleDown && t.faulted(ScaleUp) || len(t.Faults) == 0 && stage == failing
	}
	all := []Trial{{lo.Filter(t.Stages, needed), t.Faults}}
	for i := range t.Faults {
		// The life with no fault at all has been run already.
		if len(t.Faults) > 1 {
			all = append(all, Trial{t.Stages, slices.Delete(slices.Clone(t.Faults), i, i+1)})
		}
	}
	// It may not matter when the fault comes.
	if len(t.Faults) == 1 && t.Faults[0].At != atRest {
		if f := t.Faults[0]; f.Kind.changesWorld() || f.Kind == Restart {
			f.At = atRest
			later := lo.Filter(t.Stages, func(stage Stage, _ int) bool { return stage > Write && !t.faulted(stage) })
			all = append(all, Trial{append([]Stage{Write}, later...), []Fault{f}})
		}
	}
	for _, stage := range slices.Backward(t.Stages) {
		all = append(all, Trial{lo.Without(t.Stages, stage), t.Faults})
	}
	return lo.Filter(all, func(less Trial, _ int) bool { return less.sound() && less.key() != t.key() })
}

// shrink goes on to each smaller trial that still fails, until there is none. It asks about no trial twice.
func shrink(t Trial, failing Stage, fails func(Trial) (bool, error)) error {
	asked := map[string]bool{}
	for left := smaller(t, failing); len(left) > 0; {
		less := left[0]
		if left = left[1:]; asked[less.key()] {
			continue
		}
		asked[less.key()] = true
		if still, err := fails(less); err != nil {
			return err
		} else if still {
			left = smaller(less, failing)
		}
	}
	return nil
}
