package scenarios

import (
	"cmp"
	"context"
	"fmt"

	"github.com/kubewedge/wedge/internal/protocol"
)

// Restart ends a service, or the programs of a component, and lets them start again with nothing in their memory.
// A component's pods are deleted, but for those on a node that a fault has taken away.
type Restart struct {
	Caller `yaml:",inline"`
}

func (r *Restart) check(v *validator, at string) {
	if r.checkComponent(v, at) {
		r.service().check(v, at)
	}
}

func (r *Restart) needs(in *Injector) error {
	if r.Component != "" {
		return nil
	}
	return r.service().needs(in)
}

func (r *Restart) prepare(_ context.Context, in *Injector) (err error) {
	if r.Component != "" {
		_, err = in.component(r.Component)
	}
	return err
}

func (r *Restart) inject(ctx context.Context, in *Injector) (confirm, error) {
	switch {
	case r.Service == protocol.Kubelet:
		return restartKubelet{r.service()}.inject(ctx, in)
	case r.Service != "":
		return r.restartService(ctx, in)
	}
	c, err := in.component(r.Component)
	if err != nil {
		return nil, err
	}
	ended, err := c.Restart(ctx)
	return proven("%s has lost %s", r.Component, ended), err
}

func (r *Restart) restartService(ctx context.Context, in *Injector) (confirm, error) {
	p, err := r.service().locate(ctx, in)
	if err != nil {
		return nil, err
	}
	if pid, err := p.call(ctx, protocol.DescribeService); err != nil || pid == 0 {
		return nil, cmp.Or(err, fmt.Errorf("%s is not running", p))
	}
	p.record(false)
	if err := p.change(ctx, false); err != nil {
		return nil, err
	}
	running, err := p.start(ctx)
	return allOf(proven("%s has ended", p), running), err
}
