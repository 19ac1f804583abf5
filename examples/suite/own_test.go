package suite_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/e2e"
	"github.com/kubewedge/wedge/scenarios"
)

var _ = It("frees a partitioned node's disk only once the machine is off", func(ctx SpecContext) {
	trial := e2e.Start(ctx, underTest, scenarios.Scenario{
		Nodes:        []scenarios.NodeGroup{{Zone: "a", Count: 2}},
		Workload:     scenarios.Workload{Ledger: scenarios.Deployment},
		Precondition: "volumeInUse",
		Symptom:      "volumeOnLostNode",
		Deadline:     3 * time.Minute,
	})
	host := &scenarios.Target{Hosting: "ledger"}

	trial.Do(ctx, scenarios.Step{CutOff: host}, scenarios.Step{Wait: &scenarios.Wait{For: 2 * time.Minute}})
	Expect(trial).To(e2e.Show("volumeOnLostNode"))
	Expect(trial).NotTo(e2e.Show("healthy"))

	trial.Do(ctx, scenarios.Step{StopNode: host})
	Expect(trial.Observe(ctx)).To(SatisfyAll(e2e.HaveOutcome(scenarios.Recovered), e2e.RecoverWithin(5*time.Minute)))
})
