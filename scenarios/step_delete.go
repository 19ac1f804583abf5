package scenarios

import (
	"cmp"
	"context"
	"fmt"
	"reflect"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/kube/kinds"
	"github.com/kubewedge/wedge/internal/kube/manifest"
)

// Delete removes an object, and waits for it to go. With no kind, it removes a whole workload and waits for its
// pods to go, and then asks for a claim's deletion.
type Delete struct {
	// Kind is any name that kubectl takes, such as pv or widgets.example.com.
	Kind   string `yaml:"kind,omitempty"`
	Filter `yaml:",inline"`
	// Workload is the one to remove. With a kind, it means its pods, controller, claims, volumes or attachments.
	Workload string `yaml:"workload,omitempty"`
	// Claim is the one to delete. With a kind, it may mean its volume, its attachments or the pods that use it.
	Claim  string `yaml:"claim,omitempty"`
	Target `yaml:",inline"`
	// All deletes every object that matches, and not one of them.
	All bool `yaml:"all,omitempty"`
	// Wait is true by default. If false, the step lands once the deletion has been asked for.
	Wait *bool `yaml:"wait,omitempty"`
	// Force gives a pod no grace period, as `kubectl delete --force` does. It removes no finalizer.
	Force bool `yaml:"force,omitempty"`
	// Evict sends a pod an eviction, which a PodDisruptionBudget can refuse.
	Evict bool `yaml:"evict,omitempty"`
	// Cascade says what becomes of the objects that this one owns. The default is background.
	Cascade Cascade `yaml:"cascade,omitempty"`
	// Refusal lets the step land if the API server refuses it, or only then.
	Refusal Refusal `yaml:"refusal,omitempty"`
}

// A Cascade is one of kubectl's.
type Cascade string

// Values lists the valid cascades.
func (Cascade) Values() []string { return []string{"background", "foreground", "orphan"} }

func (d *Delete) pick() pick {
	return pick{d.Kind, Choice{d.Filter, d.Workload, d.Claim}, d.Target, d.All}
}

func (d *Delete) check(v *validator, at string) {
	if d.Kind == "" {
		if !reflect.DeepEqual(*d, Delete{Workload: d.Workload, Claim: d.Claim}) {
			v.fail(at, "give kind too: without one, a delete takes only workload and claim")
		}
		d.checkWhole(v, at)
		return
	}
	kind := kinds.Find(d.Kind)
	d.pick().check(v, at)
	v.writable(at+".kind", kind)
	if d.Force && kind.Name != "Pod" {
		v.fail(at+".force", "only a pod has a grace period; to remove a finalizer, patch the object")
	}
	if d.Evict && (kind.Name != "Pod" || d.Namespace != "" || d.Force || d.Cascade != "") {
		v.fail(at+".evict", "only a pod of the trial's namespace can be evicted, and with no force or cascade")
	}
}

func (d *Delete) needs(in *Injector) error { return cmp.Or(in.canSee(d.Where), d.pick().needs(in)) }

func (d *Delete) configure(spec *infra.Spec) {
	configureFor(spec, d.Name)
}

func (d *Delete) conditions() []Condition { return []Condition{d.Where} }

func (d *Delete) inject(ctx context.Context, in *Injector) (confirm, error) {
	if d.Kind == "" {
		return d.deleteWhole(ctx, in)
	}
	resource, objects, err := in.choose(ctx, d.pick())
	for i := 0; i < len(objects) && err == nil; i++ {
		err = in.mayTouch(resource, objects[i])
	}
	if err != nil {
		return nil, err
	}
	var done []confirm
	for _, object := range objects {
		if err = in.remove(ctx, resource, object, d); err != nil {
			break
		}
		done = append(done, in.deleting(resource, object))
	}
	for i := 0; i < len(objects) && err == nil && d.Refusal != Expected && lo.FromPtrOr(d.Wait, true); i++ {
		if err := in.awaitGone(ctx, resource, objects[i]); err != nil {
			return nil, fmt.Errorf("%w; if it is meant to linger, give wait: false", err)
		}
		done[i] = proven("%s is gone", manifest.Describe(objects[i]))
	}
	return d.Refusal.landing(done, err)
}
