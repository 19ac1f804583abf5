package proxy

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/kubewedge/wedge/internal/protocol"
)

// A trap holds one request, or its reply, until it is opened.
type trap struct {
	protocol.Trap
	// matched counts the requests that it has seen, and object is that of the one that it holds.
	matched int
	object  string
	// end is set before opened is closed.
	end            protocol.TrapEnd
	sprung, opened chan struct{}
}

func (hs *holds) setTrap(spec protocol.Trap) error {
	err := validate(protocol.Hold{Name: spec.Name, Resource: spec.Resource, Verbs: []string{spec.Verb}})
	if err != nil {
		return err
	}
	hs.mu.Lock()
	defer hs.mu.Unlock()
	if hs.trapNamed(spec.Name) != nil {
		return fmt.Errorf("the trap %q is already set: open it first", spec.Name)
	}
	hs.traps = append(hs.traps, &trap{Trap: spec, sprung: make(chan struct{}), opened: make(chan struct{})})
	return nil
}

func (hs *holds) trapNamed(name string) *trap {
	if i := slices.IndexFunc(hs.traps, func(t *trap) bool { return t.Name == name }); i >= 0 {
		return hs.traps[i]
	}
	return nil
}

// claim takes the flight if it is the one that the trap waits for. The caller holds the lock.
func (t *trap) claim(f *flight) {
	elsewhere := t.Namespace != "" && f.namespace != "" && t.Namespace != f.namespace
	if elsewhere || t.Service != f.service || t.Resource != f.resource || !slices.Contains(f.verbs, t.Verb) {
		return
	}
	if t.matched++; t.matched == t.Skip+1 {
		t.object, f.traps = f.name, append(f.traps, t)
	}
}

func (hs *holds) awaitTrap(ctx context.Context, named protocol.Named) (protocol.Named, error) {
	hs.mu.Lock()
	t := hs.trapNamed(named.Name)
	hs.mu.Unlock()
	if t == nil {
		return protocol.Named{}, fmt.Errorf("no trap named %q is set on this machine", named.Name)
	}
	select {
	case <-t.sprung:
		return protocol.Named{Name: t.object}, nil
	case <-t.opened:
		return protocol.Named{}, fmt.Errorf("the trap %q has been opened", named.Name)
	case <-ctx.Done():
		return protocol.Named{}, ctx.Err()
	}
}

func (hs *holds) openTrap(_ context.Context, end protocol.TrapEnd) error {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	if t := hs.trapNamed(end.Name); t != nil {
		t.end = end
		close(t.opened)
		hs.traps = slices.DeleteFunc(hs.traps, func(other *trap) bool { return other == t })
	}
	return nil
}

// carry takes a flight through the traps that have claimed it, and on to the API server.
func (f *flight) carry(out *http.Request, traps []*trap) (*http.Response, error) {
	if len(traps) == 0 {
		return f.transport.RoundTrip(out)
	}
	t := traps[0]
	refuse := func() *http.Response {
		return refusal(protocol.FailedRequest{Verb: t.Verb, Resource: t.Resource, Status: t.end.Status})
	}
	if !t.AfterEffect {
		if err := t.hold(f.ctx); err != nil {
			return nil, err
		}
		if t.end.Status != 0 && !t.end.LoseReply {
			return refuse(), nil
		}
	}
	response, err := f.carry(out, traps[1:])
	if err != nil {
		return nil, err
	}
	if t.AfterEffect {
		err = t.hold(f.ctx)
	}
	switch {
	case err != nil:
		response.Body.Close()
		return nil, err
	case t.end.Status != 0:
		response.Body.Close()
		return refuse(), nil
	}
	return response, nil
}

// hold fails if the caller gives up first.
func (t *trap) hold(ctx context.Context) error {
	close(t.sprung)
	select {
	case <-t.opened:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
