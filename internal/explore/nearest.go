package explore

import (
	"slices"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/protocol"
)

// nearest makes the trial that is most like another, and needs no component. wedge's disk service stands in for a
// driver. A fault at a call that stock Kubernetes lacks comes at a neighbouring call, since its time may be all
// that matters.
type nearest struct {
	Subject
	// life has the moments of the life with no fault.
	life []Moment
	// later picks the next call, and not the one before.
	later bool
	// loosely takes it that stock Kubernetes makes none of the trial's API requests.
	loosely bool
}

func (n nearest) trial(t Trial) Trial {
	stock := Trial{Stages: t.Stages}
	for _, f := range t.Faults {
		f, kept := n.fault(t, f)
		if more := (Trial{t.Stages, inOrder(append(slices.Clone(stock.Faults), f))}); kept && more.sound() {
			stock = more
		}
	}
	return stock
}

// fault leaves out one that acts on a component other than the driver.
func (n nearest) fault(t Trial, f Fault) (_ Fault, kept bool) {
	own := f.At.Call
	if call, ok := n.call(own); ok {
		f.At.Call, kept = call, true
	} else {
		f.At = n.neighbour(t, f.At)
		kept = f.Kind.changesWorld() || n.ofDriver(own) && f.At.Call.Disks != ""
	}
	if f.Who.Component != "" {
		kept = kept && n.stores(f.Who.Component) && f.At.Call != Call{}
		f.Who = f.At.Call.Caller
	}
	f.Kind = lo.Ternary(f.Kind == Stick, Hold, f.Kind)
	return f, kept && f.Kind != Stale
}

func (n nearest) call(call Call) (_ Call, ok bool) {
	switch {
	case call.Cloud != "":
		return diskCall(diskCalls[call.Cloud]), diskCalls[call.Cloud] != ""
	case n.stores(call.Component) && call.Resource == "persistentvolumes" &&
		(call.Verb == "create" || call.Verb == "delete"):
		call.Caller = Caller{Service: protocol.Provisioner}
	}
	return call, call.Component == "" && (call.Verb == "" || !n.loosely)
}

func (n nearest) ofDriver(call Call) bool {
	return n.stores(call.Component) || call.Service == protocol.Provisioner || call.reads() && !n.ownDisks()
}

// neighbour prefers a call of the disks, which is sure to be made. A stage with no calls is at rest.
func (n nearest) neighbour(t Trial, of Moment) Moment {
	at := slices.IndexFunc(n.life, of.same)
	// A call that the life lacks comes soon after the fault that has led to it.
	for _, f := range t.faultsIn(of.Stage) {
		at = lo.Ternary(at < 0, slices.IndexFunc(n.life, f.At.same), at)
	}
	ofDisks := func(m Moment) bool { return m.Call.Disks != "" }
	hasNode := func(m Moment) bool { return m.Call.Nth <= 1 && m.Place != NoPod && m.Place != NoNode }
	for _, fits := range []func(Moment) bool{ofDisks, hasNode} {
		var best *Moment
		for i, m := range n.life {
			call, ok := n.call(m.Call)
			m.Call = call
			if !ok || m.Stage != of.Stage || m.Stage == Write || !fits(m) {
				continue
			}
			if best == nil || i <= at || n.later {
				best = &m
			}
			if i > at {
				break
			}
		}
		if best != nil {
			return *best
		}
	}
	return atRest
}
