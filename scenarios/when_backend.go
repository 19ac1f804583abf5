package scenarios

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/protocol"
)

// forever outlasts any trial.
const forever = 1000 * time.Hour

// A backendCall is one of the disk service's, or else one to EC2.
type backendCall struct {
	disks DiskCall
	cloud string
}

func (b backendCall) String() string { return "call to " + cmp.Or(b.cloud, string(b.disks)) }

func (b backendCall) fault() protocol.DiskFault {
	return protocol.DiskFault{
		Call: cmp.Or(b.cloud, string(b.disks)), Cloud: protocol.CloudFault{On: b.cloud != ""}, Times: 1, Delay: forever,
	}
}

func (b backendCall) check(v *validator, at string) {
	if b.cloud != "" {
		v.report(at+".cloud", b.fault().CheckCloud())
	}
}

func (b backendCall) needs(in *Injector) error {
	if b.cloud != "" && in.Cloud() == nil {
		return testbed.Unsupported("it needs the stand-in for EC2, which comes with a component that calls it")
	}
	return (&FailDisks{}).needs(in)
}

func (b backendCall) configure(spec *infra.Spec) {
	if b.cloud == "" {
		(&FailDisks{Call: b.disks}).configure(spec)
	}
}

func (b backendCall) hold(ctx context.Context, in *Injector, afterEffect bool, caught func(string)) (release, error) {
	in.traps++
	fault := b.fault()
	fault.Number, fault.AfterEffect = in.traps, afterEffect
	in.History.Observe(func(r history.Record) {
		if call := r.Disk; call != nil && slices.Contains(call.Faults, fault.Number) {
			caught("the call to " + call.Call)
		}
	})
	return func(ctx context.Context, how Ending) error {
		if how == "" {
			return in.liftDiskFault(ctx, fault.Number)
		}
		// It has had its one call, so it can stay in force.
		others := slices.DeleteFunc(in.diskFaults.inForce, func(f protocol.DiskFault) bool {
			return f.Number == fault.Number
		})
		return in.setDiskFaults(ctx, append(others, b.ending(fault, how)))
	}, in.addDiskFault(ctx, fault)
}

func (b backendCall) ending(fault protocol.DiskFault, how Ending) protocol.DiskFault {
	fault.Delay, fault.Error, fault.AfterEffect = 0, "an injected fault", how == LoseReply
	switch {
	case b.cloud != "":
		fault.Code = "InternalError"
	case how == LoseReply:
		fault.Code = "DeadlineExceeded"
	}
	return fault
}
