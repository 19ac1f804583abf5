package scenarios

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/kubewedge/wedge/internal/base/patience"
	"github.com/kubewedge/wedge/internal/kube"
	"github.com/kubewedge/wedge/internal/model/history"
)

// failsAtOnce is how long a command in the background is watched for a false start, such as a wrong path.
const failsAtOnce = time.Second

// goOn does some work beyond the end of the step, until that is undone or the trial is cleaned up.
func (e *Exec) goOn(ctx context.Context, in *Injector, where site, work func(context.Context)) {
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var working sync.WaitGroup
	working.Go(func() { work(lasting) })
	stop := func(ctx context.Context) error {
		if lasting.Err() != nil {
			return nil
		}
		defer working.Wait()
		defer cancel()
		return where.leave(ctx)
	}
	in.onHeal(stop)
	if !e.leavesNothing() {
		in.onUndo(func(ctx context.Context) (confirm, error) {
			return proven("%s no longer runs %s", e.Command[0], where.name), stop(ctx)
		})
	}
}

// report keeps the end of a command that no step waits for. The fault under test may well be what ended it.
func (e *Exec) report(ctx context.Context, in *Injector, output kube.Output, err error) {
	if err != nil {
		output = kube.Output{Stderr: err.Error(), Status: -1}
	}
	if err := e.keep(in, output); err != nil {
		in.Abort(ctx, history.Fault, err)
	}
}

func (e *Exec) startInBackground(ctx context.Context, in *Injector, where site, command []string) (confirm, error) {
	started, ended := make(chan struct{}, 1), make(chan error, 1)
	e.goOn(ctx, in, where, func(ctx context.Context) {
		output, err := where.run(ctx, command, sync.OnceFunc(func() { started <- struct{}{} }))
		e.report(ctx, in, output, err)
		ended <- cmp.Or(err, e.accept(output, ""))
	})
	for watched := (<-chan time.Time)(nil); ; {
		select {
		case <-started:
			watched = time.After(failsAtOnce)
		case <-watched:
			return proven("%s is running %s", command[0], where.name), nil
		case err := <-ended:
			return proven("%s has run %s", command[0], where.name), err
		case <-ctx.Done():
			return nil, fmt.Errorf("starting %s: %w", command[0], context.Cause(ctx))
		}
	}
}

func (e *Exec) repeat(ctx context.Context, in *Injector, where site, command []string) {
	e.goOn(ctx, in, where, func(ctx context.Context) {
		for in.History.Sleep(ctx, e.Every) == nil {
			// An old answer must not stand for long while the command hangs.
			running, cancel := patience.Within(ctx, max(e.Every, slowestRepeat))
			output, err := where.run(running, command, func() {})
			if cancel(); ctx.Err() == nil {
				e.report(ctx, in, output, err)
			}
		}
	})
}

const slowestRepeat = 15 * time.Second
