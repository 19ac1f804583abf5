package explore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// storageResources are those whose writes decide where a volume is.
var storageResources = []string{"persistentvolumeclaims", "persistentvolumes", "volumeattachments", "nodes", "pods"}

// aim lists every single fault, and the pairs that share a call of the backend.
func (p *plan) aim() {
	var central, redone []Trial
	// The others come in ranks: new calls about storage, then central calls in a later stage, then the rest.
	var others [3][]Trial
	seen := map[Call]bool{}
	for _, m := range p.moments {
		resource, _, _ := strings.Cut(m.Call.Resource, "/")
		singles, first := p.singles(m), !seen[m.Call]
		seen[m.Call] = true
		switch {
		case first && m.Call.central():
			// To the cluster, a machine without power is much like one that is lost or cut off.
			late, early := lo.FilterReject(singles, func(t Trial, _ int) bool { return t.has(PowerOff) })
			central, others[1] = append(central, early...), append(others[1], late...)
		case first && (m.Call.Disks != "" || slices.Contains(storageResources, resource)):
			others[0] = append(others[0], singles...)
		case m.Call.central():
			others[1] = append(others[1], singles...)
		default:
			others[2] = append(others[2], singles...)
		}
		if first && m.Call.ofBackend() {
			redone = append(redone, p.pairs(m)...)
		}
	}
	p.resting, p.central, p.redone = p.mine(p.singles(atRest)), p.mine(p.spread(central)), p.mine(p.spread(redone))
	p.others = p.mine(slices.Concat(p.spread(others[0]), p.spread(others[1]), p.spread(others[2])))
}

func (p *plan) singles(m Moment) []Trial {
	return lo.Map(p.subject.faultsAt(m), func(f Fault, _ int) Trial { return trialOf(p.life, f) })
}

// pairs take away the node or the claim, and then make the caller begin again.
func (p *plan) pairs(m Moment) (all []Trial) {
	faults := p.subject.faultsAt(m)
	for _, change := range faults {
		for _, setback := range faults {
			changes := change.Kind == LoseNode || change.Kind == DeleteClaim
			if changes && slices.Contains([]Kind{Restart, Fail, LoseReply}, setback.Kind) && !setback.inCloud() {
				all = append(all, trialOf(p.life, change, setback))
			}
		}
	}
	return all
}

// mine keeps this shard's trials. It needs no other shard to have seen the same calls.
func (p *plan) mine(trials []Trial) []Trial {
	return lo.Filter(trials, func(t Trial, _ int) bool {
		return p.shard.Of == 0 || p.hash("shard", t.key())%uint64(p.shard.Of) == uint64(p.shard.Index-1)
	})
}

// spread orders trials so that each has the moment and the kinds of fault that have had the fewest turns so far.
// A fault that its moment has already had, as part of another pair, waits for those that it has not.
func (p *plan) spread(trials []Trial) (ordered []Trial) {
	type candidate struct {
		Trial
		traits [2]string
		hash   uint64
	}
	left := lo.Map(trials, func(t Trial, _ int) candidate {
		kinds := lo.Map(t.Faults, func(f Fault, _ int) Kind { return f.Kind })
		moments := lo.Map(t.Faults, func(f Fault, _ int) Moment { return f.At })
		return candidate{t, [2]string{fmt.Sprint(kinds), fmt.Sprint(moments)}, p.hash("order", t.key())}
	})
	slices.SortFunc(left, func(a, b candidate) int { return cmp.Compare(a.hash, b.hash) })
	turns := map[string]int{}
	had := func(c candidate) int { return turns[c.traits[0]] + turns[c.traits[1]] }
	tried := map[Fault]int{}
	repeats := func(c candidate) int { return lo.SumBy(c.Faults, func(f Fault) int { return tried[f] }) }
	for len(left) > 0 {
		next, i := lo.MinIndexBy(left, func(a, b candidate) bool {
			return cmp.Or(cmp.Compare(repeats(a), repeats(b)), cmp.Compare(had(a), had(b))) < 0
		})
		for _, f := range next.Faults {
			tried[f]++
		}
		turns[next.traits[0]]++
		turns[next.traits[1]]++
		ordered, left = append(ordered, next.Trial), slices.Delete(left, i, i+1)
	}
	return ordered
}
