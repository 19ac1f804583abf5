// Package compare says whether a run is worse than its baseline. It screens by
// the size of each difference, and spends further trials where the doubt is.
package compare

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/kubewedge/wedge/internal/exit"
	"github.com/kubewedge/wedge/internal/results"
	"github.com/kubewedge/wedge/scenarios"
)

// A Comparison is the content of comparison.json.
type Comparison struct {
	// Nights is how many the baseline pools. With none, verdicts decide.
	Nights int `json:"nights"`
	// Incomplete says why the candidate as a whole is no answer.
	Incomplete string `json:"incomplete,omitempty"`
	// Changes has an entry for every scenario and version, the most pressing first.
	Changes []Change `json:"changes"`
}

// FileName is a comparison's name in an output folder.
const FileName = "comparison.json"

// ExitCode is the answer for a script.
func (c *Comparison) ExitCode() exit.Code {
	code := exit.OK
	if c.Incomplete != "" {
		code = exit.NoAnswer
	}
	for _, change := range c.Changes {
		switch change.Status.ExitCode() {
		case exit.Failed:
			return exit.Failed
		case exit.NoAnswer:
			code = exit.NoAnswer
		}
	}
	return code
}

// Subjects lists those that have a status.
func (c *Comparison) Subjects(status Status) []results.Subject {
	var subjects []results.Subject
	for _, change := range c.Changes {
		if change.Status == status {
			subjects = append(subjects, change.Subject)
		}
	}
	return subjects
}

// A Baseline is what a run is held against.
type Baseline struct {
	// Nights are pooled. They go from the oldest to the newest.
	Nights []*results.Results
	// Excuse is as in a Rule.
	Excuse func(*results.Trial) string
}

// standard is true of the trials that set one. An accepted failure does not,
// or it would outlive its expiry date.
func standard(t *results.Trial) bool { return t.Counts() && t.Accepted == "" }

// Compare matches trials by scenario and version, whatever their components.
func (b Baseline) Compare(candidate *results.Results) *Comparison {
	var pooled, last results.Trials
	for _, night := range b.Nights {
		last = night.All().Where(standard)
		pooled = append(pooled, last...)
	}
	before, lately, after := pooled.BySubject(), last.BySubject(), candidate.Counted()
	groups := after.Repeats()
	rule := Rule{Among: max(len(before), len(groups)), Excuse: b.Excuse}

	c := &Comparison{Nights: len(b.Nights), Changes: []Change{}}
	for _, group := range groups {
		earlier := before[group[0].Subject()]
		// Only what the last night answered can vanish.
		if group.Worst() == scenarios.Skipped {
			earlier = lately[group[0].Subject()]
		}
		c.Changes = append(c.Changes, rule.Assess(nearest(earlier, group[0]), group))
	}
	// What one shard lacks may be in another.
	if candidate.Shard == nil {
		c.Changes = append(c.Changes, rule.vanished(last, after)...)
	}
	slices.SortStableFunc(c.Changes, func(a, b Change) int {
		return cmp.Or(a.Status.rank()-b.Status.rank(), a.Compare(b.Subject))
	})
	switch {
	case len(candidate.Missing) > 0:
		c.Incomplete = "missing: " + strings.Join(candidate.Missing, "; ")
	case candidate.Unfinished:
		c.Incomplete = "the run is incomplete, so trials are missing"
	case candidate.Qualify(exit.OK) != exit.OK:
		c.Incomplete = "a trial had a mishap"
	case len(after.Conclusive()) == 0:
		c.Incomplete = "no trial was conclusive"
	}
	return c
}

// nearest narrows a baseline to the trial's provider, its clock and then its components, where it has them.
func nearest(before results.Trials, like *results.Trial) results.Trials {
	for _, same := range []func(*results.Trial) bool{
		func(t *results.Trial) bool { return t.Provider == like.Provider },
		func(t *results.Trial) bool { return t.Fast() == like.Fast() },
		func(t *results.Trial) bool { return slices.Equal(t.With, like.With) },
	} {
		if narrowed := before.Where(same); len(narrowed) > len(narrowed.Ending(scenarios.Inconclusive)) {
			before = narrowed
		}
	}
	return before
}

// vanished finds what the last night tried and this one did not. To change the
// provider or the components loses nothing; to drop one of two venues does.
func (r Rule) vanished(last, now results.Trials) []Change {
	var changes []Change
	were, are := last.Conclusive().BySubject(), now.BySubject()
	for subject, trials := range were {
		old := trials.Repeats()
		if len(are[subject].Repeats()) >= len(old) {
			continue
		}
		for _, group := range old {
			gone := *group[0]
			if slices.ContainsFunc(are[subject], func(t *results.Trial) bool { return t.Venue() == gone.Venue() && slices.Equal(t.With, gone.With) }) {
				continue
			}
			c := changeOf(&gone, group, nil)
			c.Status, c.Reason = Vanished, "the baseline has it, and this run does not"
			gone.Outcome, gone.Violations = scenarios.Skipped, nil
			if excuse := r.excuse(&gone); excuse != "" {
				c.Status, c.Reason = Accepted, c.Reason+"; accepted: "+excuse
			}
			changes = append(changes, c)
		}
	}
	return changes
}

// A Rerun runs, for each change, as many more trials as it wants, and returns all results so far.
type Rerun func(ctx context.Context, doubts []Change) (*results.Results, error)

// MostRounds ends a confirmation whose trials keep coming out inconclusive.
const MostRounds = 5

// Confirm compares, and runs the suspects again until each is settled or has
// had its share of trials. Even with an error, it returns what is known.
func (b Baseline) Confirm(ctx context.Context, candidate *results.Results, rerun Rerun) (*Comparison, error) {
	c := b.Compare(candidate)
	for range MostRounds {
		doubts := slices.DeleteFunc(slices.Clone(c.Changes), func(change Change) bool { return change.Wanted == 0 })
		if len(doubts) == 0 {
			break
		}
		more, err := rerun(ctx, doubts)
		if more != nil {
			c = b.Compare(more)
		}
		if err != nil {
			return c, err
		}
	}
	return c, nil
}
