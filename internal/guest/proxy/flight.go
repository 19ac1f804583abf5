package proxy

import (
	"context"
	"net/http"
	"slices"
	"time"
)

// A flight is a request from its arrival to the end of its response.
type flight struct {
	request
	ctx       context.Context
	breakOff  context.CancelFunc
	service   string
	watch     bool
	transport http.RoundTripper

	holds *holds
	waits []context.Context // each ends when a hold lets go of it
	// failure is the hold that is to fail it.
	failure *hold
	// traps are those that are to hold it.
	traps []*trap
}

// track follows a request until its context ends.
func (hs *holds) track(ctx context.Context, service string, r request) *flight {
	f := &flight{request: r, service: service, watch: slices.Contains(r.verbs, "watch"), holds: hs}
	f.ctx, f.breakOff = context.WithCancel(ctx)
	hs.mu.Lock()
	defer hs.mu.Unlock()
	for _, h := range hs.placed {
		switch {
		case !h.matches(f, r.verbs...):
		case h.Status != 0:
			h.claimFailure(f)
		default:
			h.delay(f)
		}
	}
	for _, t := range hs.traps {
		t.claim(f)
	}
	if f.watch {
		hs.watches = append(slices.DeleteFunc(hs.watches, func(old *flight) bool { return ended(old.ctx) }), f)
	}
	return f
}

func (h *hold) matches(f *flight, verbs ...string) bool {
	return !ended(h.active) && !ended(f.ctx) && h.Service == f.service && h.Resource == f.resource &&
		(h.Object == "" || h.Object == f.name) &&
		slices.ContainsFunc(verbs, func(v string) bool { return slices.Contains(h.Verbs, v) })
}

// delay makes a flight wait until the release, the end of the delay, or its own end.
func (h *hold) delay(f *flight) {
	wait, letGo := context.WithCancel(h.active)
	context.AfterFunc(f.ctx, letGo)
	if h.Delay > 0 {
		time.AfterFunc(h.Delay, letGo)
	}
	h.count()
	h.waits = append(slices.DeleteFunc(h.waits, ended), wait)
	f.waits = append(f.waits, wait)
}

func ended(ctx context.Context) bool { return ctx.Err() != nil }

// wait returns once no hold delays the flight. It fails if the caller has given up.
func (f *flight) wait() error {
	for {
		f.holds.mu.Lock()
		waits := f.waits
		f.waits = nil
		f.holds.mu.Unlock()
		if len(waits) == 0 {
			return f.ctx.Err()
		}
		for _, wait := range waits {
			<-wait.Done()
		}
	}
}
