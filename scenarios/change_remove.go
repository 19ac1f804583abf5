package scenarios

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/samber/lo"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubewedge/wedge/internal/base/patience"
	"github.com/kubewedge/wedge/internal/kube/manifest"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/model/state"
)

// remove asks for the deletion of one object, and never of a successor with the same name.
func (in *Injector) remove(
	ctx context.Context, resource testbed.Resource, object *unstructured.Unstructured, how *Delete,
) (err error) {
	options := metav1.NewPreconditionDeleteOptions(string(object.GetUID()))
	options.PropagationPolicy = new(metav1.DeletionPropagation(lo.Capitalize(string(cmp.Or(how.Cascade, "background")))))
	if how.Force {
		options.GracePeriodSeconds = new(int64(0))
	}
	if how.Evict {
		err = in.evict(ctx, object.GetName())
	} else {
		err = resource.Delete(ctx, object.GetName(), *options)
	}
	switch {
	case apierrors.IsConflict(err): // The name is a successor's already.
	case client.IgnoreNotFound(err) != nil:
		return fmt.Errorf("deleting %s: %w", manifest.Describe(object), err)
	case how.Cascade == "orphan" && resource.Kind != "Pod":
		in.picks.orphans = lo.Assign(in.picks.orphans, map[string]int{workloadOf(object): podsWantedBy(object)})
	case !how.Evict: // As in a drain, an evicted pod is still wanted.
		in.recount(object, nil)
	}
	return nil
}

// lastSeen is the history's version of this very object, or nil.
func lastSeen(v *history.View, kind state.Kind, object *unstructured.Unstructured) state.Object {
	return lo.FindOrElse(kind.Objects(&v.State), nil, func(o state.Object) bool { return o.GetUID() == object.GetUID() })
}

// deleting waits until the history shows that an object has gone, or is going.
func (in *Injector) deleting(resource testbed.Resource, object *unstructured.Unstructured) confirm {
	kind, recorded := in.recorded(resource)
	return in.once(manifest.Describe(object)+" is being deleted", func(v *history.View) string {
		if !recorded {
			return ""
		}
		seen := lastSeen(v, kind, object)
		caughtUp := v.CaughtUp(resource.String(), object.GetResourceVersion())
		going := caughtUp && (seen == nil || seen.GetDeletionTimestamp() != nil)
		return history.Unless(going, "the deletion of %s has not been seen", manifest.Describe(object))
	})
}

// awaitGone waits for up to the deadline. Cluster time runs ahead only for a kind that the history has.
func (in *Injector) awaitGone(ctx context.Context, resource testbed.Resource, object *unstructured.Unstructured) error {
	remains := func(o metav1.Object) string {
		return fmt.Sprintf("%s is still there, with the finalizers %q", manifest.Describe(object), o.GetFinalizers())
	}
	kind, recorded := in.recorded(resource)
	if !recorded {
		ctx, cancel := patience.Within(ctx, in.Deadline)
		defer cancel()
		return in.poll(ctx, func() (string, error) {
			current, err := resource.Get(ctx, object.GetName(), metav1.GetOptions{})
			if err != nil || current.GetUID() != object.GetUID() {
				return "", client.IgnoreNotFound(err)
			}
			return remains(current), nil
		})
	}
	if _, err := in.deleting(resource, object)(ctx); err != nil {
		return err
	}
	var seen state.Object
	end := in.History.Now() + in.Deadline
	err := in.Pace.Until(ctx, end, func(v *history.View, now time.Duration) bool {
		seen = lastSeen(v, kind, object)
		return seen == nil || now >= end
	})
	if err == nil && seen != nil {
		err = fmt.Errorf("after %s, %s", short(in.Deadline), remains(seen))
	}
	return err
}
