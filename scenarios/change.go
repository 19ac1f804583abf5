package scenarios

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/samber/lo"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubewedge/wedge/internal/kube/manifest"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/model/state"
)

// A Refusal says what to make of it if the API server turns a step's request away.
type Refusal string

// The attitudes to a refusal.
const (
	// Tolerated steps land whether or not they are refused.
	Tolerated Refusal = "tolerated"
	// Expected steps land only if they are refused.
	Expected Refusal = "expected"
)

// Values lists the valid attitudes.
func (Refusal) Values() []string { return []string{string(Tolerated), string(Expected)} }

// refusalCodes are of answers about the request itself. Any other may be a passing failure, or a wrong name.
var refusalCodes = []int32{
	http.StatusBadRequest, http.StatusForbidden, http.StatusMethodNotAllowed, http.StatusConflict,
	http.StatusUnprocessableEntity, http.StatusTooManyRequests,
}

// landing gives the end of a step that made some changes, and then may have met with an error.
func (r Refusal) landing(done []confirm, err error) (confirm, error) {
	status, answered := errors.AsType[*apierrors.StatusError](err)
	// A field that does not exist is a slip in the scenario.
	refused := answered && slices.Contains(refusalCodes, status.ErrStatus.Code) &&
		!strings.Contains(status.ErrStatus.Message, "unknown field")
	switch {
	case r != "" && refused:
		return allOf(append(done, proven("the API server refused: %s", status.ErrStatus.Message))...), nil
	case r == Expected && err == nil:
		return nil, errors.New("the API server accepted what it was expected to refuse")
	}
	return allOf(done...), err
}

// Only real parts may produce a symptom.
var (
	errEvent  = errors.New("wedge never writes an Event: bring about what makes Kubernetes send it")
	errStatus = errors.New("wedge never writes a status: bring about what makes Kubernetes report it")
)

// undoAll lifts some changes, last first.
func undoAll(all []undo) undo {
	return func(ctx context.Context) (confirm, error) {
		var confirms []confirm
		for _, lift := range slices.Backward(all) {
			confirm, err := lift(ctx)
			if err != nil {
				return nil, err
			}
			confirms = append(confirms, confirm)
		}
		if len(confirms) == 0 {
			return proven("the step had changed nothing"), nil
		}
		return allOf(confirms...), nil
	}
}

// recorded reports whether every history has the objects of a resource.
func (in *Injector) recorded(resource testbed.Resource) (state.Kind, bool) {
	kind, held := state.KindNamed(resource.Kind)
	return kind, held && kind.Resource.GroupResource() == resource.GroupResource &&
		(resource.Namespace == "" || resource.Namespace == in.Namespace)
}

// seen waits until the history has a version of an object, so that the next step does not read an older one.
// The API server's answer is proof enough for the other kinds, whose surveys catch up before they are read.
func (in *Injector) seen(resource testbed.Resource, object *unstructured.Unstructured, was string) confirm {
	_, recorded := in.recorded(resource)
	return in.once(manifest.Describe(object)+" "+was, func(v *history.View) string {
		caughtUp := !recorded || v.CaughtUp(resource.String(), object.GetResourceVersion())
		return history.Unless(caughtUp, "the change to %s has not been seen", manifest.Describe(object))
	})
}

// picks has what the steps on objects must remember.
type picks struct {
	// orphans counts, by workload, the pods that are still wanted though their controller has gone.
	orphans map[string]int
}

// recount tells the history how a change of an object has changed the number of pods that its workload wants.
// Either version may be nil.
func (in *Injector) recount(before, after *unstructured.Unstructured) {
	name, more := workloadOf(cmp.Or(before, after)), podsWantedBy(after)-podsWantedBy(before)
	if before == nil && more > 0 {
		more -= in.picks.orphans[name]
		delete(in.picks.orphans, name)
	} else if after == nil && in.picks.orphans[name] > 0 {
		in.picks.orphans[name] += more
	}
	wanted := history.Look(in.History, func(v *history.View) history.Workload { return v.Workloads[name] })
	if wanted.Name != "" && more != 0 && cmp.Or(before, after).GetNamespace() == in.Namespace {
		wanted.Replicas = max(0, wanted.Replicas+more)
		in.History.Append(history.Record{Workload: &wanted})
	}
}

// podsWantedBy counts none for an object that a controller would replace.
func podsWantedBy(o *unstructured.Unstructured) int {
	if o == nil || metav1.GetControllerOf(o) != nil || o.GetDeletionTimestamp() != nil {
		return 0
	}
	replicas, counted, _ := unstructured.NestedInt64(o.Object, "spec", "replicas")
	return lo.Ternary(counted, int(replicas), 1)
}
