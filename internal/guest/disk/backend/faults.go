//go:build linux

package backend

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/kubewedge/wedge/internal/protocol"
)

// A fault knows how many calls it has caught, and when the first.
type fault struct {
	protocol.DiskFault
	Caught int       `json:"caught,omitempty"`
	First  time.Time `json:"first,omitzero"`
}

// Inject replaces the faults in force. One keeps its count if it has not changed, or is given its old number.
// Calls that are being delayed are judged again by the new ones, so a long delay holds a call until it is lifted.
func (b *Backend) Inject(wanted []protocol.DiskFault) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	var faults []*fault
	for i, f := range wanted {
		if err := checkFault(f); err != nil {
			return status.Errorf(codes.InvalidArgument, "fault %d: %v", i+1, err)
		}
		next := &fault{DiskFault: f}
		next.Number = cmp.Or(f.Number, i+1)
		for _, old := range b.state.Faults {
			if old.DiskFault == next.DiskFault || old.Number == f.Number && old.Call == f.Call {
				next.Caught, next.First = old.Caught, old.First
			}
		}
		faults = append(faults, next)
	}
	b.state.Faults = faults
	close(b.faultsReplaced)
	b.faultsReplaced = make(chan struct{})
	return b.save()
}

func checkFault(f protocol.DiskFault) error {
	switch {
	case f.Cloud.On:
		return f.CheckCloud()
	case !slices.Contains(protocol.DiskCalls, f.Call):
		return fmt.Errorf("the call %q is not one of %v", f.Call, protocol.DiskCalls)
	case f.Node != "" && !protocol.DiskCallHasNode(f.Call):
		return fmt.Errorf("a %s has no node", f.Call)
	case f.Delay < 0 || f.Times < 0:
		return fmt.Errorf("the delay %v or the count %d is negative", f.Delay, f.Times)
	case f.Code != "" && !slices.Contains(protocol.DiskErrorCodes, f.Code):
		return fmt.Errorf("the code %q is not one of %v", f.Code, protocol.DiskErrorCodes)
	case f.Error == "" && (f.Code != "" || f.AfterEffect):
		return fmt.Errorf("give the %s an error", f.Call)
	case f.Delay == 0 && f.Error == "":
		return fmt.Errorf("give the %s an error, a delay or both", f.Call)
	}
	return nil
}

// applyFaults leaves in the call the error that it is to end with. If TookEffect is set too, the call
// must first do its work. It is called with the lock held, and releases it while it waits.
func (b *Backend) applyFaults(call *protocol.DiskCall) error {
	began := time.Now()
	for {
		known := len(call.Faults)
		delay, failure := b.catch(call)
		remaining := delay - time.Since(began)
		if remaining <= 0 {
			if failure != nil {
				call.Error, call.TookEffect = failure.Error, failure.AfterEffect
				call.Code = cmp.Or(failure.Code, codes.Internal.String())
			}
			return nil
		}
		// The call may not end before the trial does, which must know that the fault caught it.
		if len(call.Faults) > known {
			delayed := *call
			delayed.Delayed = true
			if err := b.record(&delayed); err != nil {
				return err
			}
		}
		replaced := b.faultsReplaced
		b.mu.Unlock()
		select {
		case <-time.After(remaining):
		case <-replaced:
		}
		b.mu.Lock()
	}
}

// catch notes the faults that the call runs into, and gives their longest delay and the first that has an error.
func (b *Backend) catch(call *protocol.DiskCall) (delay time.Duration, failure *fault) {
	for _, f := range b.state.Faults {
		if !f.matches(*call) {
			continue
		}
		if !slices.Contains(call.Faults, f.Number) {
			if f.spent() || f.offered() {
				continue
			}
			f.count(call)
		}
		if delay = max(delay, f.Delay); failure == nil && f.Error != "" {
			failure = f
		}
	}
	return delay, failure
}

func (f *fault) count(call *protocol.DiskCall) {
	if f.Caught++; f.Caught == 1 {
		f.First = time.Now()
	}
	call.Faults = append(call.Faults, f.Number)
}

func (f *fault) spent() bool {
	return f.Times > 0 && f.Caught >= f.Times || f.For > 0 && f.Caught > 0 && time.Since(f.First) >= f.For
}

func (f *fault) matches(call protocol.DiskCall) bool {
	if f.Cloud.On || call.Cloud != nil {
		return f.CatchesCloudCall(call)
	}
	anyDisk := f.Claim == "" && f.Disk == ""
	thisDisk := f.Claim != "" && f.Claim == call.Claim || f.Disk != "" && f.Disk == call.Disk
	return f.Call == call.Call && (f.Node == "" || f.Node == call.Node) && (anyDisk || thisDisk)
}

// Carry does a call's work, unless a fault has failed it beforehand, and leaves the result in the call.
func Carry(call *protocol.DiskCall, work func() error) {
	if call.Error != "" && !call.TookEffect {
		return
	}
	if err := work(); err != nil {
		refusal := status.Convert(err)
		call.Error, call.Code, call.TookEffect = refusal.Message(), refusal.Code().String(), false
	}
}

// ErrorOf is what a call answers.
func ErrorOf(call protocol.DiskCall) error {
	if call.Error == "" {
		return nil
	}
	return status.Error(codes.Code(slices.Index(protocol.DiskErrorCodes, call.Code)+1), call.Error)
}
