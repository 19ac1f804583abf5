package fault

import (
	"context"
	"fmt"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/guest/api"
	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/site"
	"github.com/kubewedge/wedge/scenarios"
)

// diskFaults are those in force. The disk service takes them all at once.
type diskFaults []api.DiskFault

type diskFailure struct {
	in   *Injector
	host infra.ControlPlaneHost
	step scenarios.FailDisks
}

func newDiskFailure(in *Injector, step scenarios.FailDisks) (fault, error) {
	host, err := site.Ability[infra.ControlPlaneHost](in.Site, "make its disks fail")
	return &diskFailure{in: in, host: host, step: step}, err
}

func (f *diskFailure) inject(ctx context.Context) (err error) {
	added := api.DiskFault{Call: string(f.step.Call), Error: f.step.Error, Delay: f.step.Delay}
	if f.step.Target != (scenarios.Target{}) {
		if added.Node, err = f.in.find(f.step.Target); err != nil {
			return err
		}
	}
	return f.enforce(ctx, append(f.in.disks, added))
}

// The calls that it affects may be minutes away. The history will have each of them.
func (f *diskFailure) confirm(context.Context) (string, error) {
	return fmt.Sprintf("the disk service has taken on a fault in %s", f.step.Call), nil
}

func (f *diskFailure) heal(ctx context.Context) error { return f.enforce(ctx, diskFaults{}) }

func (f *diskFailure) enforce(ctx context.Context, faults diskFaults) error {
	f.in.disks = faults
	_, err := machine.Exchange[api.None](ctx, f.host, f.host.ControlPlane(), faults, api.DiskProgram, "inject")
	return err
}
