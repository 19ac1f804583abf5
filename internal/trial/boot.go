package trial

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/cache/binaries"
	"github.com/kubewedge/wedge/internal/cache/image"
	"github.com/kubewedge/wedge/internal/component"
	"github.com/kubewedge/wedge/internal/machine/capacity"
	"github.com/kubewedge/wedge/internal/machine/pace"
	"github.com/kubewedge/wedge/internal/machine/programlog"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/outcome/judge"
	"github.com/kubewedge/wedge/internal/protocol"
	"github.com/kubewedge/wedge/internal/trial/observe"
	"github.com/kubewedge/wedge/internal/trial/workload"
	"github.com/kubewedge/wedge/scenarios"
)

// Boot makes the cluster, starts to record it, and installs the components.
func (t *Trial) Boot(ctx context.Context) error {
	t.spec = t.request.Spec()
	for _, step := range []struct {
		cause history.Cause
		do    func(context.Context) error
	}{
		{history.Infrastructure, t.checkRequirements},
		{history.Component, t.configure},
		{history.Infrastructure, t.createCluster},
		{history.Infrastructure, t.startRecording},
		{history.Component, t.install},
		{history.Infrastructure, t.prepareWorkloads},
	} {
		if err := t.phase(ctx, step.cause, func() error { return step.do(ctx) }); err != nil {
			return err
		}
	}
	return nil
}

// checkRequirements skips what is known not to fit, before a cluster is spent on it.
func (t *Trial) checkRequirements(context.Context) error {
	if err := t.request.SkipReason(); err != nil {
		return err
	}
	if traits := t.declaredTraits(); traits != nil {
		return workload.Missing(t.request.Scenario.Requires.Driver, traits, t.request.StorageClass)
	}
	return nil
}

// declaredTraits is nil unless a component brings the class under test.
func (t *Trial) declaredTraits() []scenarios.Trait {
	for _, c := range t.components {
		if c.Storage != nil && c.Storage.Class == t.request.StorageClass {
			return append([]scenarios.Trait{}, c.Storage.Traits...)
		}
	}
	return nil
}

func (t *Trial) configure(ctx context.Context) (err error) {
	t.spec.Progress = t.progress
	if t.cache, err = binaries.Open(t.progress); err != nil {
		return err
	}
	if err := t.askForDisks(ctx); err != nil {
		return err
	}
	for _, c := range t.components {
		if err := c.Configure(ctx, t.cache, &t.spec); err != nil {
			return err
		}
		t.spec.Images = append(t.spec.Images, c.Archives(t.cache)...)
	}
	if t.app != nil {
		t.spec.Images = append(t.spec.Images, t.app.Archives(t.cache)...)
	}
	return nil
}

func (t *Trial) createCluster(ctx context.Context) error {
	t.say("starting the cluster")
	start := time.Now()
	cluster, err := t.provider.Create(ctx, t.spec)
	t.OnClusterUp()
	if failure, ok := errors.AsType[*programlog.StartError](err); ok {
		t.warn("saving the cluster's logs", t.saveClusterLogs(failure.Logs.Save))
	}
	if err != nil {
		return err
	}
	took := time.Since(start)
	// A slow start excuses a late recovery, and a large image must not.
	if loads, ok := cluster.(interface{ ImageWait() time.Duration }); ok {
		took -= loads.ImageWait()
	}
	t.cluster, t.result.SetupSeconds = cluster, judge.Seconds(took)
	if costs, here := capacity.Of(t.provider.Name()); here {
		t.slowness = costs.Slowness(took)
	}
	return nil
}

