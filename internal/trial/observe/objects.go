// Package observe feeds a trial's history from the cluster: its objects, its
// ledgers and its disks.
package observe

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/model/redact"
	"github.com/kubewedge/wedge/internal/model/state"
)

// Objects records every change to the cluster-wide objects that a State holds, to their events,
// and to the objects in the trial's namespace, until ctx ends. It returns once it has
// recorded those that exist, or when starting ends.
func Objects(ctx, starting context.Context, s *testbed.Testbed) error {
	clients := map[string]rest.Interface{
		"": s.Client.CoreV1().RESTClient(), "apps": s.Client.AppsV1().RESTClient(),
		"storage.k8s.io": s.Client.StorageV1().RESTClient(),
	}
	record := func(object state.Object, deleted bool) {
		s.History.Append(history.Record{Object: &history.Change{Object: object, Deleted: deleted}})
	}
	var started []cache.DoneChecker
	for _, kind := range state.Kinds {
		if kind.Name == "CSIDriver" && !s.Version.AtLeast(18) {
			continue
		}
		namespace := ""
		if kind.Namespaced {
			namespace = s.Namespace
		}
		started = append(started, watch(ctx, clients[kind.Resource.Group], kind.Resource.Resource, namespace, kind.New(), record))
	}
	// An informer that is forbidden would try for ever.
	_, err := s.Client.CoreV1().Events(metav1.NamespaceDefault).List(starting, metav1.ListOptions{Limit: 1})
	if !apierrors.IsForbidden(err) {
		started = append(started, watch(ctx, clients[""], "events", metav1.NamespaceDefault, &corev1.Event{},
			func(event *corev1.Event, deleted bool) {
				if concernsTrial(s, event.InvolvedObject) {
					record(event, deleted)
				}
			}))
	}
	if !cache.WaitFor(starting, "", started...) {
		return fmt.Errorf("listing the cluster's objects: %w", context.Cause(starting))
	}
	return nil
}

// concernsTrial picks the events of cluster-wide objects, and on a shared cluster only those of the trial's own.
func concernsTrial(s *testbed.Testbed, about corev1.ObjectReference) bool {
	if _, shared := s.Cluster.(infra.Tenant); !shared || about.Namespace != "" {
		return about.Namespace == ""
	}
	return history.Look(s.History, func(v *history.View) bool {
		if volume := v.Volumes[about.Name]; about.Kind == "PersistentVolume" && volume != nil {
			return volume.Spec.ClaimRef != nil && volume.Spec.ClaimRef.Namespace == s.Namespace
		}
		return about.Kind == "Node" && v.Machines[about.Name] != ""
	})
}

// watch calls see with each version of the objects, until ctx ends.
func watch[T state.Object](
	ctx context.Context, client rest.Interface, resource, namespace string, example T, see func(object T, deleted bool),
) cache.DoneChecker {
	return inform(ctx, cache.NewListWatchFromClient(client, resource, namespace, fields.Everything()), example, see)
}

func inform[T state.Object](
	ctx context.Context, source cache.ListerWatcher, example T, see func(T, bool),
) cache.DoneChecker {
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: source,
		ObjectType:    example,
		Transform:     trim,
		Handler:       handler(see),
	})
	go informer.RunWithContext(ctx)
	return informer.HasSyncedChecker()
}

// handler makes up for what a watch misses while it reconnects: a deletion, or a new object under an old name.
func handler[T state.Object](see func(object T, deleted bool)) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{
		AddFunc: func(object any) { see(object.(T), false) },
		UpdateFunc: func(old, object any) {
			before, after := old.(T), object.(T)
			if before.GetUID() != after.GetUID() {
				see(before, true)
			}
			if before.GetResourceVersion() != after.GetResourceVersion() {
				see(after, false)
			}
		},
		DeleteFunc: func(object any) {
			if last, missed := object.(cache.DeletedFinalStateUnknown); missed {
				object = last.Obj
			}
			see(object.(T), true)
		},
	}
}

// trim drops what is bulky and explains nothing.
func trim(object any) (any, error) {
	if meta, ok := object.(state.Object); ok {
		meta.SetManagedFields(nil)
	}
	if node, ok := object.(*corev1.Node); ok {
		node.Status.Images = nil
	}
	return object, nil
}

// Secrets tells the redactor the values of the Secrets in a namespace, or in
// all if it is empty, until ctx ends. Nothing of them is recorded. It returns
// once it has read those that exist, or when starting ends.
func Secrets(ctx, starting context.Context, s *testbed.Testbed, namespace string, redactor *redact.Redactor) error {
	// An informer that is forbidden would try for ever.
	if _, err := s.Client.CoreV1().Secrets(namespace).List(starting, metav1.ListOptions{Limit: 1}); err != nil {
		return err
	}
	learn := func(secret *corev1.Secret, _ bool) { redactor.Secret(secret) }
	if !cache.WaitFor(starting, "", watch(ctx, s.Client.CoreV1().RESTClient(), "secrets", namespace, &corev1.Secret{}, learn)) {
		return fmt.Errorf("listing Secrets: %w", context.Cause(starting))
	}
	return nil
}
