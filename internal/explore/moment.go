// Package explore searches for failures that no scenario describes. It takes the calls of a volume's
// ordinary life from a history, aims faults at them, and turns what fails into a small scenario.
// It starts no cluster: all that it does follows from a seed and from the histories that it is given.
package explore

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/protocol"
)

// A Stage is a part of a volume's life.
type Stage int

// The stages, in order.
const (
	Create Stage = iota
	Write
	Move
	ScaleDown
	ScaleUp
	Delete
)

func (s Stage) String() string {
	return [...]string{"create", "write", "move", "scale down", "scale up", "delete"}[s]
}

// A Caller is one of the cluster's services, or a component under test.
type Caller struct{ Service, Component string }

func (c Caller) String() string { return cmp.Or(c.Component, "the "+c.Service) }

// A Call is one to the disk service, to EC2 or to the API server. The zero value is none.
type Call struct {
	// Caller is unknown for a call to EC2.
	Caller
	Disks, Cloud   string
	Verb, Resource string
	// Nth counts such requests within their stage, from 1.
	Nth int
}

func (c Call) String() string {
	switch {
	case c.Disks != "":
		return fmt.Sprintf("%s calls %s on the disk", c.Caller, c.Disks)
	case c.Cloud != "":
		return "EC2 is called with " + c.Cloud
	case c.Verb == "":
		return "at rest"
	}
	again := lo.Ternary(c.Nth > 1, fmt.Sprintf(" (request %d of that kind)", c.Nth), "")
	return fmt.Sprintf("%s asks to %s %s%s", c.Caller, c.Verb, c.Resource, again)
}

func (c Call) reads() bool { return c.Cloud != "" && protocol.CloudCallReads(c.Cloud) }

// ofKubelet reports whether it is a kubelet's request to the API server.
func (c Call) ofKubelet() bool { return c.Service == protocol.Kubelet && c.Verb != "" }

// ofBackend reports whether the call changes the storage backend or the cloud,
// which then disagree with the API until the caller has written the result down.
func (c Call) ofBackend() bool {
	return c.Cloud != "" && !c.reads() || c.Disks != "" && !slices.Contains(protocol.DiskNodeCalls, c.Disks)
}

// underTest reports whether a component may have made the call. One can take the provisioner's place.
func (c Call) underTest() bool {
	return c.Cloud != "" || c.Component != "" || c.Service == protocol.Provisioner
}

// central calls are those of the backend, and of what is under test.
func (c Call) central() bool { return c.ofBackend() || c.underTest() }

// A Place is how far the workload's pod has got at some moment, and so which node a fault can aim at.
type Place int

// The places.
const (
	// OnHost is on the node that ran it when the stage began, or to which it has been bound.
	OnHost Place = iota
	// NoPod is before the first pod exists.
	NoPod
	// NoNode is before the scheduler has chosen, or once the last pod's machine is terminated.
	NoNode
	// Selected is once the scheduler has written its choice on the claim, and before the pod is bound.
	Selected
	// OnNewHost is once the volume has left the first node of a move.
	OnNewHost
)

// A Moment is a call within a stage. With no call, it is the workload at rest.
type Moment struct {
	Stage Stage
	Call  Call
	Place Place
}

var atRest = Moment{Stage: Write}

func (m Moment) String() string {
	return fmt.Sprintf("%s: %s%s", m.Stage, m.Call, lo.Ternary(m.ofNewKubelet(), ", on the new node", ""))
}

func (m Moment) ofNewKubelet() bool { return m.Place == OnNewHost && m.Call.ofKubelet() }

// same leaves the place aside, which may differ between two runs if two calls race.
func (m Moment) same(other Moment) bool { return m.String() == other.String() }
