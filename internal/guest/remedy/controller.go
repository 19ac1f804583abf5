// Package remedy is what wedge's reference remedies and known-bad ones share.
// They run on the real clock while the control plane may not, so they react to
// events and keep no timers.
package remedy

import (
	"context"
	"time"

	"k8s.io/client-go/tools/cache"

	"github.com/kubewedge/wedge/internal/guest/reconcile"
)

// A Controller is a remedy that watches objects and acts on them.
type Controller struct {
	Watches   []Watch
	Reconcile reconcile.Func
}

// A Watch says which key an object calls for work on.
type Watch struct {
	Informer cache.SharedInformer
	// Key returns the empty string when there is nothing to do, so that a delay
	// counts from the trouble and not from some earlier event.
	Key func(object any) string
}

// On makes a Watch.
func On[T any](informer cache.SharedInformer, key func(T) string) Watch {
	return Watch{Informer: informer, Key: func(object any) string { return key(object.(T)) }}
}

// Each makes the Controller that fixes, one by one, the objects that need it.
func Each[T any](informer cache.SharedInformer, needs func(T) bool, fix func(context.Context, T) error) Controller {
	return Controller{
		Watches: []Watch{On(informer, func(object T) string {
			if !needs(object) {
				return ""
			}
			// Every API object has a name.
			key, _ := cache.MetaNamespaceKeyFunc(object)
			return key
		})},
		Reconcile: func(ctx context.Context, key string) error {
			object, found := reconcile.Lookup[T](informer, key)
			if !found || !needs(object) {
				return nil
			}
			return reconcile.IgnoreNotFound(fix(ctx, object))
		},
	}
}

// Sync starts the informers and returns once their caches are full.
func (c Controller) Sync(ctx context.Context) error {
	var informers []cache.SharedInformer
	for _, watch := range c.Watches {
		informers = append(informers, watch.Informer)
	}
	return reconcile.Inform(ctx, informers...)
}

// Run calls ready once it sees the cluster, and then works, each time after the
// delay, until the context ends.
func (c Controller) Run(ctx context.Context, delay time.Duration, ready func()) error {
	// Keys may consult any cache, so all are full before the first is asked for.
	if err := c.Sync(ctx); err != nil {
		return err
	}
	loop := reconcile.NewLoop(c.Reconcile)
	loop.Delay = delay
	for _, watch := range c.Watches {
		if err := reconcile.Watch(loop, watch.Informer, watch.Key); err != nil {
			return err
		}
	}
	ready()
	loop.Run(ctx)
	return nil
}
