package trial

import (
	"context"
	"errors"

	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/outcome/judge"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/scenarios"
)

// NodeOf gives the real name of a target's node.
func (t *Trial) NodeOf(target scenarios.Target) (string, error) { return t.injector.NodeOf(target) }

// DoOwn runs a step that a spec has written in Go. It comes after Break.
func (t *Trial) DoOwn(ctx context.Context, name string, do func(context.Context) (proof string, err error)) error {
	return t.phase(ctx, history.Fault, func() error {
		if err := t.injector.RunOwn(ctx, name, do); !errors.Is(err, scenarios.ErrRefused) {
			return err
		}
		return nil
	})
}

// Judge gives the result that Observe has made final, and leaves the cluster as it is.
// Conclude may yet find leaked disks.
func (t *Trial) Judge(ctx context.Context) results.Trial {
	if t.countWrites != nil && t.aborted == nil {
		t.countWrites(ctx)
	}
	t.noteRealTime()
	history.Look(t.history, func(*history.View) judge.Judgement { return t.judge.Judgement() }).Fill(&t.result)
	t.redactor.Fields(&t.result)
	result := t.result
	t.result.Outcome = "" // Close must still conclude.
	return result
}
