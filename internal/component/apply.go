package component

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubewedge/wedge/internal/component/helm"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/kube/manifest"
)

// helmTimeout is the default of `helm install --timeout`.
const helmTimeout = 5 * time.Minute

func (in *Installation) applyObjects(ctx context.Context) error {
	c := in.component
	own, err := c.ownObjects()
	if err != nil {
		return err
	}
	if err := in.foresee(ctx, own); err != nil {
		return err
	}
	services, err := in.openTunnels(ctx)
	if err != nil {
		return err
	}
	own = slices.Concat(c.secrets(), services, own)
	if c.Helm == nil {
		return in.apply(ctx, own)
	}
	// A hook or a lookup may need a manifest, and a manifest may need the chart's kinds or its servers.
	late, early := lo.FilterReject(own, func(object *unstructured.Unstructured, _ int) bool {
		_, err := in.objects.Namespaced(ctx, object)
		kind := object.GetKind()
		needsServer := kind == "APIService" || strings.HasSuffix(kind, "WebhookConfiguration")
		return needsServer || errors.Is(err, manifest.ErrNotServed)
	})
	if err := in.apply(ctx, early); err != nil {
		return err
	}
	return in.installChart(ctx, late)
}

// foresee notes what is going to be made, since a chart's objects come in batches.
func (in *Installation) foresee(ctx context.Context, own stage) error {
	if in.expected = own; in.component.Helm != nil {
		server, err := in.client.Discovery().ServerVersion()
		if err != nil {
			return fmt.Errorf("asking for the cluster's version: %w", err)
		}
		version, err := kubeversion.Parse(server.GitVersion)
		if err != nil {
			return err
		}
		chart, err := in.component.renderChart(ctx, in.cache, in.namespace(), version)
		if err != nil {
			return err
		}
		in.expected = append(chart, own...)
	}
	in.expected = lo.Map(in.expected, func(o *unstructured.Unstructured, _ int) *unstructured.Unstructured {
		return o.DeepCopy()
	})
	in.redactor.Manifests(in.expected)
	return in.setDefaultClass(ctx)
}

// prepareBatch adapts objects and makes their namespaces. It returns those that are left to create.
func (in *Installation) prepareBatch(ctx context.Context, batch stage) (stage, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.redactor.Manifests(batch)
	if err := in.deliverImages(ctx, batch); err != nil {
		return nil, err
	}
	for _, object := range batch {
		if err := cmp.Or(in.adapt(object), in.giveClass(ctx, object), in.fitApp(ctx, object)); err != nil {
			return nil, err
		}
	}
	err := in.makeNamespaces(ctx, batch)
	return slices.DeleteFunc(batch, isNamespace), err
}

// installChart applies the late objects as soon as the chart's own exist.
func (in *Installation) installChart(ctx context.Context, late stage) error {
	c, created, done := in.component, make(chan struct{}), make(chan error, 1)
	chart, err := c.chart(ctx, in.cache)
	if err != nil {
		return err
	}
	target := helm.Target{
		Config: in.config, Timeout: cmp.Or(c.Ready.Timeout, helmTimeout), Adapt: in.prepareChartBatch,
		Create: in.create, MayChange: in.mayChange, Created: sync.OnceFunc(func() { close(created) }),
	}
	installing, stop := context.WithCancel(context.WithoutCancel(ctx))
	in.stopChart = stop
	go func() {
		done <- chart.Install(installing, in.cache, c.release(in.namespace()), target)
		target.Created()
	}()
	select {
	case <-created:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	// Post-install hooks may wait for an app that a fault keeps from starting, so they go on by themselves.
	if len(done) == 0 {
		if err := in.apply(ctx, late); err != nil || in.app != nil && in.app.MayNotStart {
			in.lateHooks = done
			return err
		}
		late = nil
	}
	select {
	case err := <-done:
		if err != nil {
			why, _ := in.pendingPods(ctx) // Helm's error is the one to tell
			return fmt.Errorf("%w%s", err, why)
		}
		return in.apply(ctx, late)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// prepareChartBatch also finds a kind that is not served, for which Helm's error is only text.
func (in *Installation) prepareChartBatch(ctx context.Context, batch stage) (stage, error) {
	for _, object := range batch {
		if _, err := in.objects.Namespaced(ctx, object); err != nil {
			return nil, unsupportedIfLost(object, err)
		}
	}
	return in.prepareBatch(ctx, batch)
}

// HookFailure is that of a hook which went on after the install had returned, or nil.
func (in *Installation) HookFailure() error {
	select {
	case err := <-in.lateHooks:
		return in.component.redactedError("installing", err)
	default:
		return nil
	}
}
