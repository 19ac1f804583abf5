package explore

import (
	"context"
	"errors"
	"fmt"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"

	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/scenarios"
)

// confirm runs the suspect's own file, with successive seeds, until it has failed often enough.
func (s *Search) confirm(ctx context.Context, c suspect) (last observation, doubt string, err error) {
	scenario, err := s.Subject.plain(c.Trial, c.Symptom)
	if err != nil {
		return last, "", err
	}
	runs := make([]observation, confirmations)
	var group errgroup.Group
	for i := range runs {
		if i == 0 && c.seen != nil {
			runs[0] = *c.seen
			continue
		}
		group.Go(func() error {
			return exit.CatchPanic(func() (err error) {
				runs[i], err = s.runUntilAnswered(ctx, Job{Scenario: scenario, Trial: c.Trial, Repeat: i})
				return err
			})
		})
	}
	if err := group.Wait(); err != nil {
		return last, "", err
	}
	failing := lo.CountBy(runs, func(o observation) bool {
		_, fails := o.shows(c.Symptom)
		return fails
	})
	if failing < confirmations {
		doubt = fmt.Sprintf("it failed again in only %d of %d trials", failing, confirmations)
	}
	return runs[0], doubt, nil
}

// noteFinding looks for a control that passes. The finding stands even if there is none.
func (s *Search) noteFinding(ctx context.Context, c suspect, stock observation) error {
	scenario, err := s.Subject.plain(c.Trial, c.Symptom)
	if err != nil {
		return err
	}
	scenario.Expect = s.Subject.asFloor(s.Subject.shouldHold(c.Symptom, stock))
	var cutShort error
	doubt := "no control was seen to pass"
	for _, control := range s.Subject.controls(c.Trial) {
		variant := *scenario
		variant.Control = control
		if err := variant.Complete(); err != nil {
			return err
		}
		var o observation
		o, cutShort = s.runUntilAnswered(ctx, Job{Scenario: &variant, Trial: c.Trial, Control: true})
		if cutShort != nil {
			break
		}
		if o.passed() && o.result.Outcome == scenarios.Unaffected {
			scenario, doubt = &variant, ""
			break
		}
	}
	f, err := newFinding(c, scenario)
	f.Doubt = doubt
	if err == nil {
		err = s.file(Findings, f)
	}
	// The end of the budget, or an interrupt, must not turn a finding into a doubt.
	return errors.Join(err, lo.Ternary(errors.Is(cutShort, errSpent) || ctx.Err() != nil, nil, cutShort))
}

// shouldHold asks that the cluster settles, however long that takes, or else that it does no worse than stock.
func (s Subject) shouldHold(symptom Symptom, stock observation) (all []scenarios.Expectation) {
	// A stuck trial would meet the expectation of any failure.
	if len(stock.failures) > 0 && symptom.Rule != "" {
		return whatHappened(stock)
	}
	if stock.result.Outcome != scenarios.Unaffected {
		return []scenarios.Expectation{{Outcome: scenarios.Recovered}}
	}
	for _, c := range s.Components {
		all = append(all, scenarios.Expectation{With: c.Name, Outcome: scenarios.Recovered})
	}
	return append(all, scenarios.Expectation{Outcome: scenarios.Unaffected})
}

// asFloor lets an autoscaler do better. The scenario requires it, so that takes an expectation that names it.
func (s Subject) asFloor(all []scenarios.Expectation) []scenarios.Expectation {
	named := all[0]
	if s.Autoscaler == "" || named.With != "" {
		return all
	}
	named.With = s.Autoscaler
	return append([]scenarios.Expectation{named}, all...)
}

func whatHappened(o observation) []scenarios.Expectation {
	rules := append(o.result.BrokenRules(), "", "")
	return []scenarios.Expectation{{Outcome: o.failures[0].outcome(), Rule: rules[0], Also: rules[1]}}
}

// doubt files a failure that could not be proved.
func (s *Search) doubt(c suspect, why string) error {
	if known := s.result.having(c.cause(), Unconfirmed); known != nil {
		known.Trials++
		return nil
	}
	scenario, err := s.Subject.plain(c.Trial, c.Symptom)
	if err != nil {
		return err
	}
	scenario.Expect = s.Subject.asFloor([]scenarios.Expectation{{Outcome: scenarios.Recovered}})
	f, err := newFinding(c, scenario)
	if f.Doubt = why; err != nil {
		return err
	}
	return s.file(Unconfirmed, f)
}

func (s *Search) file(list List, f *Finding) error {
	f.ProvedAt = int(s.begun.Load())
	s.result.add(list, f)
	if err := s.keep(); err != nil {
		return err
	}
	if s.Found != nil {
		s.Found(list, f)
	}
	return nil
}
