package explore

import (
	"context"
	"errors"
	"slices"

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

// examine finds out what each of a trial's failures is, unless an earlier one explains it.
func (s *Search) examine(ctx context.Context, t *planned) error {
	for _, f := range t.failures {
		c := suspect{Trial: t.upTo(f.stage), failed: f, number: t.number}
		known := s.result.explaining(c.cause(), Findings)
		doubt := s.result.explaining(c.cause(), Unconfirmed)
		if known == nil && doubt != nil && doubt.Trials >= mostAttempts {
			known = doubt
		}
		if known != nil {
			known.Trials++
			continue
		}
		// What has been seen is kept, whatever cuts the examination short.
		err := s.investigate(ctx, c)
		if errors.Is(err, errSpent) {
			err = s.doubt(c, "the budget ran out before it was confirmed")
		} else if err != nil {
			err = errors.Join(err, s.doubt(c, "the search was cut short before it was confirmed"))
		}
		if err != nil {
			return err
		}
	}
	if s.Progress != nil {
		s.Progress(&s.result)
	}
	return nil
}

// mostAttempts is how many failures of one cause are examined, if none of them repeats.
const mostAttempts = 3

func (s *Search) investigate(ctx context.Context, c suspect) error {
	// One run on stock Kubernetes spares the rest, if it is likely to fail too or there is no budget for more.
	known := s.result.explaining(c.cause(), Stock)
	if known != nil && s.Subject.stock() {
		known.Trials++
		return nil
	}
	if !s.Subject.stock() && (known != nil || s.left() < proof) {
		if stock, err := s.onStock(ctx, c, 1); err != nil {
			return err
		} else if c.noWorseThan(stock) {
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
		if err != nil || s.left() <= lo.Ternary(s.Subject.stock(), confirmations, proof) {
			return false, err
		}
		o, err := s.runUntilAnswered(ctx, Job{Scenario: scenario, Trial: less})
		f, fails := o.shows(c.Symptom)
		if fails {
			c.Trial, c.failed, c.seen = less, f, &o
		}
		return fails, err
	})
	return c, err
}

// prove files a suspect as a finding or as stock behaviour, or else says what is in doubt.
func (s *Search) prove(ctx context.Context, c suspect) (doubt string, err error) {
	if known := s.result.related(c.cause(), lo.Ternary(s.Subject.stock(), Stock, Findings)); known != nil {
		known.absorb(c.cause())
		return "", nil
	}
	var stock observation
	if !s.Subject.stock() {
		switch stock, err = s.onStock(ctx, c, 2); {
		case err != nil:
			return "", err
		case c.noWorseThan(stock):
			return "", s.noteStock(c, stock)
		case !stock.answered() && !stock.didNotApply():
			return "the trial on stock Kubernetes gave no answer: " + stock.result.Reason, nil
		}
	}
	last, doubt, err := s.confirm(ctx, c)
	switch {
	case doubt != "" || err != nil:
		return doubt, err
	case s.Subject.stock():
		return "", s.noteStock(c, last)
	}
	c.failed, _ = last.shows(c.Symptom)
	return "", s.noteFinding(ctx, c, stock)
}

// onStock runs the suspect without what is under test, up to so many times, in case it passes by luck.
func (s *Search) onStock(ctx context.Context, c suspect, times int) (o observation, _ error) {
	t := s.Subject.onStock(c.Trial)
	scenario, err := s.Subject.plain(t, c.Symptom)
	for i := 0; i < times && err == nil && !c.noWorseThan(o); i++ {
		o, err = s.runUntilAnswered(ctx, Job{Scenario: scenario, Trial: t, Repeat: i, Stock: true})
	}
	return o, err
}

// noWorseThan reports whether another run broke the same rule, or failed in any way where this was only stuck.
func (c suspect) noWorseThan(other observation) bool {
	return slices.ContainsFunc(other.failures, func(f failed) bool { return c.Rule == "" || f.Rule == c.Rule })
}
