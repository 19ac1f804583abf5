package reconcile

import (
	"context"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/features"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
)

// Connect uses the kubeconfig or, given none, the pod's service account.
func Connect(kubeconfig string) (kubernetes.Interface, error) {
	disableWatchList()
	config, err := configFrom(kubeconfig)
	if err != nil {
		return nil, fmt.Errorf("finding the API server (run in a pod, or pass --kubeconfig): %w", err)
	}
	config.QPS, config.Burst = 100, 200
	return kubernetes.NewForConfig(config)
}

func configFrom(kubeconfig string) (*rest.Config, error) {
	if kubeconfig == "" {
		return rest.InClusterConfig()
	}
	return clientcmd.BuildConfigFromFlags("", kubeconfig)
}

// Informers that ask an older API server to stream a list may never sync.
var disableWatchList = sync.OnceFunc(func() {
	features.ReplaceFeatureGates(withoutWatchList{features.FeatureGates()})
})

type withoutWatchList struct{ features.Gates }

func (g withoutWatchList) Enabled(feature features.Feature) bool {
	return feature != features.WatchListClient && g.Gates.Enabled(feature)
}

// Inform runs the informers until the context ends, and returns once they have synced.
func Inform(ctx context.Context, informers ...cache.SharedInformer) error {
	for _, informer := range informers {
		go informer.RunWithContext(ctx)
	}
	return wait.PollUntilContextCancel(ctx, 10*time.Millisecond, true, func(context.Context) (bool, error) {
		for _, informer := range informers {
			if !informer.HasSynced() {
				return false, nil
			}
		}
		return true, nil
	})
}

// Cached returns the informer's objects. They are shared: change only a copy.
func Cached[T any](informer cache.SharedInformer) []T {
	var objects []T
	for _, object := range informer.GetStore().List() {
		objects = append(objects, object.(T))
	}
	return objects
}

// Lookup finds one of the informer's objects by its name, or namespace/name.
func Lookup[T any](informer cache.SharedInformer, key string) (T, bool) {
	// An informer's store never fails.
	object, _, _ := informer.GetStore().GetByKey(key)
	typed, found := object.(T)
	return typed, found
}

// IgnoreNotFound is for calls whose work is done if the object has gone.
func IgnoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
