package scenarios

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/infra"
)

// When holds one call, runs some steps at that very moment, and then lets the call go on.
// It has not landed unless the call is made, at the latest a deadline after the steps under during.
type When struct {
	// Disks is a call of the disk service. It goes on even if its caller has given up meanwhile.
	Disks DiskCall `yaml:"disks,omitempty"`
	// Cloud is a call to EC2, or a pattern such as Describe*. It too goes on without its caller.
	Cloud string `yaml:"cloud,omitempty"`
	// Request is one to the API server. If its caller gives up meanwhile, it is dropped.
	Request *Request `yaml:"request,omitempty"`
	// AfterEffect lets a request or a call to EC2 do its work, and holds the reply.
	AfterEffect bool `yaml:"afterEffect,omitempty"`
	// During are steps that lead to the call. The steps under do run between two of them, or in the middle of a wait,
	// so none of them may wait in another way for what the call does.
	During []Step `yaml:"during,omitempty"`
	// Do are the steps to run while the call is held.
	Do []Step `yaml:"do,omitempty"`
	// Then says how the call ends. By default it goes on as if nothing had happened.
	Then Ending `yaml:"then,omitempty"`
}

// An Ending is what becomes of a held call.
type Ending string

// The endings.
const (
	// Fail fails the call before it has taken effect.
	Fail Ending = "fail"
	// LoseReply lets it take effect, and tells its caller that it has timed out.
	LoseReply Ending = "loseReply"
)

// Values lists the valid endings.
func (Ending) Values() []string { return []string{string(Fail), string(LoseReply)} }

// A heldCall is a kind of call that a when step can hold.
type heldCall interface {
	check(v *validator, at string)
	needs(in *Injector) error
	configure(spec *infra.Spec)
	// hold sets the trap. caught is called with a description of the call, under the recorder's lock.
	hold(ctx context.Context, in *Injector, afterEffect bool, caught func(call string)) (release, error)
	// String describes the calls that it waits for.
	String() string
}

// A release lets a held call go, or removes a trap that holds none.
type release func(context.Context, Ending) error

func (w *When) call() heldCall {
	if w.Request != nil {
		return w.Request
	}
	return backendCall{w.Disks, w.Cloud}
}

func (w *When) check(v *validator, at string) {
	switch {
	case lo.Count([]bool{w.Disks != "", w.Cloud != "", w.Request != nil}, true) != 1:
		v.fail(at, "give one of disks, cloud and request")
	case w.AfterEffect && w.Disks != "":
		v.fail(at+".afterEffect", "a call of the disk service is held before its effect")
	case w.AfterEffect && w.Then == Fail:
		v.fail(at+".then", "a call that has had its effect can only lose its reply")
	case len(w.Do) == 0 && w.Then == "":
		v.fail(at, "give do, then or both")
	default:
		w.call().check(v, at)
	}
	v.steps(at+".during", w.During)
	v.steps(at+".do", w.Do)
}

func (w *When) inner() []Step { return slices.Concat(w.During, w.Do) }

func (*When) openEnded() {}

func (w *When) needs(in *Injector) error { return w.call().needs(in) }

func (w *When) configure(spec *infra.Spec) { w.call().configure(spec) }

func (w *When) prepare(ctx context.Context, in *Injector) error {
	if w.Request == nil {
		return nil
	}
	return w.Request.prepare(ctx, in)
}

func (w *When) inject(ctx context.Context, in *Injector) (confirm, error) {
	t := &trigger{}
	release, err := w.call().hold(ctx, in, w.AfterEffect, func(call string) { t.call.CompareAndSwap(nil, &call) })
	if err != nil {
		return nil, err
	}
	released := false
	end := func(ctx context.Context, how Ending) error {
		if released {
			return nil
		}
		released = true
		return release(ctx, how)
	}
	in.onHeal(func(ctx context.Context) error { return end(ctx, "") })
	t.fire = func(ctx context.Context) error {
		if err := in.runBetweenTriggers(ctx, w.Do); err != nil {
			return err
		}
		return end(ctx, w.Then)
	}
	in.triggers = append(in.triggers, t)
	defer func() { in.triggers = lo.Without(in.triggers, t) }()

	if err = in.runBetweenTriggers(ctx, w.During); err == nil {
		err = in.awaitTrigger(ctx, t)
	}
	if err == nil && !t.fired {
		err = fmt.Errorf("no %s was made in %s", w.call(), short(in.Deadline))
	}
	if err != nil {
		// The trial goes on after a refusal, so the call must not stay held.
		return nil, cmp.Or(end(ctx, ""), err)
	}
	endings := map[Ending]string{"": "went on", Fail: "failed", LoseReply: "lost its reply"}
	return proven("%s was held, and then %s", *t.call.Load(), endings[w.Then]), nil
}
