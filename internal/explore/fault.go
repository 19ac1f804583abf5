package explore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/protocol"
)

// A Kind is a kind of fault.
type Kind string

// These act on the moment's call, or on its caller.
const (
	Fail      Kind = "fail"
	LoseReply Kind = "lose reply"
	Hold      Kind = "hold"
	Restart   Kind = "restart"
	// Stick keeps what a call to EC2 has begun from ending, and Stale answers its reads late.
	Stick Kind = "stick"
	Stale Kind = "stale"
)

// These change the world meanwhile.
const (
	LoseNode    Kind = "lose node"
	CutOff      Kind = "cut off"
	PowerOff    Kind = "power off"
	DeleteClaim Kind = "delete claim"
)

// Kinds lists them all. Faults that share a moment come in this order, so a caller restarts into a changed world.
var Kinds = []Kind{LoseNode, CutOff, PowerOff, DeleteClaim, Hold, Restart, Fail, LoseReply, Stick, Stale}

func (k Kind) ofNode() bool { return k == LoseNode || k == CutOff || k == PowerOff }

func (k Kind) changesWorld() bool { return k.ofNode() || k == DeleteClaim }

// A Fault is one thing that goes wrong at one moment.
type Fault struct {
	Kind Kind
	At   Moment
	// Who is the one that a Restart ends.
	Who Caller
	// Brief makes an outage end before Kubernetes evicts anything.
	Brief bool
}

// what is the fault without its moment, in words.
func (f Fault) what() string {
	length := lo.Ternary(f.Brief, briefOutage, outage)
	switch f.Kind {
	case Fail:
		return lo.Ternary(f.inCloud(), fmt.Sprintf("such calls are throttled for %.0f minutes", cloudTrouble.Minutes()),
			"that call fails")
	case LoseReply:
		return "the reply is lost"
	case Hold:
		return fmt.Sprintf("that call hangs for %.0f minutes", hang.Minutes())
	case Restart:
		return f.Who.String() + " restarts"
	case Stick:
		return "what that call begins " + lo.Ternary(f.lasts(), "never ends",
			fmt.Sprintf("takes %.0f minutes", outage.Minutes()))
	case Stale:
		return fmt.Sprintf("the answers are %.0f seconds old", staleness.Seconds())
	case LoseNode:
		return "the pod's node is terminated and its Node deleted"
	case CutOff:
		return fmt.Sprintf("the pod's node is cut off from the API server for %.0f minutes", length.Minutes())
	case PowerOff:
		return fmt.Sprintf("the pod's node loses power for %.0f minutes", length.Minutes())
	}
	return "the claim is deleted"
}

func (f Fault) String() string { return fmt.Sprintf("%s: %s", f.At, f.what()) }

// inCloud marks the faults that a step leaves in EC2 for a while, and that hold no call.
func (f Fault) inCloud() bool {
	return f.Kind == Stick || f.Kind == Stale || f.Kind == Fail && f.At.Call.Cloud != ""
}

// lasts marks the one fault that is never lifted. A caller can give up an attachment and begin another.
func (f Fault) lasts() bool { return f.Kind == Stick && f.At.Call.Cloud == "AttachVolume" }

// namesNode reports whether the fault's steps must say which node they mean.
func (f Fault) namesNode() bool {
	return f.Kind.ofNode() || f.Who.Service == protocol.Kubelet || f.At.Call.ofKubelet()
}

// family is what faults share that are likely to bring out the same bug.
func (f Fault) family() string {
	switch {
	case f.Kind.ofNode():
		return "node"
	case f.Kind == DeleteClaim:
		return "claim"
	case f.Kind == Restart:
		return f.what()
	case f.At.Call.Cloud != "":
		return f.At.Call.Cloud
	}
	return f.At.Call.Caller.String()
}

// faultsAt lists the faults that fit a moment.
func (s Subject) faultsAt(m Moment) (faults []Fault) {
	call, held := m.Call, m.Call != Call{}
	for _, kind := range Kinds {
		fits := held
		switch kind {
		case LoseNode, CutOff, PowerOff:
			fits = m.Place != NoPod && m.Place != NoNode && (s.Moves || kind != LoseNode)
		case DeleteClaim:
			fits = m.Place != NoPod && m.Stage != Delete
		case Restart:
			for _, who := range s.callersOf(call) {
				faults = append(faults, Fault{Kind: Restart, At: m, Who: who})
			}
			continue
		case LoseReply:
			fits = held && !call.reads()
		case Stick:
			fits = slices.Contains(protocol.CloudSlowCalls, call.Cloud)
		case Stale:
			fits = call.reads()
		}
		if fits {
			faults = append(faults, Fault{Kind: kind, At: m})
		}
		if fits && !held && (kind == CutOff || kind == PowerOff) {
			faults = append(faults, Fault{Kind: kind, At: m, Brief: true})
		}
	}
	return faults
}

// callersOf lists who may have made a call. At rest, that is whoever could.
func (s Subject) callersOf(call Call) (callers []Caller) {
	if call.Caller != (Caller{}) {
		return []Caller{call.Caller}
	}
	for _, c := range s.Components {
		ofVolume := strings.Contains(call.Cloud, "Volume")
		if c.Runs && (call.Cloud == "" || call.reads() || c.Stores == ofVolume) {
			callers = append(callers, Caller{Component: c.Name})
		}
	}
	if call.Cloud == "" {
		callers = append(callers, Caller{Service: protocol.Kubelet}, Caller{Service: protocol.ControllerManager})
	}
	return callers
}
