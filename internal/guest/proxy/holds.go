package proxy

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kubewedge/wedge/internal/guest/statefile"
	"github.com/kubewedge/wedge/internal/protocol"
)

// holds matches the holds of a machine with its requests in flight.
type holds struct {
	// dir keeps those in force over a power cut.
	dir string

	mu      sync.Mutex
	placed  []*hold // oldest first
	watches []*flight
	traps   []*trap
}

// A hold that was released can still be described, and its name used again.
type hold struct {
	protocol.Hold
	protocol.HoldStatus

	dir     string
	active  context.Context
	release context.CancelFunc
	waits   []context.Context // of the requests that it delays, each until it is let go
	// claimed counts the requests that it is about to fail.
	claimed int
	// counted is closed, and made anew, at each catch.
	counted chan struct{}
}

var (
	holdName     = regexp.MustCompile(`^[a-z0-9-]+$`)
	resourceName = regexp.MustCompile(`^[a-z0-9-]+(/[a-z0-9-]+)?$`)
)

func validate(spec protocol.Hold) error {
	unknown := func(verb string) bool { return !slices.Contains(verbs, verb) }
	switch {
	case !holdName.MatchString(spec.Name):
		return errors.New("a hold needs a name of lower-case letters, digits and dashes")
	case !resourceName.MatchString(spec.Resource):
		return fmt.Errorf("%q is not a resource: want a lower-case plural, such as nodes or nodes/status", spec.Resource)
	case len(spec.Verbs) == 0 || slices.ContainsFunc(spec.Verbs, unknown):
		return fmt.Errorf("the verbs %q must be one or more of %s", spec.Verbs, strings.Join(verbs, ", "))
	case spec.Delay < 0 || spec.Times < 0:
		return fmt.Errorf("the delay (%v) and the number of times (%d) cannot be negative", spec.Delay, spec.Times)
	case spec.Status == 0 && (spec.LoseReply || spec.Times > 0), spec.Status != 0 && spec.Delay > 0:
		return errors.New("a hold either delays requests, or fails them with a status")
	case spec.Status != 0 && (spec.Status < 400 || spec.Status > 599):
		return fmt.Errorf("the status %d is not that of a failure", spec.Status)
	}
	return nil
}

func (hs *holds) place(spec protocol.Hold) error { return hs.add(&hold{Hold: spec}) }

func (hs *holds) restore() error { return statefile.Restore(hs.dir, hs.add) }

func (hs *holds) add(h *hold) error {
	if err := validate(h.Hold); err != nil {
		return err
	}
	hs.mu.Lock()
	defer hs.mu.Unlock()
	if old, err := hs.find(h.Name); err == nil && !ended(old.active) {
		return fmt.Errorf("the hold %q is already in place: release it first", h.Name)
	}
	if err := statefile.Save(hs.dir, h.Name, h); err != nil {
		return err
	}
	h.dir, h.counted = hs.dir, make(chan struct{})
	h.active, h.release = context.WithCancel(context.Background())
	hs.placed = append(slices.DeleteFunc(hs.placed, func(old *hold) bool { return old.Name == h.Name }), h)
	for _, f := range hs.watches {
		// An open watch has done its listing.
		switch {
		case !h.matches(f, "watch"):
		case h.Status != 0:
			f.breakOff()
		default:
			h.delay(f)
		}
	}
	return nil
}

// count notes a catch. The caller holds the lock.
func (h *hold) count() {
	h.Caught++
	close(h.counted)
	h.counted = make(chan struct{})
	if err := statefile.Save(h.dir, h.Name, h); err != nil {
		log.Printf("saving the hold %s: %v", h.Name, err)
	}
}

func (h *hold) status() protocol.HoldStatus {
	h.waits = slices.DeleteFunc(h.waits, ended)
	return protocol.HoldStatus{Caught: h.Caught, Waiting: len(h.waits), Failed: h.Failed}
}

func (hs *holds) find(name string) (*hold, error) {
	if i := slices.IndexFunc(hs.placed, func(h *hold) bool { return h.Name == name }); i >= 0 {
		return hs.placed[i], nil
	}
	return nil, fmt.Errorf("no hold named %q was placed on this machine", name)
}

func (hs *holds) describe(ctx context.Context, hold protocol.Named) (protocol.HoldStatus, error) {
	return hs.await(ctx, protocol.HoldProgress{Name: hold.Name, Known: -1})
}

func (hs *holds) await(ctx context.Context, progress protocol.HoldProgress) (protocol.HoldStatus, error) {
	for {
		hs.mu.Lock()
		h, err := hs.find(progress.Name)
		if err != nil {
			hs.mu.Unlock()
			return protocol.HoldStatus{}, err
		}
		status, counted := h.status(), h.counted
		hs.mu.Unlock()
		if len(status.Failed) > progress.Known || ended(h.active) || ended(ctx) {
			return status, ctx.Err()
		}
		select {
		case <-counted:
		case <-h.active.Done():
		case <-ctx.Done():
		}
	}
}

// release returns the status that the hold had at its end.
func (hs *holds) release(_ context.Context, hold protocol.Named) (protocol.HoldStatus, error) {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	h, err := hs.find(hold.Name)
	if err != nil {
		return protocol.HoldStatus{}, err
	}
	defer h.release()
	return h.status(), os.RemoveAll(statefile.Path(hs.dir, h.Name))
}
