//go:build cluster && catalogue && linux

package aws_test

import (
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"

	"github.com/kubewedge/wedge/e2e"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/outcome/judge"
	"github.com/kubewedge/wedge/scenarios"
)

func TestMain(m *testing.M) { e2e.Main(m) }

func TestAWS(t *testing.T) { e2e.RunSpecs(t, "the AWS stack") }

func with(components ...string) e2e.Options { return e2e.Options{With: components} }

func load(name string) scenarios.Scenario { return *lo.Must(scenarios.Load(name))[0] }

var (
	stuck      = And(e2e.HaveOutcome(scenarios.Stuck), HaveField("Symptom", true))
	recovered  = And(e2e.HaveOutcome(scenarios.Recovered), HaveField("Symptom", true))
	unaffected = e2e.HaveOutcome(scenarios.Unaffected)
	readBack   = HaveField("ReadBack", BeNumerically(">", 0))
)

var _ = Describe("The aws family", func() {
	e2e.It("waits for the forced detach", e2e.Options{}, "aws/node-terminated", recovered, readBack)
	e2e.It("moves the volume in good order", e2e.Options{}, "aws/consolidation", unaffected, readBack)
	e2e.It("leaves the pod without a node", e2e.Options{}, "aws/no-capacity", stuck)
	e2e.It("detaches once EC2 allows it", e2e.Options{}, "aws/throttled-detach", recovered, readBack)
	e2e.It("never terminates the instance", e2e.Options{}, "aws/leaked-attachment", stuck)
	for _, s := range lo.Must(scenarios.Load("aws")) {
		e2e.It("is unaffected without its fault", e2e.Options{NoFault: true}, s.Name, unaffected)
	}
})

var _ = Describe("A known bug", func() {
	for _, bug := range []struct{ scenario, has, fixed string }{
		{"aws/stuck-attach", "aws-ebs-csi-driver@1.44.0", "aws-ebs-csi-driver@1.56.0"},
		{"aws/false-detach", "aws-ebs-csi-driver@1.44.0", "aws-ebs-csi-driver@1.56.0"},
		{"aws/first-topology-term", "karpenter@1.12.0", "karpenter@1.14.0"},
	} {
		It(bug.scenario+" shows in "+bug.has, func(ctx SpecContext) {
			Expect(e2e.Start(ctx, with(bug.has), load(bug.scenario)).Observe(ctx)).To(And(stuck, HaveField("Verdict", "fail")))
		})
		e2e.It("is gone in "+bug.fixed, with(bug.fixed), bug.scenario, HaveField("Verdict", "pass"))
	}
	e2e.It("shows in an older version too", with("karpenter@1.12.0"), "aws/leaked-attachment", stuck)
})

// With a component, a verdict lets any better outcome pass. So these name the one that wedge's own driver has.
var _ = Describe("On the EBS driver", func() {
	version := lo.Must(kubeversion.Resolve(kubeversion.Default))
	outcomes := map[scenarios.Outcome]OmegaMatcher{
		scenarios.Unaffected: unaffected, scenarios.Recovered: recovered, scenarios.Stuck: stuck,
		scenarios.Harmed: e2e.HaveOutcome(scenarios.Harmed),
	}
	moves := []string{"node-loss/node-deleted", "node-loss/out-of-service", "scale/drained", "scale/replace-nodes"}
	for _, s := range scenarios.Catalogue() {
		if len(s.Requires.Driver) > 0 && lo.Every([]scenarios.Trait{scenarios.Attaches, scenarios.Zonal}, s.Requires.Driver) {
			same := outcomes[judge.Expect(s, version, nil).Outcome]
			if slices.Contains(moves, s.Name) {
				same = And(same, readBack)
			}
			e2e.It("ends as on wedge's own", with("aws-ebs-csi-driver"), s.Name, same)
		}
	}
})
