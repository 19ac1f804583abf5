package pace

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/kubewedge/wedge/infra"
)

const (
	// lasting is longer than the tools take that a kubelet or a driver runs.
	lasting = 3 * time.Second
	// A program that only reacts is given so long after each change, and is then left behind at no more than this rate.
	reaction     = 2 * time.Second
	reactiveRate = 40
)

// An Owner is what a process belongs to.
type Owner struct {
	// Name is for people, such as "pod default/db-0".
	Name string
	// Component names the one under test that it is part of, if any.
	Component string
	// Reactive is its author's word that it has no timers that matter.
	Reactive bool
}

// Identify finds the owner of a process.
type Identify func(infra.Outsider) Owner

// outsiders are the processes that have not joined the clock.
type outsiders struct {
	identify Identify
	since    map[int]time.Time
	// skipped is set once the cluster's time is no longer theirs.
	skipped bool
	// forGood names a component that has shown that it needs the two to agree, even after a restart.
	forGood string
	// reason names the first that held the clock for long.
	reason string
}

// allow returns the highest rate at which time may pass while these run. changedAt is when the cluster last changed.
func (o *outsiders) allow(running []infra.Outsider, changedAt time.Time) (rate int) {
	rate, since := math.MaxInt, map[int]time.Time{}
	for _, process := range running {
		since[process.PID] = cmp.Or(o.since[process.PID], time.Now())
		owner := o.identify(process)
		if owner.Reactive && time.Since(changedAt) >= reaction {
			rate = min(rate, reactiveRate)
			continue
		}
		if rate = 1; !owner.Reactive && time.Since(since[process.PID]) >= lasting {
			const why = "%s in %s could not join the faster clock, as only Go programs can, so time was real while it ran"
			o.reason = cmp.Or(o.reason, fmt.Sprintf(why, process.Program, owner.Name))
			if !o.skipped {
				o.forGood = cmp.Or(o.forGood, owner.Component)
			}
		}
	}
	if o.since = since; o.forGood != "" {
		return 1
	}
	return rate
}

// RealTime names a program that has kept the clock from skipping, if any, and the component for which it never has.
func (p *Pacer) RealTime() (reason, component string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.outsiders.reason, p.outsiders.forGood
}
