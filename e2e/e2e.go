// Package e2e puts wedge's scenarios, faults and judge into a Ginkgo suite.
//
// [Describe] and [It] register specs for scenarios. [Start] is for specs of your
// own, which run faults and then use the matchers. With [Main] and [RunSpecs], the
// suite takes the flags of `wedge run`, and writes the same results and reports.
package e2e

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/run"
	"github.com/kubewedge/wedge/internal/trial/spec"
	"github.com/kubewedge/wedge/scenarios"
)

// Options mirror the flags of `wedge run`, and have the same defaults. Under [RunSpecs], With and Set
// add to the suite's flags, and any other that is set takes the place of its flag.
type Options struct {
	// Provider by default is the suite's, or else local where that can run, or else kind.
	// A spec that is given one runs by itself, and is no part of the suite's run.
	Provider   infra.Provider
	Kubernetes string
	// With lists components, as built-in names or files. Set overrides their values.
	With, Set []string
	// Workload is the file of an app that takes the ledger's place.
	Workload     string
	StorageClass string
	// Clock is how many times faster cluster time may pass. Zero is auto.
	Clock int
	// NoFault runs each scenario's control.
	NoFault bool
	// MustBreak names a safety rule, for a component that is known to be bad. The spec then fails unless
	// that rule is broken. It runs once on the suite's provider, and is not in the suite's results.
	MustBreak string
	// Out gets a folder for each trial, with its history and logs. By default
	// they go to a temporary folder, which is kept only if the spec fails.
	// The trials of a suite's run go to its --out instead.
	Out string
}

// Describe registers a spec for each scenario that the selectors name, as `wedge
// run` takes them, or for the whole catalogue. A spec has the scenario's family
// and short name as labels. Call it at the top level, as Ginkgo's own:
//
//	var _ = e2e.Describe(e2e.Options{With: []string{"my-controller.yaml"}}, "node-loss")
func Describe(options Options, selectors ...string) bool {
	ginkgo.GinkgoHelper()
	return options.register("wedge", "", selectors)
}

// It registers a spec for one scenario, with a sentence that says what the scenario expects.
// Besides meeting that expectation, the [Result] of each trial must satisfy all the matchers.
//
//	e2e.It("never detaches the disk while the Node stays", e2e.Options{}, "node-loss/node-kept")
func It(text string, options Options, scenario string, matchers ...gomega.OmegaMatcher) bool {
	ginkgo.GinkgoHelper()
	return options.register(scenario, text, []string{scenario}, matchers...)
}

func (o Options) register(container, text string, selectors []string, matchers ...gomega.OmegaMatcher) bool {
	ginkgo.GinkgoHelper()
	location := types.NewCodeLocation(0)
	return ginkgo.Describe(container, location, func() {
		chosen, err := load(selectors)
		if err == nil && text != "" && len(chosen) > 1 {
			err = fmt.Errorf("%s is %d scenarios; name one, or use Describe", container, len(chosen))
		}
		if err != nil {
			ginkgo.It("finds its scenarios", location, func() { ginkgo.Fail(err.Error()) })
			return
		}
		byText := map[string]run.Spec{}
		for _, s := range chosen {
			byText[cmp.Or(text, s.Name)] = o.spec(s)
			ginkgo.It(cmp.Or(text, s.Name), spec.Labels(s), location, func(ctx ginkgo.SpecContext) {
				for _, result := range o.play(ctx, s) {
					gomega.NewGomega(ginkgo.Fail).Expect(result).To(gomega.And(matchers...))
				}
			})
		}
		// In a preview, the specs that Ginkgo's filters let through are reported as passed.
		ginkgo.ReportAfterEach(func(r ginkgo.SpecReport) {
			if suite.planned != nil && o.inResults() && r.State == types.SpecStatePassed {
				*suite.planned = append(*suite.planned, byText[r.LeafNodeText])
			}
		})
	})
}

var catalogue = sync.OnceValue(scenarios.Catalogue)

// load spares a suite with a spec for each scenario from reading the whole catalogue for each.
func load(selectors []string) ([]*scenarios.Scenario, error) {
	for _, s := range catalogue() {
		if len(selectors) == 1 && selectors[0] == s.Name {
			return []*scenarios.Scenario{s}, nil
		}
	}
	return scenarios.Load(selectors...)
}

func (o Options) spec(s *scenarios.Scenario) run.Spec {
	return run.Spec{Scenario: s, Setup: run.Setup{
		Kubernetes: strings.Fields(o.Kubernetes), With: o.With, Set: o.Set, Workload: o.Workload,
		StorageClass: o.StorageClass, Clock: o.Clock, NoFault: o.NoFault,
	}}
}

// inRun reports whether the spec takes its cluster from the suite's run.
func (o Options) inRun() bool { return suite.socket != "" && o.Provider == nil }

// inResults reports whether the run also plays the spec's trials. Harm always fails a run, so wanted harm stays out.
func (o Options) inResults() bool { return o.Provider == nil && o.MustBreak == "" }

// play runs a scenario, and returns its results unless that fails or skips the spec.
func (o Options) play(ctx context.Context, s *scenarios.Scenario) (all []Result) {
	if !o.inRun() || !o.inResults() {
		t := o.open(ctx, s)
		_ = t.trial.Boot(ctx) // The result says what went wrong.
		found := spec.Play(ctx, t.trial)
		if o.MustBreak == "" || found.Outcome == scenarios.Skipped {
			spec.Assert(found)
		}
		must(o.failure(found))
		return []Result{newResult(found, t.dir)}
	}
	r := ask(ctx, call{Key: o.spec(s).Key()})
	whySkipped := "its trials belong to another shard"
	for _, t := range r.Trials {
		ginkgo.AddReportEntry(t.Title(), run.Summary(t))
		if t.Outcome == scenarios.Skipped {
			whySkipped = t.Reason
		} else if t.Counts() && t.Outcome.Conclusive() {
			all = append(all, newResult(t, filepath.Join(r.Out, t.Dir)))
		}
	}
	for _, f := range r.Findings {
		ginkgo.Fail(fmt.Sprintf("%s: %s: %s", f.Name, f.Kind, f.Message))
	}
	if len(all) == 0 {
		ginkgo.Skip(whySkipped)
	}
	return all
}
