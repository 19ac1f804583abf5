package scenarios

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/kubewedge/wedge/internal/protocol"
)

// Hold delays some API requests of a service, and lets the rest
// pass. It has not landed unless it catches one.
type Hold struct {
	Service `yaml:",inline"`
	// Resource is a plural such as nodes, or nodes/status.
	Resource string `yaml:"resource"`
	// Verbs are those to hold. A watch that is already open stalls.
	Verbs []Verb `yaml:"verbs"`
	// Name limits the hold to the requests that name this one object.
	Name string `yaml:"name,omitempty"`
	// Delay is how long each request waits. The default is until the inner steps end.
	Delay time.Duration `yaml:"delay,omitempty"`
	// During are the steps to run meanwhile.
	During []Step `yaml:"during"`
}

func (h *Hold) requests() requests { return requests{h.Service, h.Resource, h.Name, h.Verbs} }

func (h *Hold) check(v *validator, at string) {
	h.requests().check(v, at)
	v.notNegative(at+".delay", h.Delay)
	if len(h.Verbs) == 0 || len(h.During) == 0 {
		v.fail(at, "verbs and during are required")
	}
	v.steps(at+".during", h.During)
}

func (h *Hold) inner() []Step { return h.During }

func (*Hold) openEnded() {}

func (h *Hold) needs(in *Injector) error { return h.requests().needs(in) }

func (h *Hold) prepare(ctx context.Context, in *Injector) error { return h.requests().prepare(ctx, in) }

func (h *Hold) inject(ctx context.Context, in *Injector) (confirm, error) {
	hold, err := h.requests().place(ctx, in, protocol.Hold{Delay: h.Delay})
	if err != nil {
		return nil, err
	}
	hold.record(false)

	if err = in.Run(ctx, h.During); errors.Is(err, ErrRefused) {
		// The trial goes on after a refusal, so the hold must end here.
		hold.record(true)
		return nil, cmp.Or(hold.release(ctx), err)
	}
	return func(ctx context.Context) (string, error) {
		if err := hold.awaitCatch(ctx); err != nil {
			return "", err
		}
		if err := hold.release(ctx); err != nil {
			return "", err
		}
		hold.record(true)
		return "held " + hold.summary(), in.awaitRestarted(ctx)
	}, err
}
