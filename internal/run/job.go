package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/internal/cache/binaries"
	"github.com/kubewedge/wedge/internal/component"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/outcome/outdir"
	"github.com/kubewedge/wedge/internal/report"
	"github.com/kubewedge/wedge/internal/run/config"
	"github.com/kubewedge/wedge/internal/run/names"
	"github.com/kubewedge/wedge/internal/trial"
	"github.com/kubewedge/wedge/scenarios"
)

// A job asks for one trial. One that has no scenario yet is a template.
type job struct {
	scenario *scenarios.Scenario
	// version is a full version of Kubernetes.
	version string
	with    []*component.Component
	// app takes the ledger's place, and described is what it consists of on this version. Both may be nil.
	app           *component.Component
	described     *scenarios.App
	storageClass  string
	seed          int64
	clock         int
	noFault, keep bool
	// reference runs without the components, but on the clock that they would get.
	reference bool
	// variant tells it from another job whose trial would have the same title.
	variant string
	// spec is the key of the Ginkgo spec that runs it, if one does.
	spec string
}

// installed lists the components that the job's cluster gets.
func (j job) installed() []*component.Component {
	if j.reference {
		return nil
	}
	return j.with
}

// andApp adds the job's app, if it has one, to some components.
func (j job) andApp(with []*component.Component) []*component.Component {
	return lo.Compact(append(slices.Clone(with), j.app))
}

// templates loads a setup's components, and returns a template for each of its versions.
func (r *Run) templates(ctx context.Context, s Setup) ([]job, error) {
	// The components come first, since a shared provider asks its cluster or its account for the versions.
	loaded, err := r.template(s)
	if err != nil {
		return nil, err
	}
	versions, err := r.versions(ctx, s.Kubernetes)
	if err != nil {
		return nil, err
	}
	return r.on(ctx, loaded, versions)
}

// on copies a template for each version.
func (r *Run) on(ctx context.Context, j job, versions []string) (copies []job, _ error) {
	for _, j.version = range versions {
		if j.app != nil {
			cache, err := binaries.Open(r.display)
			if err != nil {
				return nil, exit.NoAnswer.With(err)
			}
			version, _ := kubeversion.Parse(j.version) // A job has a full version.
			if j.described, err = j.app.Describe(ctx, cache, version); err != nil {
				return nil, err
			}
		}
		copies = append(copies, j)
	}
	return copies, nil
}

func (r *Run) versions(ctx context.Context, asked []string) ([]string, error) {
	if len(asked) > config.MostVersions {
		return nil, fmt.Errorf("--k8s takes at most %d versions, not %d", config.MostVersions, len(asked))
	}
	return r.Provider.Versions(ctx, asked...)
}

// templatesOn is templates for versions that have been resolved.
func (r *Run) templatesOn(ctx context.Context, s Setup, versions ...string) ([]job, error) {
	loaded, err := r.template(s)
	if err != nil {
		return nil, err
	}
	return r.on(ctx, loaded, versions)
}

// template loads a setup's components and its app.
func (r *Run) template(s Setup) (j job, err error) {
	if r.Scorecard && len(s.With) == 0 {
		return j, errors.New("--scorecard needs a component: give --with")
	}
	if s.StorageClass != "" && len(s.With) == 0 && !r.Provider.Shared() {
		return j, fmt.Errorf("a new cluster has no class %s: give --with and the component that installs it", s.StorageClass)
	}
	j = job{storageClass: s.StorageClass, seed: r.Seed, clock: s.Clock, noFault: s.NoFault, keep: r.Keep}
	j.with, j.app, err = component.LoadWithApp(s.With, s.Workload, s.Set)
	return j, err
}

// jobs has the scenario on each template, --repeat times, and again as a reference under --scorecard.
func (r *Run) jobs(s *scenarios.Scenario, templates ...job) (jobs []job) {
	for _, j := range templates {
		j.with = component.Complete(j.with, s.Requires.With)
		for i := range int64(r.Repeat) {
			j.scenario, j.seed, j.reference = s, r.Seed+i, false
			jobs = append(jobs, j)
			if j.reference = true; r.Scorecard {
				jobs = append(jobs, j)
			}
		}
	}
	return jobs
}

