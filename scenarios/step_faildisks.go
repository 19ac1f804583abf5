package scenarios

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/protocol"
)

// FailDisks makes calls of the disk service fail or wait, on one node if there is a target.
// It has not landed unless a call runs into it.
type FailDisks struct {
	// Call is the kind of call. The kubelet makes stage, unstage, publish, unpublish and nodeExpand.
	Call   DiskCall `yaml:"call"`
	Target `yaml:",inline"`
	// Claim limits the fault to the disk of one claim, which need not exist yet.
	Claim string `yaml:"claim,omitempty"`
	// Error is what the call returns.
	Error string `yaml:"error,omitempty"`
	// Code is the error's gRPC code. The default is Internal.
	Code ErrorCode `yaml:"code,omitempty"`
	// AfterEffect lets the call do its work, and only then fail.
	AfterEffect bool `yaml:"afterEffect,omitempty"`
	// Delay is how long the call takes, in cluster time.
	Delay time.Duration `yaml:"delay,omitempty"`
	// Times is how many calls the fault catches. The default is all of them, until it is undone.
	Times int `yaml:"times,omitempty"`
	// During are steps that lead to the call. After them, this step waits until the fault has caught one.
	// The fault stays in force.
	During []Step `yaml:"during,omitempty"`
	// UntilCaught waits in the same way, with no steps.
	UntilCaught bool `yaml:"untilCaught,omitempty"`
}

// A DiskCall is one of the disk service's calls.
type DiskCall string

// Values lists the valid calls.
func (DiskCall) Values() []string { return protocol.DiskCalls }

// An ErrorCode is one of gRPC's.
type ErrorCode string

// Values lists the valid codes.
func (ErrorCode) Values() []string { return protocol.DiskErrorCodes }

func (f *FailDisks) check(v *validator, at string) {
	v.required(at+".call", string(f.Call))
	if f.Target != (Target{}) {
		f.Target.check(v, at)
		if f.Call != "" && !protocol.DiskCallHasNode(string(f.Call)) {
			v.fail(at, "the call %s concerns no node; to pick a disk, give claim", f.Call)
		}
	}
	v.notNegative(at+".delay", f.Delay)
	if f.Times < 0 {
		v.fail(at+".times", "want 1 or more, found %d", f.Times)
	}
	if fails := f.Error != "" || f.Code != ""; !fails && f.AfterEffect {
		v.fail(at+".afterEffect", "needs an error or a code")
	} else if !fails && f.Delay == 0 {
		v.fail(at, "give error, delay or both")
	}
	v.steps(at+".during", f.During)
	if f.Claim != "" {
		v.notMisspelt(at+".claim", "claim", f.Claim, v.claims)
	}
}

func (f *FailDisks) configure(spec *infra.Spec) {
	switch disks := disksOf(spec); f.Call {
	case protocol.DiskExpand, protocol.DiskNodeExpand:
		disks.Expand = true
	case protocol.DiskSnapshot, protocol.DiskDeleteSnapshot:
		disks.Snapshots = true
	}
}

func (*FailDisks) needs(in *Injector) error {
	return testbed.Needs[infra.ControlPlaneHost](in.Cluster, "make its disks fail")
}

func (f *FailDisks) inner() []Step { return f.During }

func (*FailDisks) openEnded() {}

func (*FailDisks) undoable() {}

func (*FailDisks) journalNumber(in *Injector) int { return in.diskFaults.armed }

func (f *FailDisks) inject(ctx context.Context, in *Injector) (confirm, error) {
	fault, call, err := f.fault(in)
	if err != nil {
		return nil, err
	}
	return in.armDiskFault(ctx, fault, call, f.During, f.UntilCaught)
}

// armDiskFault puts a fault in force, and runs the steps. If there are any, or with untilCaught,
// it then waits for the fault to catch a call. call describes those that it catches.
func (in *Injector) armDiskFault(
	ctx context.Context, fault protocol.DiskFault, call string, during []Step, untilCaught bool,
) (confirm, error) {
	caught := false // guarded by the recorder's lock
	in.History.Observe(func(r history.Record) {
		caught = caught || r.Disk != nil && slices.Contains(r.Disk.Faults, fault.Number)
	})
	if err := in.addDiskFault(ctx, fault); err != nil {
		return nil, err
	}
	if err := in.Run(ctx, during); err != nil {
		return nil, err
	}
	in.onUndo(func(ctx context.Context) (confirm, error) {
		return proven("calls to %s are let through", call), in.liftDiskFault(ctx, fault.Number)
	})
	// In a control, the point may be that no call is made.
	if in.diskFaults.armed = fault.Number; len(during) == 0 && !untilCaught || in.Control {
		return proven("the fault waits for a call to %s", call), nil
	}
	in.diskFaults.armed = 0
	landed, end := false, in.History.Now()+in.Deadline
	err := in.Pace.Until(ctx, end, func(_ *history.View, now time.Duration) bool {
		landed = caught
		return landed || now >= end
	})
	if !landed {
		return nil, cmp.Or(err, fmt.Errorf("no call to %s was made in %s", call, in.Deadline))
	}
	return proven("the fault has caught a call to %s", call), nil
}

// fault also describes the calls that it catches.
func (f *FailDisks) fault(in *Injector) (fault protocol.DiskFault, call string, err error) {
	in.traps++
	fault = protocol.DiskFault{
		Number: in.traps, Call: string(f.Call), Claim: f.Claim, Times: f.Times,
		Error: f.Error, Code: string(f.Code), AfterEffect: f.AfterEffect, Delay: f.Delay,
	}
	if call = fault.Call; f.Code != "" {
		fault.Error = cmp.Or(f.Error, "an injected fault")
	}
	if f.Claim != "" {
		// The backend knows a claim's name only if the real provisioner has made its disk.
		fault.Disk, _ = in.diskOf(f.Claim)
		call += " for claim " + f.Claim
	}
	if f.Target != (Target{}) {
		fault.Node, err = in.find(f.Target)
		call += " on " + fault.Node
	}
	return fault, call, err
}
