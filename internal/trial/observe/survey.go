package observe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/kubewedge/wedge/internal/base/patience"
	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/model/condition"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/protocol"
	"github.com/kubewedge/wedge/scenarios"
)

const (
	surveyPeriod = 250 * time.Millisecond
	// staleAfter is how far cluster time may skip beyond the start of the latest look.
	staleAfter = 3 * time.Second
	// diskPeriod is for changes that the backend's journal does not tell of.
	diskPeriod = 5 * time.Second
	// longestBlindness allows for a machine that is shutting down, and is not yet known to be off.
	longestBlindness = 30 * time.Second
)

// Surveys records what the scenario's conditions read beyond the usual objects, until ctx ends. disks may be nil.
// It sets the testbed's Surveyor, through which later conditions add to that.
func Surveys(ctx context.Context, s *testbed.Testbed, scenario *scenarios.Scenario, disks machine.CloudDisks) error {
	surveyor := &surveyor{
		Testbed: s, backend: disks, watches: &watches{Testbed: s, lasting: ctx},
		turn: make(chan struct{}, 1), hurry: make(chan struct{}, 1),
	}
	s.Surveyor = surveyor
	if err := surveyor.can(scenario.Reads()); err != nil {
		return err
	}
	surveyor.want(scenario.JudgeReads())
	s.History.Observe(func(r history.Record) {
		if r.Disk != nil {
			surveyor.disksListed.Store(nil)
		}
	})
	go surveyor.keepLooking(ctx)
	return nil
}

type surveyor struct {
	*testbed.Testbed
	backend machine.CloudDisks
	watches *watches
	// turn is held for a look, and guards reads and watches.
	turn  chan struct{}
	reads condition.Reads
	hurry chan struct{}

	// polling is set once there is something that cannot be watched.
	polling atomic.Bool
	// lookedAt is the cluster time at which the latest whole look began.
	lookedAt    atomic.Int64
	disksListed atomic.Pointer[time.Duration]
}

func (s *surveyor) can(reads condition.Reads) error {
	if reads.Disks && s.backend == nil {
		return testbed.Unsupported("a condition reads disks, and wedge cannot see into this driver's backend")
	}
	return s.MaySurvey(reads)
}

func (s *surveyor) want(more condition.Reads) {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	r := &s.reads
	r.Mounts, r.Sizes, r.Disks = r.Mounts || more.Mounts, r.Sizes || more.Sizes, r.Disks || more.Disks
	r.Kinds = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.Kinds, more.Kinds))))
	s.polling.Store(r.Mounts || r.Disks)
}

func (s *surveyor) Survey(ctx context.Context, reads condition.Reads) error {
	if err := s.can(reads); err != nil {
		return err
	}
	s.want(reads)
	if reads.Disks {
		s.disksListed.Store(nil)
	}
	return patience.Poll(ctx, longestBlindness, func(ctx context.Context) error {
		return s.look(ctx, func(ctx context.Context) error { return s.watches.catchUp(ctx, reads.Kinds) })
	})
}

func (s *surveyor) Fresh(now time.Duration) bool {
	if !s.polling.Load() {
		return true
	}
	// Asking early lets the clock run on while the next look is taken.
	age := now - time.Duration(s.lookedAt.Load())
	if age > staleAfter-time.Second {
		select {
		case s.hurry <- struct{}{}:
		default:
		}
	}
	return age <= staleAfter
}

func (s *surveyor) keepLooking(ctx context.Context) {
	ticker := time.NewTicker(surveyPeriod)
	defer ticker.Stop()
	// The clock must not wait for a look that will never come.
	defer s.polling.Store(false)
	for seen := time.Now(); ; {
		select {
		case <-ticker.C:
		case <-s.hurry:
		case <-ctx.Done():
			return
		}
		phase := history.Look(s.History, func(v *history.View) history.Phase { return v.Phase })
		if phase == history.CleaningUp {
			return
		}
		switch err := s.look(ctx, func(ctx context.Context) error { return s.watches.start(ctx, s.reads.Kinds) }); {
		case errors.Is(err, errNotServed) && phase == history.Observing:
			s.Abort(ctx, history.Infrastructure, err)
			return
		case err == nil || errors.Is(err, errNotServed): // A component or a step may yet define the kind.
			seen = time.Now()
		case time.Since(seen) > longestBlindness:
			s.Abort(ctx, history.Unobserved, fmt.Errorf("wedge could not see what a condition reads: %w", err))
			return
		}
	}
}

// look records what has changed of the mounts and disks, and then sees to the watches.
func (s *surveyor) look(ctx context.Context, watches func(context.Context) error) error {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	ctx, cancel := context.WithTimeout(ctx, longestBlindness)
	defer cancel()
	began := s.History.Now()
	if s.reads.Mounts {
		if err := surveyMounts(ctx, s.Testbed, s.reads.Sizes); err != nil {
			return err
		}
	}
	if last := s.disksListed.Load(); s.reads.Disks && (last == nil || began-*last > diskPeriod) {
		if err := s.surveyDisks(ctx); err != nil {
			return err
		}
	}
	s.lookedAt.Store(int64(began))
	return watches(ctx)
}

func (s *surveyor) surveyDisks(ctx context.Context) error {
	s.disksListed.Store(new(s.History.Now()))
	disks, err := s.backend.List(ctx)
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		s.disksListed.Store(nil)
		return fmt.Errorf("listing the backend's disks: %w", err)
	}
	slices.SortFunc(disks, func(a, b protocol.Disk) int { return strings.Compare(a.ID, b.ID) })
	listing := history.Record{Survey: &history.Survey{Disks: &history.Backend{Disks: disks}}}
	s.History.AppendIf(listing, func(v *history.View, _ time.Duration) bool {
		return !equality.Semantic.DeepEqual(v.ListedDisks(), disks)
	})
	return nil
}
