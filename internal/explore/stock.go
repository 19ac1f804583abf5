package explore

import (
	"context"
	"slices"

	"github.com/samber/lo"
)

// onStock runs the suspect without what is under test, up to so many times, in case it passes by luck.
// It stops at a run that does as badly, or that does not tell.
func (s *Search) onStock(ctx context.Context, c suspect, times int) (o observation, err error) {
	for i := range times {
		near := nearest{Subject: s.Subject, life: s.life, later: i > 0}
		if o, err = s.runOnStock(ctx, c, near.trial(c.Trial), i); err == nil && o.missed() {
			near.loosely = true
			o, err = s.runOnStock(ctx, c, near.trial(c.Trial), i)
		}
		if _, asBad := c.asBadIn(o); err != nil || asBad || !o.whole() {
			break
		}
	}
	return o, err
}

func (s *Search) runOnStock(ctx context.Context, c suspect, t Trial, repeat int) (observation, error) {
	scenario, err := s.Subject.WithOwnNodes().plain(t, c.Symptom)
	// Harm ends a plain trial before it is known whether it would settle.
	if c.Rule == "" {
		scenario, err = s.Subject.WithOwnNodes().traced(t, c.name())
	}
	if err != nil {
		return observation{}, err
	}
	return s.runUntilAnswered(ctx, Job{Scenario: scenario, Trial: t, Repeat: repeat, Stock: true})
}

// leftovers are in the order in which a history names them. One that never goes keeps the later ones from going.
var leftovers = []string{"workload", "pod", "claim", "attachment", "volume", "node"}

// asBadIn finds in another run the same rule broken, or at least as much left unsettled.
func (s Symptom) asBadIn(other observation) (failed, bool) {
	return lo.Find(other.failures, func(f failed) bool {
		return f.Rule == s.Rule && slices.Index(leftovers, f.Left) <= slices.Index(leftovers, s.Left)
	})
}

// noteStock files a scenario that expects what stock Kubernetes did, as those of the catalogue do.
func (s *Search) noteStock(c suspect, stock observation) error {
	cause := c.cause()
	if known := s.result.explaining(cause, Stock); known != nil {
		known.Trials++
		return nil
	}
	c.failed, _ = c.asBadIn(stock)
	c.Trial = stock.trial.upTo(c.stage)
	scenario, err := s.Subject.WithOwnNodes().plain(c.Trial, c.Symptom)
	if err != nil {
		return err
	}
	// By this name the report finds its timeline.
	scenario.Name, scenario.Expect = stock.result.Scenario, whatHappened(stock)
	f, err := newFinding(c, scenario)
	if err != nil {
		return err
	}
	f.Cause, f.Like = cause, likeness(c.Trial, c.Symptom, stock.result.Kubernetes)
	return s.file(Stock, f)
}
