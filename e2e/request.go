package e2e

import (
	"cmp"
	"context"

	"github.com/onsi/ginkgo/v2"
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/cache/binaries"
	"github.com/kubewedge/wedge/internal/component"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/run/names"
	"github.com/kubewedge/wedge/internal/run/provider"
	"github.com/kubewedge/wedge/internal/trial"
	"github.com/kubewedge/wedge/scenarios"
)

// request asks the suite's run for a trial. With no run, it works one out from the options alone.
func (o Options) request(
	ctx context.Context, s *scenarios.Scenario,
) (request trial.Request, p infra.Provider, err error) {
	if o.inRun() {
		order := ask(ctx, call{Own: new(o.spec(s))}).Order
		p, err = order.Provider.Open()
		return order.Request, p, err
	}
	asked := cmp.Or(o.Kubernetes, o.defaultVersion())
	version, err := kubeversion.Resolve(asked)
	if err != nil {
		return request, nil, err
	}
	if p = o.Provider; p == nil {
		if p, err = (provider.Choice{Name: provider.Auto}).OpenFor(ctx, provider.Smallest(version.String())); err != nil {
			return request, nil, err
		}
	}
	if asked, err = infra.ResolveVersion(p, asked); err != nil {
		return request, nil, err
	}
	if version, err = kubeversion.Parse(asked); err != nil {
		return request, nil, err
	}
	with, app, err := component.LoadWithApp(o.With, o.Workload, o.Set)
	if err != nil {
		return request, nil, err
	}
	with = component.Complete(with, s.Requires.With)
	request = trial.NewRequest(s, version, with, o.NoFault)
	if err := prepare(ctx, &request, version, with, app); err != nil {
		return request, nil, err
	}
	request.SetClock(o.Clock, provider.FastClock(p), with)
	request.StorageClass = cmp.Or(o.StorageClass, request.StorageClass)
	request.Run, request.Result.Seed = rand.String(8), ginkgo.GinkgoRandomSeed()
	request.Cluster = request.Run
	return request, p, nil
}

// prepare checks and fetches what is under test, and puts the app, if there is one, in the ledger's place.
func prepare(
	ctx context.Context, request *trial.Request, version kubeversion.Version,
	with []*component.Component, app *component.Component,
) error {
	warnings, err := names.Check(names.Files{Scenarios: []*scenarios.Scenario{request.Scenario}, Components: with})
	if err != nil {
		return err
	}
	for _, warning := range warnings {
		ginkgo.GinkgoWriter.Println(warning)
	}
	cache, err := binaries.Open(ginkgo.GinkgoWriter)
	for _, c := range with {
		if err == nil {
			err = c.Prepare(ctx, cache, version)
		}
	}
	if err != nil || app == nil {
		return err
	}
	if err := app.Prepare(ctx, cache, version); err != nil {
		return err
	}
	described, err := app.Describe(ctx, cache, version)
	if err == nil {
		request.SetApp(app, *described)
	}
	return err
}

// defaultVersion is that of the provider's cluster if it already has one, as on EKS.
func (o Options) defaultVersion() string {
	if up, ok := o.Provider.(interface{ Kubernetes() []string }); ok {
		if versions := up.Kubernetes(); len(versions) == 1 {
			return versions[0]
		}
	}
	return kubeversion.DefaultMinor
}
