package component

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubewedge/wedge/internal/base/patience"
	"github.com/kubewedge/wedge/internal/kube/manifest"
)

// Remove stops the program and the tunnels. On a cluster that outlives the
// trial, it also deletes the component's objects and waits until they are gone.
// It may be called twice.
func (in *Installation) Remove(ctx context.Context) error {
	return in.component.redactedError("removing", in.remove(ctx))
}

func (in *Installation) remove(ctx context.Context) error {
	in.stopChart()
	in.mu.Lock()
	defer in.mu.Unlock()
	err := in.deleteObjects(ctx) // first, as the program may have finalizers to take off
	if in.process != nil {
		in.process.Stop()
	}
	for _, closeTunnel := range in.tunnels {
		closeTunnel()
	}
	return err
}

func (in *Installation) deleteObjects(ctx context.Context) error {
	// A driver must outlive its volumes. The tenant's Delete sees to both, in that order.
	if len(in.made) == 0 || !in.isTenant() || in.component.Storage != nil {
		return nil
	}
	var failures []error
	for _, object := range slices.Backward(in.made) {
		failures = append(failures, in.objects.Delete(ctx, object))
	}
	return errors.Join(append(failures, in.await(ctx, patience.OnHost, in.pendingDeletion))...)
}

func (in *Installation) pendingDeletion(ctx context.Context) (string, error) {
	for ; len(in.made) > 0; in.made = in.made[1:] {
		left, err := in.objects.Get(ctx, in.made[0])
		if err == nil && left.GetUID() == in.made[0].GetUID() {
			return fmt.Sprintf("%s was still there, with the finalizers %v", manifest.Describe(left), left.GetFinalizers()), nil
		}
		if err != nil && !apierrors.IsNotFound(err) {
			return err.Error(), nil
		}
	}
	// A pod outlives its Deployment, and could act on the next trial.
	pods, err := in.pods(ctx)
	if err == nil && len(pods) > 0 {
		return "pod " + pods[0].Name + " was still there", nil
	}
	return "", err
}
