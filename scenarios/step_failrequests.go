package scenarios

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/protocol"
)

// FailRequests makes some API requests of a service fail, or loses their replies, and lets the rest pass.
// It has not landed unless it catches one. Conditions find those that it has caught in failedRequests.
type FailRequests struct {
	Service `yaml:",inline"`
	// Resource is a plural such as persistentvolumes, or nodes/status.
	Resource string `yaml:"resource"`
	// Verbs are those to fail. A watch that is already open is broken off.
	Verbs []Verb `yaml:"verbs"`
	// Name limits the fault to the requests that name this one object.
	Name string `yaml:"name,omitempty"`
	// Status is the HTTP status that the service gets, from 400 to 599. The default is 500, or 504 with loseReply.
	Status int `yaml:"status,omitempty"`
	// LoseReply lets each request take effect before it fails. One that the API server refuses is not caught.
	LoseReply bool `yaml:"loseReply,omitempty"`
	// Times is how many requests fail. The default is all of them.
	Times int `yaml:"times,omitempty"`
	// During are steps to run meanwhile. The fault is lifted once they have ended and it has caught a request.
	// Without them it lasts until an undo step, or to the end of the trial.
	During []Step `yaml:"during,omitempty"`
	// UntilCaught makes a step with no inner steps wait until it has caught a request. The fault stays in force.
	UntilCaught bool `yaml:"untilCaught,omitempty"`
}

func (f *FailRequests) requests() requests { return requests{f.Service, f.Resource, f.Name, f.Verbs} }

func (f *FailRequests) check(v *validator, at string) {
	f.requests().check(v, at)
	if len(f.Verbs) == 0 {
		v.fail(at+".verbs", "is required")
	}
	if f.Status != 0 && (f.Status < 400 || f.Status > 599) {
		v.fail(at+".status", "want an HTTP status from 400 to 599, found %d", f.Status)
	}
	if f.Times < 0 {
		v.fail(at+".times", "cannot be negative")
	}
	if f.UntilCaught && len(f.During) > 0 {
		v.fail(at+".untilCaught", "a step with inner steps always waits for a catch; leave this out")
	}
	v.steps(at+".during", f.During)
}

func (f *FailRequests) inner() []Step { return f.During }

func (*FailRequests) openEnded() {}

func (*FailRequests) undoable() {}

func (f *FailRequests) leavesNothing() bool { return len(f.During) > 0 }

func (f *FailRequests) needs(in *Injector) error { return f.requests().needs(in) }

func (f *FailRequests) prepare(ctx context.Context, in *Injector) error {
	return f.requests().prepare(ctx, in)
}

func (f *FailRequests) journalNumber(in *Injector) int {
	if len(f.During) > 0 || f.UntilCaught {
		return 0
	}
	return in.traps
}

func (f *FailRequests) inject(ctx context.Context, in *Injector) (confirm, error) {
	status := http.StatusInternalServerError
	if f.LoseReply {
		status = http.StatusGatewayTimeout
	}
	failure := protocol.Hold{Status: cmp.Or(f.Status, status), LoseReply: f.LoseReply, Times: f.Times}
	hold, err := f.requests().place(ctx, in, failure)
	if err != nil {
		return nil, err
	}
	in.traps++
	hold.number = in.traps
	go hold.follow()
	lift := func(ctx context.Context) (string, error) {
		if err := hold.release(ctx); err != nil {
			return "", err
		}
		return "failed " + hold.summary(), in.awaitRestarted(ctx)
	}
	if len(f.During) == 0 {
		in.onUndo(func(context.Context) (confirm, error) { return lift, nil })
		if !f.UntilCaught || in.Control {
			return proven("the fault waits for a %s from %s", hold.requests, hold.process), nil
		}
		return proven("the fault has caught a %s from %s", hold.requests, hold.process), hold.passTimeUntilCaught(ctx)
	}

	// The point of a control may be that no request meets the fault.
	if err = in.Run(ctx, f.During); err == nil && !in.Control {
		err = hold.passTimeUntilCaught(ctx)
	} else if errors.Is(err, ErrRefused) {
		// The trial goes on after a refusal, so the fault must end here.
		return nil, cmp.Or(hold.release(ctx), err)
	}
	in.onUndo(nil)
	return lift, err
}

// passTimeUntilCaught waits in cluster time, since the request may come only with one of the control plane's timers.
func (h *placedHold) passTimeUntilCaught(ctx context.Context) error {
	limit := h.in.History.Now() + h.in.Deadline
	err := h.in.Pace.Until(ctx, limit, func(_ *history.View, now time.Duration) bool {
		return now >= limit || h.caught.Load() > 0
	})
	if err == nil && h.caught.Load() == 0 {
		err = fmt.Errorf("%s made no %s within %s", h.process, h.requests, h.in.Deadline)
	}
	return err
}
