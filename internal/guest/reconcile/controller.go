// Package reconcile is the frame of the controllers that run inside clusters:
// watches feed a queue of keys, and a function brings each key up to date.
package reconcile

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

// A Controller watches objects, and reconciles the keys that they call for.
type Controller struct {
	Watches []Watch
	// Reconcile brings one key up to date. It is called again if it fails, and never twice at once for one key.
	Reconcile func(ctx context.Context, key string) error
	// Limits, if unset, are those of quick.
	Limits Limits
}

// Limits bound how hard a Loop works.
type Limits struct {
	// The wait after a key's failure doubles from FirstRetry to SlowestRetry.
	FirstRetry, SlowestRetry time.Duration
	// Workers is how many keys are handled at once.
	Workers int
}

// quick suits a remedy, whose delay counts towards a recovery.
var quick = Limits{FirstRetry: 100 * time.Millisecond, SlowestRetry: 3 * time.Second, Workers: 32}

// ErrGone from Reconcile ends a key's retries but keeps its backoff, which a new
// object of the same name inherits.
var ErrGone = errors.New("the object has gone")

// A Watch says which key to reconcile when an object appears, changes or goes.
type Watch struct {
	Informer cache.SharedInformer
	// Key returns the empty string when there is nothing to do, so that a delay
	// counts from the trouble and not from some earlier event.
	Key func(object any) string
	// Matters, if set, filters the changes.
	Matters func(before, after any) bool
}

// On makes a Watch.
func On[T any](informer cache.SharedInformer, key func(T) string) Watch {
	return Watch{Informer: informer, Key: func(object any) string { return key(object.(T)) }}
}

// Each makes the Controller that fixes, one by one, the objects that need it. Fix gets a copy that it may change.
func Each[T interface{ DeepCopy() T }](
	informer cache.SharedInformer, needs func(T) bool, fix func(context.Context, T) error,
) Controller {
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
			object, found := Lookup[T](informer, key)
			if !found || !needs(object) {
				return nil
			}
			return IgnoreNotFound(fix(ctx, object.DeepCopy()))
		},
	}
}

// Run calls ready once the controllers see the cluster. Until the context ends, it then
// reconciles each key when the delay has passed since its event.
func Run(ctx context.Context, delay time.Duration, ready func(), controllers ...Controller) error {
	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// Keys may consult any cache, so events wait until all are full.
	syncing, synced := context.WithCancel(ctx)
	defer synced()
	for _, c := range controllers {
		limits := cmp.Or(c.Limits, quick)
		backoff := workqueue.NewTypedItemExponentialFailureRateLimiter[string](limits.FirstRetry, limits.SlowestRetry)
		queue := workqueue.NewTypedRateLimitingQueue(backoff)
		context.AfterFunc(ctx, queue.ShutDown)
		for _, watch := range c.Watches {
			if err := watch.subscribe(syncing.Done(), func(key string) { queue.AddAfter(key, delay) }); err != nil {
				return err
			}
		}
		for range limits.Workers {
			workers.Go(func() { c.work(ctx, queue) })
		}
	}
	if err := Sync(ctx, controllers...); err != nil {
		return err
	}
	synced()
	ready()
	<-ctx.Done()
	return nil
}

// subscribe comes before the informer starts. A handler that is added later misses the first resync.
func (w Watch) subscribe(synced <-chan struct{}, enqueue func(key string)) error {
	add := func(object any) {
		<-synced
		if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
			object = missed.Obj
		}
		if object == nil {
			return
		}
		if key := w.Key(object); key != "" {
			enqueue(key)
		}
	}
	_, err := w.Informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    add,
		DeleteFunc: add,
		UpdateFunc: func(before, after any) {
			if w.Matters == nil || w.Matters(before, after) {
				add(after)
			}
		},
	})
	return err
}

func (c Controller) work(ctx context.Context, queue workqueue.TypedRateLimitingInterface[string]) {
	for key, closed := queue.Get(); !closed; key, closed = queue.Get() {
		switch err := c.Reconcile(ctx, key); {
		case err == nil || ctx.Err() != nil:
			queue.Forget(key)
		case !errors.Is(err, ErrGone):
			slog.Warn("will try again", "key", key, "error", err)
			queue.AddRateLimited(key)
		}
		queue.Done(key)
	}
}
