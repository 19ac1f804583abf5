package scenarios

import (
	"cmp"
	"context"
	"strings"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/machine/audit"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/protocol"
)

// Trace records the writes to the API that services and components make while its steps run.
// It shows what a when step can be aimed at, so it leaves out a service's writes to the pods of other namespaces.
type Trace struct {
	// During are the steps to run meanwhile.
	During []Step `yaml:"during"`
}

func (t *Trace) check(v *validator, at string) {
	if len(t.During) == 0 {
		v.fail(at+".during", "is required")
	}
	v.steps(at+".during", t.During)
}

func (t *Trace) inner() []Step { return t.During }

func (*Trace) openEnded() {}

func (*Trace) needs(in *Injector) error {
	return testbed.Needs[infra.ControlPlaneHost](in.Cluster, "read the API server's audit log")
}

func (t *Trace) inject(ctx context.Context, in *Injector) (confirm, error) {
	host := in.Cluster.(infra.ControlPlaneHost)
	before, err := audit.All(ctx, host)
	if err != nil {
		return nil, err
	}
	// The writes that led up to a failure are worth as much as any.
	failure := in.Run(ctx, t.During)
	all, err := audit.All(ctx, host)
	seen := 0
	for _, write := range all[min(len(before), len(all)):] {
		call := in.callOf(write)
		elsewhere := aboutPods(write.Resource) && write.Namespace != in.Namespace
		if call.Component != "" || call.Service != "" && !elsewhere {
			in.History.Append(history.Record{Call: &call})
			seen++
		}
	}
	return proven("%d writes to the API were made", seen), cmp.Or(failure, err)
}

// serviceClients are the programs of the disk service, by the names that they give themselves.
var serviceClients = map[string]string{
	"provisioner": protocol.Provisioner, "csi-provisioner": protocol.Provisioner,
	protocol.DiskProgram: protocol.Attacher, "csi-resizer": protocol.Resizer,
	"csi-snapshotter": protocol.Snapshotter, "snapshot-controller": protocol.SnapshotController,
}

// callOf names no caller for a write by wedge itself.
func (in *Injector) callOf(w audit.Write) history.Call {
	verb := strings.TrimSuffix(w.Verb, "collection")
	call := history.Call{Time: w.Time, Verb: verb, Resource: w.Resource, Name: w.Name}
	if call.Service, call.Node = w.ByKubernetes(); call.Service != "" {
		return call
	}
	// The same programs may run in a component's pods, where they have a service account.
	if service := serviceClients[w.Client]; service != "" && !strings.HasPrefix(w.User, "system:") {
		call.Service = service
		return call
	}
	for _, c := range in.Components {
		if c.Wrote(w) {
			call.Component = c.Name()
			break
		}
	}
	return call
}
