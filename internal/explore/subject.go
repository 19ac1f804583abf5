package explore

import (
	"slices"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/protocol"
	"github.com/kubewedge/wedge/scenarios"
)

// A Subject is all that the search knows of what is under test. It uses names only to write them in steps.
type Subject struct {
	Components []Component
	// App is set if the user's own takes the ledger's place.
	App bool
	// Controller and Replicas are those of the workload. The defaults are a Deployment and 1.
	Controller scenarios.Controller
	Replicas   int
	// Moves is set if a volume can follow its pod to another node.
	Moves bool
	// Autoscaler names the component that launches the workers, if one does.
	Autoscaler string
}

// WithOwnNodes has workers from the start, as stock Kubernetes needs.
func (s Subject) WithOwnNodes() Subject {
	s.Autoscaler = ""
	return s
}

// A Component is one under test.
type Component struct {
	Name string
	// Runs is set if it has programs of its own, and Stores if it brings the class under test.
	Runs, Stores bool
}

// stock reports whether nothing but Kubernetes and wedge's own parts is under test.
func (s Subject) stock() bool { return len(s.Components) == 0 && !s.App }

func (s Subject) ownDisks() bool {
	return !slices.ContainsFunc(s.Components, func(c Component) bool { return c.Stores })
}

func (s Subject) stores(name string) bool {
	return slices.ContainsFunc(s.Components, func(c Component) bool { return c.Stores && c.Name == name })
}

func (s Subject) controller() scenarios.Controller {
	return lo.CoalesceOrEmpty(s.Controller, scenarios.Deployment)
}

// sharesClaim is true of replicas that have one claim between them, as no ledger can.
func (s Subject) sharesClaim() bool { return s.controller() == scenarios.Deployment && s.Replicas > 1 }

func (s Subject) ledger() scenarios.Workload {
	return scenarios.Workload{Ledger: s.controller(), Replicas: lo.Ternary(s.sharesClaim(), 1, max(1, s.Replicas))}
}

func (s Subject) claim() string {
	return lo.Ternary(s.controller() == scenarios.StatefulSet, "ledger-ledger-0", ledger)
}

// life has the stages that the workload can go through.
func (s Subject) life() []Stage {
	return lo.Filter([]Stage{Create, Write, Move, ScaleDown, ScaleUp, Delete}, func(stage Stage, _ int) bool {
		return (stage != Move || s.Moves) && (stage != ScaleDown && stage != ScaleUp || !s.sharesClaim())
	})
}

// reaches is false of a launched kubelet's requests. To hold one, it would have to be restarted under the workload.
func (s Subject) reaches(m Moment, _ int) bool { return s.Autoscaler == "" || !m.Call.ofKubelet() }

// diskCalls are those of wedge's disk service, by the calls to EC2 that do the same.
var diskCalls = map[string]string{
	"CreateVolume": protocol.DiskCreate, "DeleteVolume": protocol.DiskDelete,
	"AttachVolume": protocol.DiskAttach, "DetachVolume": protocol.DiskDetach,
}

func diskCall(name string) Call {
	service := protocol.Kubelet
	switch name {
	case protocol.DiskCreate, protocol.DiskDelete:
		service = protocol.Provisioner
	case protocol.DiskAttach, protocol.DiskDetach:
		service = protocol.Attacher
	}
	return Call{Caller: Caller{Service: service}, Disks: name}
}
