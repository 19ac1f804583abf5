package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync"
	"time"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/machine/capacity"
)

// fit decides how many trials run at once, and fails if the machine has no room for one.
func (r *Run) fit(p *plan, entries []entry) error {
	// Starting is what takes the processors.
	p.gate = newGate(1, max(1, runtime.GOMAXPROCS(0)*3/4))
	costs := r.Provider.Traits().Costs
	if costs == nil {
		return nil
	}
	sizes := lo.Map(entries, func(e entry, _ int) capacity.Size { return capacity.SizeOf(e.request.Scenario) })
	room, shortage, err := roomFor(sizes, capacity.Limits(*costs), cmp.Or(r.Parallel, costs.Trials(0)), r.Parallel > 0)
	p.room, p.gate.parallel, p.shortage = room, room, shortage
	// A cluster that waits for a processor goes through its periodic work at every small jump, so
	// one trial too many makes them all cost more. Those in real time are nearly idle once started.
	if r.Parallel == 0 && lo.SomeBy(entries, func(e entry) bool { return e.request.Result.Fast() }) {
		p.gate.assured, p.gate.spare = runtime.GOMAXPROCS(0), new(capacity.Load).TakeSpare
	}
	return err
}

// roomFor lowers wanted to what every limit allows. One who insists is overruled only by the limits that are certain.
func roomFor(sizes []capacity.Size, limits []capacity.Limit, wanted int, insisted bool) (room int, why string, err error) {
	room = min(wanted, len(sizes))
	for _, limit := range limits {
		if !limit.Rough {
			err = errors.Join(err, limit.Check(sizes))
		}
		if allowed := max(1, limit.Room(sizes)); allowed < room && (!limit.Rough || !insisted) {
			room, why = allowed, fmt.Sprintf("There is room for only %d at once: %s", allowed, limit.Explain(sizes))
		}
	}
	return room, why, err
}

// pace runs fewer trials at once on a slow machine, where they would starve one
// another. It goes by the quickest start so far, since others may have had to wait.
func (r *Run) pace(p *plan, start time.Duration) {
	costs := r.Provider.Traits().Costs
	if costs == nil || r.Parallel > 0 {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	p.quickest = min(start, cmp.Or(p.quickest, start))
	if parallel := min(p.room, costs.Trials(p.quickest)); p.gate.resize(parallel) {
		r.display.Printf("Going on with up to %d at once: the quickest start of a cluster took %s.",
			parallel, p.quickest.Round(time.Second))
	}
}

// A gate limits how many trials run at once, and how many of those are starting their clusters.
type gate struct {
	mu                 sync.Mutex
	parallel, starters int
	running, starting  int
	changed            chan struct{}
	// Beyond so many running trials, or up to twice the starters, one gets in only if the processors have time to spare.
	assured int
	spare   func() bool
}

func newGate(parallel, starters int) *gate {
	return &gate{
		parallel: parallel, starters: starters, changed: make(chan struct{}),
		assured: math.MaxInt, spare: func() bool { return false },
	}
}

// enter waits until a new trial may start its cluster. The trial then calls started, and at its end leave.
func (g *gate) enter(ctx context.Context) error { return g.pass(ctx, 1) }

// restart waits until a trial that has entered may start another cluster.
func (g *gate) restart(ctx context.Context) error { return g.pass(ctx, 0) }

func (g *gate) started() { g.change(func() { g.starting-- }) }
func (g *gate) leave()   { g.change(func() { g.running-- }) }

// resize stops no trial that is running. It reports whether the number is new.
func (g *gate) resize(parallel int) (changed bool) {
	g.change(func() { changed, g.parallel = parallel != g.parallel, parallel })
	return changed
}

func (g *gate) pass(ctx context.Context, newTrials int) error {
	for ctx.Err() == nil {
		g.mu.Lock()
		fits, assured := newTrials == 0 || g.running < g.parallel, newTrials == 0 || g.running < g.assured
		open := fits && (assured && g.starting < g.starters || g.starting < 2*g.starters && g.spare())
		changed := g.changed
		if open {
			g.running, g.starting = g.running+newTrials, g.starting+1
		}
		g.mu.Unlock()
		if open {
			return nil
		}
		select {
		case <-changed:
		case <-time.After(capacity.LoadWindow):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func (g *gate) change(do func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	do()
	close(g.changed)
	g.changed = make(chan struct{})
}
