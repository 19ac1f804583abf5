package ec2

import (
	"cmp"
	"errors"
	"time"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/protocol"
)

// amongFaults carries a call out between the faults that come before its effect and those that come after.
func (r *request) amongFaults(call *protocol.DiskCall) error {
	if err := r.cloud.Edit(func(s *State) error { r.describeCall(s, call); return nil }); err != nil {
		return err
	}
	if call.Cloud.DryRun && !r.action.checksFirst {
		return r.meet(call, func(*State) error { return errDryRun })
	}
	if err := r.meet(call, r.carryOut); err != nil {
		return err
	}
	call.Disk, call.Cloud.Done = cmp.Or(call.Disk, r.made), true
	err := r.meet(call, func(*State) error { return nil })
	call.TookEffect = err != nil
	return err
}

// meet waits out the delays, and does the work unless a fault fails the call. A fault catches only a call that it
// changes. That is settled under one lock, so that two calls cannot both be the last of a fault's times.
func (r *request) meet(call *protocol.DiskCall, work func(*State) error) error {
	delays, err := r.cloud.backend.Meet(call)
	if err != nil {
		return err
	}
	return r.cloud.Edit(func(present *State) error {
		r.faults, r.felt = append(delays, r.cloud.backend.Offer(*call)...), nil
		defer func() { r.cloud.backend.Count(call, r.felt) }()
		if fault, fails := r.feel(func(f protocol.DiskFault) bool { return f.Code != "" && !r.inReply(f) }); fails {
			return errorOf(fault)
		}
		return work(present)
	})
}

// feel gives the first fault that applies. The caller must then let it change the call.
func (r *request) feel(applies func(protocol.DiskFault) bool) (protocol.DiskFault, bool) {
	fault, found := lo.Find(r.faults, applies)
	if found {
		r.felt = append(r.felt, fault.Number)
	}
	return fault, found
}

func errorOf(fault protocol.DiskFault) Error {
	return Error{fault.Code, cmp.Or(fault.Error, "an injected fault")}
}

// read adds the faults one at a time, since only the answer shows whether one has misled the caller.
func (r *request) read() (string, error) {
	faults, felt := r.faults, []int{}
	r.faults = nil
	reply, refusal := r.run()
	for _, fault := range faults {
		if r.faults = append(r.faults, fault); fault.Cloud.Stale > 0 {
			past, err := r.cloud.stateAt(r.cloud.now().Add(-fault.Cloud.Stale))
			if err != nil {
				return "", err
			}
			r.State = past
		}
		if other, err := r.run(); other != reply || !errors.Is(err, refusal) {
			reply, refusal, felt = other, err, append(felt, fault.Number)
		}
	}
	r.felt = felt
	return reply, refusal
}

// after is for the state that a call begins, which a fault may make stuck.
func (r *request) after(wait time.Duration) *transition { return r.afterOn(nil, wait) }

// afterOn is for the state of an instance. A call can concern several, of which a fault picks some.
func (r *request) afterOn(i *Instance, wait time.Duration) *transition {
	fault, _ := r.feel(func(f protocol.DiskFault) bool {
		picks := i == nil || cmp.Or(f.Node, i.Node) == i.Node && cmp.Or(f.Cloud.Zone, i.Zone) == i.Zone
		return f.Cloud.Stuck && picks
	})
	next := r.cloud.after(wait)
	next.Fault = fault.Number
	return next
}

// forgets reports whether a fault hides the volume or the instance from this call.
func (r *request) forgets(resource any) bool {
	_, hidden := r.feel(func(f protocol.DiskFault) bool {
		switch it := resource.(type) {
		case *Volume:
			return f.Cloud.Forget && (f.Disk == it.ID || f.Claim != "" && f.Claim == it.Tags[tagClaim])
		case *Instance:
			// Of two machines with one name, the fault is for the old one.
			first, _ := lo.Find(r.Instances, func(other *Instance) bool { return other.Node == f.Node })
			return f.Cloud.Forget && f.Node != "" && first == it
		}
		return false
	})
	return hidden
}
