package trial

import (
	"reflect"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/component"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/outcome/judge"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/scenarios"
)

// A Request is all that one trial needs to know. It can pass to another process as JSON.
type Request struct {
	// Scenario is already the control, if that is what runs.
	Scenario *scenarios.Scenario
	With     []Component
	// App is the Workload file of the app that has the ledger's place, and Unfit says why it could not take it.
	App   *Component
	Unfit string
	// StorageClass takes the place of wedge's disk service.
	StorageClass string
	// Run and Cluster name the run and this trial's cluster.
	Run, Cluster string
	// Dir is the trial's folder, which must not exist yet.
	Dir            string
	Keep, Snapshot bool
	// Unattended is set if no spec can add to what the scenario does.
	Unattended bool
	// Result has the fields that are known beforehand: version, clock, seed and so on.
	Result results.Trial

	// appBackend is the reason to keep the app in real time, if there is one.
	appBackend string
}

// A Component is how to load one again.
type Component struct {
	Source string
	Set    []string
}

// NewRequest fills in what follows from the scenario, the version and the components.
func NewRequest(s *scenarios.Scenario, version kubeversion.Version, with []*component.Component, noFault bool) Request {
	r := Request{Scenario: s, Result: results.Trial{Scenario: s.Name, Kubernetes: version.String(), NoFault: noFault, Clock: 1}}
	var components []judge.Component
	for _, c := range with {
		r.With = append(r.With, Component{c.Source, c.Set})
		r.Result.With = append(r.Result.With, c.Name)
		judged := judge.Component{Name: c.Name}
		if p, ok := c.Promise(s.Name, version); ok {
			judged.Promise, judged.ForFamily = &scenarios.Expectation{Outcome: p.Outcome, Within: p.Within}, p.Scenario != s.Name
		}
		components = append(components, judged)
		if c.Storage != nil {
			r.StorageClass = c.Storage.Class
		}
	}
	r.Result.Expected = judge.Expect(s, version, components)
	if noFault {
		r.Scenario, r.Result.Expected = s.WithoutFault(), &results.Expected{Outcome: scenarios.Unaffected}
	}
	return r
}

// Spec describes the trial's cluster, before the components have configured it.
func (r *Request) Spec() infra.Spec {
	spec := infra.Spec{Name: r.Cluster, Run: r.Run, Kubernetes: r.Result.Kubernetes, Clock: r.Result.Clock, Keep: r.Keep}
	r.Scenario.Configure(&spec)
	if r.StorageClass != "" {
		spec.Disks = nil
	}
	alone := r.Unattended && !r.Keep && len(r.With) == 0 && r.App == nil
	nodes, pods, _ := r.Scenario.Size()
	few := nodes <= 10 && pods <= 20
	spec.Bare = alone && few && r.Scenario.OnlyLedger() && reflect.ValueOf(spec.Settings).IsZero()
	return spec
}

// SkipReason says why the scenario is skipped on this version or with this app, or returns nil.
func (r Request) SkipReason() error {
	if r.Unfit != "" {
		return testbed.Unsupported("it cannot take the workload %s: %s", r.Result.Workload, r.Unfit)
	}
	version, err := kubeversion.Parse(r.Spec().Kubernetes)
	if required := r.Scenario.Requires.Kubernetes; err == nil && !version.In(required) {
		return testbed.Unsupported("it needs Kubernetes %s", required)
	}
	return err
}