func (t *Trial) startRecording(ctx context.Context) (err error) {
	if t.testbed, err = testbed.Open(ctx, t.cluster, t.spec, t.history); err != nil {
		return err
	}
	var clock infra.Clock
	if t.spec.Clock > 1 {
		if err := testbed.Needs[infra.Clock](t.cluster, "speed up its clock"); err != nil {
			return err
		}
		clock = t.cluster.(infra.Clock)
	}
	t.injector = &scenarios.Injector{
		Testbed:  t.testbed,
		Pace:     pace.New(t.history, clock, t.spec.Clock, t.ownerOf),
		Deadline: t.request.Scenario.Deadline,
		Control:  t.result.NoFault,
		Random:   rand.New(rand.NewPCG(uint64(t.result.Seed), 0)),
	}
	if err := t.injector.Check(t.request.Scenario); err != nil {
		return err
	}
	if _, shared := t.cluster.(infra.Tenant); shared {
		t.result.Kubernetes = t.testbed.Version.String()
	} else {
		t.actAsCloud()
	}
	t.disks = observe.Disks(t.watching, t.testbed, t.ownDisks() || t.testbed.Cloud() != nil)
	observe.Ledgers(t.watching, t.testbed)
	t.workloadLogs = observe.Logs(t.watching, t.testbed)
	if err := observe.Surveys(t.watching, t.testbed, t.request.Scenario, t.disks); err != nil {
		return err
	}
	t.injector.Pace.SkipOnlyIf(t.testbed.Surveyor.Fresh)
	starting, cancel := t.within(ctx, setUpTimeout)
	defer cancel()
	if err := t.watchSecrets(starting); err != nil {
		return err
	}
	return observe.Objects(t.watching, starting, t.testbed)
}

func (t *Trial) ownDisks() bool {
	_, hosts := t.cluster.(infra.ControlPlaneHost)
	return hosts && t.spec.Disks != nil
}

func (t *Trial) install(ctx context.Context) error {
	how := []component.Option{component.WithClass(t.componentClass)}
	// Another may turn out not to be Go, and must not find that the clock has jumped.
	if lo.EveryBy(t.components, func(c *component.Component) bool { return component.BuiltinName(c.Source) != "" }) {
		how = append(how, component.WithPause(t.injector.Pace.Sleep))
	}
	for _, c := range t.components {
		installed, err := t.installOne(ctx, c, how...)
		if err != nil {
			return err
		}
		t.installed = append(t.installed, installed)
		t.keepTimeWith(c, installed)
		lost := func(node string) bool { return t.testbed.Machine(node).Lost() }
		t.injector.Components = append(t.injector.Components, installed.AsCaller(lost))
	}
	return nil
}

// prepareWorkloads finds the storage and loads the image that workloads need, and starts the bystander.
func (t *Trial) prepareWorkloads(ctx context.Context) error {
	storage, err := t.storage(ctx)
	if err != nil {
		return err
	}
	if err := storage.Lacks(t.request.Scenario.Requires.Driver); err != nil {
		return err
	}
	agent, err := t.loadAgent(ctx)
	if err != nil {
		return err
	}
	if t.workloads, err = workload.NewSet(t.watching, t.testbed, storage, agent); err != nil {
		return err
	}
	t.injector.Workloads, t.workloads.Fill = t.workloads, t.injector.Fill
	t.workloads.UseApp(t.installApp)
	return t.workloads.DeployBystander(ctx)
}

// storage is nil if the trial has no class to provision with.
func (t *Trial) storage(ctx context.Context) (*workload.Storage, error) {
	class := t.givenClass()
	switch {
	case t.ownDisks():
		return workload.OwnStorage(), nil
	case class == "":
		return nil, nil
	}
	return workload.FindStorage(ctx, t.testbed, class, t.declaredTraits())
}

func (t *Trial) loadAgent(ctx context.Context) (string, error) {
	if err := testbed.Needs[infra.ImageLoader](t.cluster, "load images"); err != nil {
		return "", err
	}
	arch := runtime.GOARCH
	if platform, ok := t.cluster.(infra.Platform); ok {
		arch = platform.Architecture()
	}
	archive, err := image.OfProgram(ctx, t.cache, protocol.AgentProgram, arch)
	if err != nil {
		return "", fmt.Errorf("building the ledger's image: %w", err)
	}
	return t.cluster.(infra.ImageLoader).LoadImage(ctx, archive.Path)
}
