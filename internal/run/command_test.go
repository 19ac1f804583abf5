package run

import (
	"io"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"

	"github.com/kubewedge/wedge/internal/component"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/regression/upgrade"
	"github.com/kubewedge/wedge/internal/run/console"
	"github.com/kubewedge/wedge/internal/run/provider"
	"github.com/kubewedge/wedge/scenarios"
)

// testRun is a run that prints to w.
func testRun(o Options, w io.Writer) *Run {
	cmd := &cobra.Command{}
	cmd.SetErr(w)
	return newRun(o, &console.Console{Streams: cmd})
}

func TestACommandHasTheClockThatItsTrialHad(t *testing.T) {
	g := NewWithT(t)
	found, err := scenarios.Load("node-loss/node-deleted")
	g.Expect(err).NotTo(HaveOccurred())
	r := testRun(Options{Provider: provider.Choice{Name: provider.Local}}, io.Discard)
	j := job{scenario: found[0], version: "1.34.3", seed: 1}
	const plain = "wedge run node-loss/node-deleted --provider local --k8s 1.34.3 --seed 1"

	request := r.request(j, nil)
	g.Expect(r.command(j, request)).To(Equal(plain))
	request.Result.Clock /= slowdown
	g.Expect(r.command(j, request)).To(Equal(plain + " --clock 62"))

	// A reference keeps time with a component that it lacks, and lacks that component's class too.
	j.with, j.reference, j.storageClass = []*component.Component{{Name: "slow", Backends: []component.Backend{{}}}}, true, "theirs"
	request = r.request(j, nil)
	g.Expect(r.command(j, request)).To(Equal(plain + " --clock 1"))
}

func TestACommandFindsAScenarioThatWasInNoFile(t *testing.T) {
	g := NewWithT(t)
	for _, from := range []kubeversion.Version{{Major: 1, Minor: 17, Patch: 5}, {Major: 1, Minor: 32, Patch: 3}} {
		inPlace, err := upgrade.InPlaceScenarios(from, kubeversion.Version{Major: 1, Minor: 34, Patch: 3})
		g.Expect(err).NotTo(HaveOccurred())
		for _, s := range inPlace {
			r, j := testRun(Options{}, io.Discard), job{scenario: s, version: from.String()}
			request := r.request(j, nil)
			request.Dir = t.TempDir()
			file := filepath.Join(request.Dir, sourceFileName)
			g.Expect(r.command(j, request)).To(HavePrefix("wedge run " + file + " --provider"))

			loaded, err := scenarios.Load(file)
			g.Expect(err).NotTo(HaveOccurred())
			want, err := s.YAML()
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(loaded[0].YAML()).To(MatchYAML(want))
		}
	}
}

func TestAnAppsTrialIsNotTheLedgers(t *testing.T) {
	g := NewWithT(t)
	found, err := scenarios.Load("node-loss/node-deleted")
	g.Expect(err).NotTo(HaveOccurred())
	r := testRun(Options{Provider: provider.Choice{Name: provider.Local}}, io.Discard)
	ledger := job{scenario: found[0], version: "1.34.3", seed: 1}
	j := ledger
	j.app = &component.Component{Name: "db", Source: "/db.yaml", Set: []string{"size=2"}}
	j.described = &scenarios.App{Name: "db", Kind: "Deployment", Replicas: 1, Claims: []scenarios.AppClaim{{Name: "data"}}}

	request := r.request(j, nil)
	g.Expect(r.command(j, request)).To(HaveSuffix("--seed 1 --workload /db.yaml --set db:size=2"))
	g.Expect(request.Result.Title()).To(Equal("node-loss/node-deleted for db on 1.34.3"))
	g.Expect(jobFor(request.Result.Subject(), []job{ledger, j})).To(Equal(j))
	g.Expect(jobFor(request.Result.Subject(), []job{ledger})).Error().To(HaveOccurred())
}
