package explore

import (
	"cmp"
	"slices"

	"github.com/samber/lo"
)

// Merge joins the results of shards. Of those with the same cause, it keeps the one with the fewest steps.
func Merge(shards ...*Result) *Result {
	merged := newResult(shards[0].Seed, true)
	merged.Unchecked = shards[0].Unchecked
	for _, r := range shards {
		merged.Trials += r.Trials
		merged.Planned += r.Planned
		merged.Answered += r.Answered
		merged.Incomplete, merged.OnlyStock = cmp.Or(merged.Incomplete, r.Incomplete), merged.OnlyStock && r.OnlyStock
		merged.Unchecked = lo.PickByKeys(merged.Unchecked, lo.Keys(r.Unchecked))
		for _, row := range r.Coverage {
			merged.addRow(row)
		}
	}
	for _, list := range []List{Unconfirmed, Stock, Findings} {
		all := lo.FlatMap(shards, func(r *Result, _ int) []*Finding { return *r.list(list) })
		slices.SortStableFunc(all, func(a, b *Finding) int { return cmp.Compare(a.Steps, b.Steps) })
		for _, f := range all {
			if kept := merged.having(f.Cause, list); kept != nil {
				kept.Trials += f.Trials
			} else {
				merged.add(list, new(*f))
			}
		}
	}
	return &merged
}
