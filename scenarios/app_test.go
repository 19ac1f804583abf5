package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/model/condition"
)

func statefulApp() App {
	return App{
		Name: "db", Kind: "StatefulSet", Object: "pg", Replicas: 1, RollsOut: true, Disks: 1, Startup: time.Minute,
		Claims: []AppClaim{{Name: "store-pg-0", Template: "store"}},
	}
}

func deployedApp() App {
	return App{Name: "db", Kind: "Deployment", Object: "pg", Replicas: 1, RollsOut: true, Disks: 1, Claims: []AppClaim{{Name: "store"}}}
}

func builtIn(t *testing.T, name string) *Scenario {
	found, err := Load(name)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return found[0]
}

func fitted(t *testing.T, name string, app App) *Scenario {
	s, err := builtIn(t, name).WithApp(app)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return s
}

func TestNothingNamesTheLedgerOnceAnAppHasItsPlace(t *testing.T) {
	g := NewWithT(t)
	for _, app := range []App{statefulApp(), deployedApp()} {
		for _, original := range Catalogue() {
			before, _ := original.YAML()
			for _, variant := range []*Scenario{original, original.WithoutFault()} {
				s, err := variant.WithApp(app)
				if err != nil {
					t.Logf("%s as a %s: %v", original.Name, app.Kind, err)
					g.Expect(original.Family()).NotTo(Equal("node-loss"), "%s: %v", original.Name, err)
					continue
				}
				g.Expect(slices.Collect(s.Workloads())).To(ContainElement(And(HaveField("Name", "db"), HaveField("App.Kind", app.Kind))))
				s.Summary, s.Explain, s.Expect = "", Explanation{}, nil
				g.Expect(s.YAML()).NotTo(MatchRegexp(`(: |['"])ledger\b`), original.Name)
				for _, c := range []Condition{s.Symptom, s.Health} {
					g.Expect(condition.Check(string(c))).To(Succeed())
				}
			}
			g.Expect(original.YAML()).To(Equal(before))
		}
	}
}

func TestStepsAndConditionsComeToMeanTheApp(t *testing.T) {
	g := NewWithT(t)
	s := fitted(t, "node-loss/annotation-on-bound-claim", statefulApp())
	g.Expect(s.Steps[0].TerminateNode.Hosting).To(Equal("db"))
	g.Expect(s.Steps[1].Unpin.Claim).To(Equal("store-pg-0"))
	g.Expect(s.Workload.Claims).To(Equal(Claims{{Name: "store-pg-0", Binding: "WaitForFirstConsumer"}}))
	g.Expect(s.Deadline).To(Equal(builtIn(t, s.Name).Deadline + time.Minute))

	s = fitted(t, "node-loss/stale-selected-node", statefulApp())
	g.Expect(s.Workload.App).To(BeNil())
	g.Expect(s.Steps[1].Deploy).To(And(HaveField("Name", "db"), HaveField("Group", "pool")))
	g.Expect(s.Steps[3].TerminateNode.SelectedBy).To(Equal("store-pg-0"))

	g.Expect(string(fitted(t, "lifecycle/delete-fails", deployedApp()).Symptom)).To(ContainSubstring("claimRef.name == 'store'"))
	g.Expect(fitted(t, "labels/stale-watch", deployedApp()).YAML()).To(ContainSubstring("p.metadata.name.startsWith("))
	g.Expect(fitted(t, "rwo/rolling-update", deployedApp()).Steps[0].RollOut.Strategy).To(BeEmpty())
}

func TestPodsThatKeepApartGetNodesToSpare(t *testing.T) {
	g := NewWithT(t)
	app := statefulApp()
	app.Replicas, app.Nodes = 3, 3
	g.Expect(fitted(t, "node-loss/node-kept", app).Nodes[0].Count).To(Equal(4))
	g.Expect(fitted(t, "aws/node-terminated", app).Nodes[0].Count).To(BeZero(), "Karpenter launches them")
	s := fitted(t, "scale/replace-nodes", app)
	g.Expect([]int{s.Nodes[0].Count, s.Steps[0].ResizeGroup.To, s.Steps[1].ResizeGroup.To}).To(Equal([]int{3, 4, 3}))
}

func TestAScenarioSaysWhyItCannotTakeAnApp(t *testing.T) {
	for _, c := range []struct {
		scenario string
		change   func(*App)
		want     string
	}{
		{"node-loss/node-kept", func(a *App) { a.Claims = nil }, "needs a claim"},
		{"topology/two-zones", func(*App) {}, "needs a pod with 2 claims"},
		{"topology/wrong-zone", func(*App) {}, "needs 2 replicas"},
		{"rwo/replicas", func(*App) {}, "replicas that share a claim"},
		{"scale/drained", func(a *App) { a.Undrainable = "PodDisruptionBudget pg" }, "PodDisruptionBudget pg allows no eviction"},
		{"local-disk/node-gone", func(a *App) { a.Replicas = 2 }, "need one each"},
		{"local-disk/claim-terminating", func(*App) {}, "writes once"},
		{"labels/pinned-mismatch", func(*App) {}, "without end"},
		{"rwo/rolling-update", func(a *App) { a.RollsOut = false }, "does not do by itself"},
	} {
		app := statefulApp()
		c.change(&app)
		NewWithT(t).Expect(builtIn(t, c.scenario).WithApp(app)).Error().To(MatchError(ContainSubstring(c.want)), c.scenario)
	}
}

func TestAUsersStepsAreTranslatedOrRefused(t *testing.T) {
	const text = "{apiVersion: wedge/v1, kind: Scenario, name: a/b, summary: s, symptom: podRejected, deadline: 1m, " +
		"workload: {ledger: Deployment, claims: [{name: data}]}, steps: [%s]}"
	for step, want := range map[string]string{
		`{delete: {kind: pod, workload: ledger}}`:                                                "workload: db",
		`{delete: {kind: pv, name: "${{ claim.data.volume }}"}}`:                                 "claim.store-pg-0.volume",
		`{wait: {until: "claims.exists(c, c.metadata.name == 'data')"}}`:                         "store-pg-0",
		`{apply: {manifests: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {}}}}`: "ConfigMap",
		`{patch: {kind: deployment, name: ledger, merge: {spec: {paused: true}}}}`:               "refused: it names an object",
		`{delete: {kind: pvc, name: data}}`:                                                      "refused: it names an object",
		`{exec: {pod: {workload: ledger}, command: [ls]}}`:                                       "refused: it runs a command",
		`{deploy: {name: other, ledger: Pod, claims: [{name: data}]}}`:                           "refused: it hands the ledger's claim on",
	} {
		g := NewWithT(t)
		parsed, err := Parse("a.yaml", fmt.Appendf(nil, text, step))
		g.Expect(err).NotTo(HaveOccurred())
		s, err := parsed[0].WithApp(statefulApp())
		if reason, refused := strings.CutPrefix(want, "refused: "); refused {
			g.Expect(err).To(MatchError(HavePrefix(reason)), step)
			continue
		}
		g.Expect(err).NotTo(HaveOccurred(), step)
		g.Expect(s.YAML()).To(ContainSubstring(want))
	}
}
