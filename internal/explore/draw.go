package explore

import (
	"fmt"
	"math"

	"github.com/samber/lo"
)

// A parent is a trial that passed, and to which a fault can be added.
type parent struct {
	Trial
	// moments are all that it had, and news those that no earlier trial did.
	moments, news []Moment
	// novelty counts the states and the moments that it was the first to reach.
	novelty int
}

// mostTries is how often draw tries for a trial that is sound and new.
const mostTries = 200

// draw adds a fault to an earlier trial. The more news that one brought, the likelier it is to be chosen.
func (p *plan) draw() (Trial, bool) {
	for try := range min(len(p.parents), 1) * mostTries {
		// Each choice is a race between lots. Unlike an index, its winner seldom changes with one more entry.
		lot := func(of any) float64 {
			return -math.Log(float64(p.hash(fmt.Sprint("draw ", p.draws, try), fmt.Sprint(of))|1) / math.MaxUint64)
		}
		from := least(p.parents, func(from parent) float64 { return lot(from.key()) / float64(1+4*from.novelty) })
		own := lo.Map(from.Faults, func(f Fault, _ int) Moment { return f.At })
		sources := [][]Moment{from.news, from.news, own, from.moments, p.moments}
		moments := sources[least(lo.Range(len(sources)), func(i int) float64 { return lot(i) })]
		if len(moments) == 0 {
			continue
		}
		at := least(moments, func(m Moment) float64 { return lot(m) })
		f := least(p.subject.faultsAt(at), func(f Fault) float64 { return lot(f) })
		f.Brief = (f.Kind == CutOff || f.Kind == PowerOff) && lot("brief") < lot("long")
		if t := p.extend(from.Trial, f); p.give(t) {
			// How often it is asked in vain depends on how many trials run at once.
			p.draws++
			return t, true
		}
	}
	return Trial{}, false
}

func least[T any](all []T, score func(T) float64) T {
	_, i := lo.MinIndex(lo.Map(all, func(one T, _ int) float64 { return score(one) }))
	return all[i]
}
