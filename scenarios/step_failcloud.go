package scenarios

import (
	"cmp"
	"context"
	"time"

	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/protocol"
)

// FailCloud makes calls to the stand-in for EC2 go wrong. A target, a claim and a zone each limit it to the calls
// that concern them. It has not landed unless it changes a call.
type FailCloud struct {
	// Call is an action of EC2, such as AttachVolume, or a pattern, such as Describe* or *.
	// With forget, the default is *.
	Call   string `yaml:"call,omitempty"`
	Target `yaml:",inline"`
	// Claim limits the fault to the volume of one claim, which need not exist yet.
	Claim string `yaml:"claim,omitempty"`
	// Zone limits the fault to what is in one zone, or is to be made there.
	Zone string `yaml:"zone,omitempty"`
	// Code is the error that the call returns, such as RequestLimitExceeded or InsufficientInstanceCapacity.
	Code string `yaml:"code,omitempty"`
	// Error is that error's message. With no code, the code is InternalError.
	Error string `yaml:"error,omitempty"`
	// Delay is how long the call waits.
	Delay time.Duration `yaml:"delay,omitempty"`
	// AfterEffect lets the call do its work, and only then wait or fail.
	AfterEffect bool `yaml:"afterEffect,omitempty"`
	// Stuck lets the call succeed, but keeps what it begins in its first state, such as attaching, until the
	// step is undone. A later call, such as a detach, can still end it.
	Stuck bool `yaml:"stuck,omitempty"`
	// Stale has a call that reads answer as things stood that long ago.
	Stale time.Duration `yaml:"stale,omitempty"`
	// Forget has EC2 answer as if it had never had the target's instance, or the claim's volume.
	Forget bool `yaml:"forget,omitempty"`
	// DryRun has the fault catch only dry runs, which programs use as health checks. Without it, it catches none.
	DryRun bool `yaml:"dryRun,omitempty"`
	// Times is how many calls the fault catches. The default is all of them, until it is undone.
	Times int `yaml:"times,omitempty"`
	// For is how long the fault goes on catching calls after its first.
	For time.Duration `yaml:"for,omitempty"`
	// During are steps that lead to the call. After them, this step waits until the fault has caught one.
	// The fault stays in force.
	During []Step `yaml:"during,omitempty"`
	// UntilCaught waits in the same way, with no steps.
	UntilCaught bool `yaml:"untilCaught,omitempty"`
}

func (f *FailCloud) check(v *validator, at string) {
	fault := f.fault()
	if f.Target != (Target{}) {
		f.Target.check(v, at)
		fault.Node = "any"
	}
	if fault.Call == "" {
		v.required(at+".call", f.Call)
	} else if err := fault.CheckCloud(); err != nil {
		v.fail(at, "%v", err)
	}
	if f.Zone != "" {
		v.name(at+".zone", f.Zone)
	}
	v.steps(at+".during", f.During)
	if f.Claim != "" {
		v.notMisspelt(at+".claim", "claim", f.Claim, v.claims)
	}
}

func (*FailCloud) needs(in *Injector) error {
	if in.Cloud() == nil {
		return testbed.Unsupported("failCloud needs the stand-in for EC2, which comes with a component that calls it")
	}
	return nil
}

func (f *FailCloud) inner() []Step { return f.During }

func (*FailCloud) openEnded() {}

func (*FailCloud) undoable() {}

func (*FailCloud) journalNumber(in *Injector) int { return in.diskFaults.armed }

// fault lacks what only a running cluster can tell.
func (f *FailCloud) fault() protocol.DiskFault {
	fault := protocol.DiskFault{
		Call: f.Call, Claim: f.Claim, Code: f.Code, Error: f.Error,
		Delay: f.Delay, AfterEffect: f.AfterEffect, Times: f.Times, For: f.For,
		Cloud: protocol.CloudFault{On: true, Stuck: f.Stuck, Stale: f.Stale, Forget: f.Forget, DryRun: f.DryRun},
	}
	if f.Forget {
		fault.Call = cmp.Or(f.Call, "*")
	}
	if f.Error != "" {
		fault.Code = cmp.Or(f.Code, "InternalError")
	}
	return fault
}

func (f *FailCloud) inject(ctx context.Context, in *Injector) (_ confirm, err error) {
	in.traps++
	fault := f.fault()
	call := fault.Call
	if f.DryRun {
		call += " as a dry run"
	}
	if fault.Number = in.traps; f.Claim != "" {
		// A volume has its claim's name only if the provisioner has passed that on.
		fault.Disk, _ = in.diskOf(f.Claim)
		call += " for claim " + f.Claim
	}
	if f.Target != (Target{}) {
		if fault.Node, err = in.find(f.Target); err != nil {
			return nil, err
		}
		call += " on " + fault.Node
	}
	if f.Zone != "" {
		if fault.Cloud.Zone, err = in.Zone(f.Zone); err != nil {
			return nil, err
		}
		call += " in " + fault.Cloud.Zone
	}
	if fault.Code == "" && f.Delay == 0 {
		call += " that it would change"
	}
	return in.armDiskFault(ctx, fault, call, f.During, f.UntilCaught)
}
