package component

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/manifest"
)

func (in *Installation) isTenant() bool {
	_, is := in.cluster.(infra.Tenant)
	return is
}

func isNamespace(object *unstructured.Unstructured) bool {
	return object.GetAPIVersion() == "v1" && object.GetKind() == "Namespace"
}

// makeNamespaces makes the namespaces that the objects declare or are in. One
// that exists is used as it is, and is never removed.
func (in *Installation) makeNamespaces(ctx context.Context, objects stage) error {
	namespaces := slices.DeleteFunc(slices.Clone(objects), func(o *unstructured.Unstructured) bool { return !isNamespace(o) })
	for _, object := range objects {
		name := cmp.Or(object.GetNamespace(), in.component.Namespace)
		if !slices.ContainsFunc(namespaces, func(o *unstructured.Unstructured) bool { return o.GetName() == name }) {
			namespace := newObject("Namespace", name)
			namespace.SetLabels(in.labels)
			namespaces = append(namespaces, namespace)
		}
	}
	for _, namespace := range namespaces {
		created, err := in.objects.Create(ctx, namespace)
		if err == nil {
			in.made = append(in.made, created)
		} else if !apierrors.IsAlreadyExists(err) {
			return err
		}
	}
	return nil
}

func (in *Installation) applyStage(ctx context.Context, objects stage) error {
	var applied stage
	for _, object := range manifest.Sorted(objects) {
		if isNamespace(object) {
			continue
		}
		result, err := in.objects.Create(ctx, object)
		if err == nil {
			in.made = append(in.made, result)
		} else if apierrors.IsAlreadyExists(err) {
			result, err = in.overwrite(ctx, object)
		}
		// Kubernetes has such a kind, but not in this version.
		if errors.Is(err, manifest.ErrNotServed) && scheme.Scheme.Recognizes(object.GroupVersionKind()) {
			return fmt.Errorf("%w: %w", err, errors.ErrUnsupported)
		}
		if err != nil {
			return err
		}
		applied = append(applied, result)
	}
	return in.await(ctx, func(ctx context.Context) (string, error) { return in.pendingObjects(ctx, applied) })
}

// overwrite changes an object that exists, unless it is somebody else's.
func (in *Installation) overwrite(ctx context.Context, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if in.isTenant() {
		existing, err := in.objects.Get(ctx, object)
		if err != nil {
			return nil, err
		}
		if existing.GetLabels()[infra.LabelRun] != in.labels[infra.LabelRun] {
			return nil, fmt.Errorf("the cluster already has %s, and wedge changes only what this run made; rename yours, or run `wedge sweep` if it is a leftover",
				manifest.Describe(object))
		}
	}
	return in.objects.Merge(ctx, object)
}

// Remove stops the program and the tunnels. On a cluster that outlives the
// trial, it also deletes the component's objects and waits until they are gone.
// It may be called twice.
func (in *Installation) Remove(ctx context.Context) error {
	return in.component.failure("removing", in.remove(ctx))
}

func (in *Installation) remove(ctx context.Context) error {
	err := in.deleteObjects(ctx) // first, as the program may have finalizers to take off
	if in.host != nil {
		in.host.process.Stop()
	}
	for _, closeTunnel := range in.tunnels {
		closeTunnel()
	}
	return err
}

func (in *Installation) deleteObjects(ctx context.Context) error {
	if !in.isTenant() {
		return nil
	}
	var failures []error
	for _, object := range slices.Backward(in.made) {
		failures = append(failures, in.objects.Delete(ctx, object))
	}
	return errors.Join(append(failures, in.await(ctx, func(ctx context.Context) (string, error) {
		for ; len(in.made) > 0; in.made = in.made[1:] {
			left, err := in.objects.Get(ctx, in.made[0])
			if err == nil && left.GetUID() == in.made[0].GetUID() {
				return fmt.Sprintf("%s was still there, with the finalizers %v", manifest.Describe(left), left.GetFinalizers()), nil
			}
			if err != nil && !apierrors.IsNotFound(err) {
				return err.Error(), nil
			}
		}
		return "", nil
	}))...)
}
