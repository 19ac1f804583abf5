package explore

import (
	"cmp"
	"context"
	"errors"

	"github.com/samber/lo"
)

// A suspect is a failure under examination.
type suspect struct {
	Trial
	failed
	// number is that of the trial in which it first showed.
	number int
	// seen is the latest run of this very trial in its plain form, if there has been one.
	seen *observation
}

func (c suspect) cause() Cause { return causeOf(c.Trial, c.Symptom) }

// examine finds out what each of a trial's failures is.
func (s *Search) examine(ctx context.Context, t *planned) (err error) {
	harms := false
	for _, f := range t.failures {
		c := suspect{Trial: t.Trial.upTo(f.stage), failed: f, number: t.number}
		// What does not settle after harm that is a finding is part of that finding.
		if f.Rule != "" || !harms {
			err = cmp.Or(err, s.account(ctx, c))
		}
		harms = harms || s.result.explaining(c.cause(), s.result.proven()) != nil
	}
	if s.Progress != nil {
		s.Progress(&s.result)
	}
	return err
}

// mostAttempts is how many failures of one cause are examined, if none of them repeats.
const mostAttempts = 3

// account counts a failure that an earlier one explains, and files any other, whatever cuts its examination short.
func (s *Search) account(ctx context.Context, c suspect) error {
	known := s.result.explaining(c.cause(), s.result.proven())
	if doubt := s.result.having(c.cause(), Unconfirmed); known == nil && doubt != nil && doubt.Trials >= mostAttempts {
		known = doubt
	}
	if known != nil {
		known.Trials++
		return nil
	}
	err := s.investigate(ctx, c)
	if errors.Is(err, errSpent) {
		return s.doubt(c, "the budget ran out before it was confirmed")
	} else if err != nil {
		return errors.Join(err, s.doubt(c, "the search was cut short before it was confirmed"))
	}
	return nil
}

func (s *Search) investigate(ctx context.Context, c suspect) error {
	// One run on stock Kubernetes spares the rest, if it is likely to fail too or there is no budget for more.
	if !s.Subject.stock() && (s.result.explaining(c.cause(), Stock) != nil || s.left() < proof) {
		if stock, err := s.onStock(ctx, c, 1); err != nil {
			return err
		} else if _, asBad := c.asBadIn(stock); asBad {
			return s.noteStock(c, stock)
		}
	}
	tried, err := s.shrink(ctx, c)
	if err != nil {
		return err
	}
	// The smallest may have failed by luck, so the trial as it was found gets its chance too.
	var doubt string
	for _, c := range lo.UniqBy([]suspect{tried, c}, suspect.key) {
		if doubt, err = s.prove(ctx, c); err != nil || doubt == "" {
			return err
		}
	}
	return s.doubt(c, doubt)
}

func (s *Search) shrink(ctx context.Context, c suspect) (suspect, error) {
	err := shrink(c.Trial, c.stage, func(less Trial) (bool, error) {
		scenario, err := s.Subject.plain(less, c.Symptom)
		if err != nil || s.left() <= s.proof() {
			return false, err
		}
		o, err := s.runUntilAnswered(ctx, Job{Scenario: scenario, Trial: less})
		_, fails := o.shows(c.Symptom)
		if fails {
			c.Trial, c.seen = less, &o
		}
		return fails, err
	})
	return c, err
}

// prove files a suspect as a finding or as stock behaviour, or else says what is in doubt.
func (s *Search) prove(ctx context.Context, c suspect) (doubt string, err error) {
	var stock observation
	if !s.Subject.stock() {
		if stock, err = s.onStock(ctx, c, 2); err != nil {
			return "", err
		} else if _, asBad := c.asBadIn(stock); asBad {
			return "", s.noteStock(c, stock)
		} else if !stock.whole() {
			return "the trial on stock Kubernetes gave no answer: " + stock.why(), nil
		}
	}
	last, doubt, err := s.confirm(ctx, c)
	switch {
	case doubt != "" || err != nil:
		return doubt, err
	case s.Subject.stock():
		return "", s.noteStock(c, last)
	}
	// The symptom stays as the plan's trial had it, since that is what later ones are compared with.
	again, _ := last.shows(c.Symptom)
	c.reason = again.reason
	return "", s.noteFinding(ctx, c, stock)
}
