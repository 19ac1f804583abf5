package explore

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/samber/lo"
)

// A Shard is a share of the plan. The zero value is all of it.
type Shard struct{ Index, Of int }

// A plan says which trial comes next. It depends on the seed, and on what it has been told of earlier trials.
type plan struct {
	subject Subject
	seed    int64
	shard   Shard
	// life has the stages that settle with no fault, and moments are their calls.
	life    []Stage
	moments []Moment

	// resting are the faults that need no call. central are single faults at the calls that matter most, and others
	// at the rest. redone are pairs that make a caller redo its work in a changed world. followUps aim at
	// calls that a component makes only after another fault.
	resting, central, redone, others, followUps []Trial
	turn                                        int

	draws   int
	parents []parent
	// given has the keys of the trials so far, calls the moments that have been seen, and states the outlines.
	given, calls, states map[string]bool
	// racy has the repeated requests for which a trial has waited in vain.
	racy []Moment
}

// newPlan takes what the life with no fault has shown.
func newPlan(subject Subject, seed int64, shard Shard, life observation) *plan {
	p := &plan{
		subject: subject, seed: seed, shard: shard, life: life.settled, moments: life.moments,
		given: map[string]bool{}, calls: map[string]bool{}, states: map[string]bool{},
	}
	p.novelty(life)
	p.aim()
	return p
}

// next takes from the lists in turn, so that a small budget reaches some of each. It reports false if all are empty.
func (p *plan) next() (Trial, bool) {
	from := func(list *[]Trial) func() (Trial, bool) {
		return func() (t Trial, found bool) {
			for !found && len(*list) > 0 {
				t, *list = (*list)[0], (*list)[1:]
				found = p.give(t)
			}
			return t, found
		}
	}
	if t, found := from(&p.resting)(); found {
		return t, true
	}
	central, redone, followUps := from(&p.central), from(&p.redone), from(&p.followUps)
	turns := []func() (Trial, bool){central, redone, followUps, from(&p.others), central, redone, followUps, p.draw}
	for range turns {
		p.turn++
		if t, found := turns[(p.turn-1)%len(turns)](); found {
			return t, true
		}
	}
	return Trial{}, false
}

// give reports whether the trial is worth running, and new.
func (p *plan) give(t Trial) bool {
	racy := slices.ContainsFunc(t.Faults, func(f Fault) bool { return slices.ContainsFunc(p.racy, f.At.same) })
	if racy || !t.sound() || p.given[t.key()] {
		return false
	}
	p.given[t.key()] = true
	return true
}

// learn takes a trial that has run. One that has failed leads nowhere: more faults would only hide its cause.
// So what it has reached is still news when another trial does.
func (p *plan) learn(t Trial, o observation) {
	if o.missed() && len(t.Faults) == 1 && t.Faults[0].At.Call.Nth > 1 {
		p.racy = append(p.racy, t.Faults[0].At)
	}
	if !o.passed() || len(t.Faults) == mostFaults {
		return
	}
	// One more request of a kind, in a stage with no fault, came of a race. It is unlikely to be made again.
	o.moments = lo.Reject(o.moments, func(m Moment, _ int) bool { return m.Call.Nth > 1 && !t.faulted(m.Stage) })
	var news []Moment
	for _, m := range o.moments {
		if !p.calls[m.String()] {
			news = append(news, m)
		}
	}
	p.parents = append(p.parents, parent{t, o.moments, news, p.novelty(o)})
	var followUps []Trial
	for _, m := range news {
		for _, f := range p.subject.faultsAt(m) {
			if m.Call.underTest() && !f.Kind.changesWorld() {
				followUps = append(followUps, p.extend(t, f))
			}
		}
	}
	p.followUps = append(p.followUps, p.spread(followUps)...)
}

// novelty counts the states and the moments of a trial that no earlier one had.
func (p *plan) novelty(o observation) int {
	before := len(p.states) + len(p.calls)
	for state := range o.states {
		p.states[state] = true
	}
	for _, m := range o.moments {
		p.calls[m.String()] = true
	}
	return len(p.states) + len(p.calls) - before
}

func (p *plan) extend(t Trial, f Fault) Trial {
	return trialOf(p.life, append(slices.Clone(t.Faults), f)...)
}

// hash stands in for random numbers, so that one more call in a history does not change the rest of the plan.
func (p *plan) hash(purpose, key string) uint64 {
	sum := sha256.Sum256(fmt.Appendln(nil, p.seed, purpose, key))
	return binary.BigEndian.Uint64(sum[:])
}
