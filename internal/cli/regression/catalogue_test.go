//go:build catalogue

package regression

import (
	"fmt"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/internal/regression/compare"
	"github.com/kubewedge/wedge/internal/regression/upgrade"
	"github.com/kubewedge/wedge/internal/testkit/patient"
	"github.com/kubewedge/wedge/scenarios"
)

func (p program) regressions(dir string) []results.Subject {
	comparison := decode[compare.Comparison](p, filepath.Join(dir, compare.FileName))
	return comparison.Subjects(compare.Regression)
}

func TestAProvisionerThatLeavesClaimsPinnedIsTheOnlyRegression(t *testing.T) {
	wedge := build(t)
	const run = "run node-loss/stale-selected-node node-loss/node-deleted rwo/replicas --parallel 2"
	wedge.Expect(wedge.run(run + " --out base").Code).To(BeZero())
	wedge.Expect(wedge.run(run + " --with no-unpin-provisioner --baseline base --out new")).To(ends(1, "regression 1, unchanged 2."))
	wedge.Expect(wedge.regressions("new")).To(ConsistOf(HaveField("Scenario", "node-loss/stale-selected-node")))
}

func TestASlowerRemedyIsFlagged(t *testing.T) {
	files, err := patient.Build(t.Context(), filepath.Join(t.TempDir(), "patient"))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for name, c := range map[string]struct{ with, usual, slower string }{
		"one that reacts":           {"release-dead-node", "delay=0s", "delay=2m"},
		"one that reads timestamps": {files.InPod, "age=2m", "age=4m"},
		"one that polls":            {files.OnHost, "poll=45s", "poll=3m"},
	} {
		t.Run(name, func(t *testing.T) {
			wedge := build(t)
			// Without the scenario's bound of three minutes, only the comparison of times can raise the flag.
			loaded, err := scenarios.Load("node-loss/node-kept")
			wedge.Expect(err).NotTo(HaveOccurred())
			unbounded := loaded[0]
			unbounded.Name, unbounded.Expect = "mine/unbounded", []scenarios.Expectation{{Outcome: scenarios.Stuck}}
			file, err := unbounded.YAML()
			wedge.Expect(err).NotTo(HaveOccurred())
			run := "run " + wedge.Write("unbounded.yaml", string(file)) + " --parallel 2 --with " + c.with + " --set "

			wedge.Expect(wedge.run(run + c.usual + " --out base").Code).To(BeZero())
			wedge.Expect(wedge.run(run + c.slower + " --baseline base --out new")).To(ends(1, "recovery takes"))
			wedge.Expect(wedge.regressions("new")).To(HaveLen(1))
		})
	}
}

// Each is held against a first night, the weakest baseline that the workflows have.
func TestTenUnchangedRunsRaiseNoFlag(t *testing.T) {
	wedge := build(t)
	const run = "run node-loss/node-kept node-loss/stale-selected-node --with release-dead-node --parallel 2"
	wedge.Expect(wedge.run(run + " --repeat 5 --out base").Code).To(BeZero())
	for night := range 10 {
		wedge.Expect(wedge.run(fmt.Sprintf("%s --seed %d --baseline base --out new", run, night+6))).To(ends(0, "No regression"))
	}
}

func TestBisectFindsWhereTheStartupRaceWasNarrowed(t *testing.T) {
	wedge := build(t)
	wedge.Expect(wedge.run("bisect labels/startup-race --k8s 1.17.5,1.18.8,1.20.3,1.21.2,1.22.4 -o json")).
		To(And(ends(0, `"before": "1.18.8"`), ends(0, `"after": "1.20.3"`)))
}

func TestBisectOverBuilds(t *testing.T) {
	wedge := build(t)
	wedge.Expect(wedge.run("bisect node-loss/node-kept --with-each guard-rwo,unpin-claims,release-dead-node")).
		To(ends(0, "between unpin-claims (stuck) and release-dead-node (recovered"))
}

func (p program) upgrade(flags string) upgrade.Answer {
	code := p.run("upgrade --parallel 2 --out out " + flags).Code
	answer := decode[upgrade.Answer](p, filepath.Join("out", upgrade.FileName))
	p.Expect(code).To(Equal(answer.ExitCode()))
	return answer
}

func TestMigrationWithoutADriverIsANoGo(t *testing.T) {
	wedge := build(t)
	wedge.Expect(wedge.upgrade("--from 1.22.4 --to 1.23.6").Reasons).To(ConsistOf(HavePrefix("topology/missing-driver")))
}

func TestARecentUpgradeIsAGo(t *testing.T) {
	wedge := build(t)
	wedge.Expect(wedge.upgrade("--from 1.33.4 --to 1.34.3")).To(And(
		HaveField("Decision", upgrade.Go), HaveField("InPlace", And(HaveLen(2), HaveEach(HaveField("Summary", "unaffected"))))))
}

func TestTheLabelRaceStrikesOnlyAnUndrainedUpgrade(t *testing.T) {
	wedge := build(t)
	wedge.Expect(wedge.upgrade("--from 1.17.5 --to 1.18.8 upgrade").Reasons).To(ConsistOf(And(HavePrefix("upgrade/undrained: stuck"), ContainSubstring("NodeAffinity"))))
}