func checkSize(jobs []job) error {
	if len(jobs) > mostTrials {
		return fmt.Errorf("that is %d trials, and a run has at most %d: lower --repeat, or name fewer scenarios or versions",
			len(jobs), mostTrials)
	}
	return nil
}

// load finds the scenarios that the selectors name, or else the config file's, or else the catalogue.
func (r *Run) load(selectors []string) ([]*scenarios.Scenario, error) {
	if len(selectors) == 0 {
		selectors = r.config.Scenarios
	}
	return scenarios.Load(selectors...)
}

// checkInputs refuses misspelt names in the files of these scenarios and templates, and
// an output folder that would touch those files or the other paths that the run reads.
func (r *Run) checkInputs(chosen []*scenarios.Scenario, templates []job, others ...string) error {
	files := names.Files{Scenarios: chosen, Config: r.config, Results: nonEmpty(r.Baseline)}
	inputs := append(slices.Clone(others), r.Config, r.flags.Lookup("kubeconfig").Value.String())
	for _, s := range chosen {
		if s.Source() != s.Name {
			inputs = append(inputs, s.Source())
		}
	}
	for _, c := range lo.UniqBy(componentsOf(templates), func(c *component.Component) string { return c.Source }) {
		if c.Kind == component.Kind {
			files.Components = append(files.Components, c)
		}
		if info, err := os.Stat(c.Source); err == nil && !info.IsDir() {
			inputs = append(inputs, c.Source)
		}
	}
	if err := CheckNames(r.console, files); err != nil {
		return err
	}
	return outdir.CheckInputs(r.Out, report.FileNames, inputs...)
}

// componentsOf includes the apps, which are prepared in the same way.
func componentsOf(jobs []job) []*component.Component {
	return lo.Uniq(lo.FlatMap(jobs, func(j job, _ int) []*component.Component { return j.andApp(j.with) }))
}

func nonEmpty(text string) []string { return lo.Compact([]string{text}) }

// request is what a job's worker will be asked, apart from its folder and its
// cluster's name. noClock is why the provider's clock cannot be sped up, or nil.
func (r *Run) request(j job, noClock error) trial.Request {
	version, _ := kubeversion.Parse(j.version) // A job has a full version.
	request := trial.NewRequest(j.scenario, version, j.installed(), j.noFault)
	if j.app != nil {
		request.SetApp(j.app, *j.described)
	}
	request.SetClock(j.clock, noClock, j.with)
	request.Run, request.Cluster, request.Keep, request.Snapshot = r.results.Run, r.results.Run, j.keep, r.Snapshot
	// A class that a component brings is missing from the reference's cluster.
	if !j.reference || r.Provider.Shared() {
		request.StorageClass = cmp.Or(j.storageClass, request.StorageClass)
	}
	request.Result.Provider, request.Result.Seed, request.Result.Reference = r.Provider.Name, j.seed, j.reference
	return request
}

// Rough costs in real time, for ordering, sharding and the estimate.
const (
	bootTime     = 8 * time.Second
	realWorkTime = 20 * time.Second
)

func expectedTime(request trial.Request) time.Duration {
	if request.Unfit != "" {
		return 0
	}
	s, want := request.Scenario, request.Result.Expected
	waiting := s.Deadline
	switch {
	case want == nil || want.Outcome == scenarios.Stuck:
	case want.Outcome == scenarios.Unaffected:
		waiting = s.Settle
	case want.WithinSeconds > 0:
		waiting = time.Duration(want.WithinSeconds) * time.Second
	}
	for step := range s.AllSteps() {
		if step.Wait != nil {
			waiting += step.Wait.For
		}
	}
	return bootTime + realWorkTime + waiting/time.Duration(request.Result.Clock)
}
