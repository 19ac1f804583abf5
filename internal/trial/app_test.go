package trial

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/component"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/scenarios"
)

func TestAnAppMustOnlyDoNoWorseAndNeverLoseWrites(t *testing.T) {
	const lost, split = results.DurableWrites, "single-writer"
	for ledger, want := range map[results.Expected]results.Expected{
		{Outcome: scenarios.Recovered, AfterSeconds: 360, WithinSeconds: 480, Evidence: "Multi-Attach"}: {Outcome: scenarios.Recovered},
		{Outcome: scenarios.Unaffected}:                      {Outcome: scenarios.Recovered},
		{Outcome: scenarios.Stuck, Evidence: "already used"}: {Outcome: scenarios.Stuck},
		{Outcome: scenarios.Harmed, Rule: lost}:              {Outcome: scenarios.Stuck},
		{Outcome: scenarios.Harmed, Rule: lost, Also: split}: {Outcome: scenarios.Harmed, Rule: split},
		{Outcome: scenarios.Harmed, Rule: split, Also: lost}: {Outcome: scenarios.Harmed, Rule: split},
	} {
		want.AtLeast = true
		NewWithT(t).Expect(expectedOfApp(&ledger)).To(Equal(&want))
	}
}

func TestAnAppWithABackendKeepsRealTimeUnlessItSaysOtherwise(t *testing.T) {
	g := NewWithT(t)
	found, err := scenarios.Load("node-loss/node-deleted")
	g.Expect(err).NotTo(HaveOccurred())
	described := scenarios.App{Name: "db", Kind: "Deployment", Replicas: 1, Claims: []scenarios.AppClaim{{Name: "data"}}}
	request := func(fastClock bool, rate int) Request {
		r := NewRequest(found[0], kubeversion.DefaultVersion, nil, false)
		r.SetApp(&component.Component{Name: "db", FastClock: fastClock, Backends: []component.Backend{{Address: "s3:443"}}}, described)
		r.SetClock(rate, nil, nil)
		return r
	}
	g.Expect(request(false, 0).Result).To(And(HaveField("Clock", 1), HaveField("RealTime", ContainSubstring("db talks to s3:443"))))
	g.Expect(request(true, 0).Result.Clock).To(Equal(AutoRate))
	g.Expect(request(true, 20).Result.Clock).To(Equal(20))
	g.Expect(request(true, 0).SkipReason()).To(Succeed())

	described.Claims = nil
	g.Expect(request(true, 0).SkipReason()).To(And(
		MatchError(errors.ErrUnsupported), MatchError(HavePrefix("it cannot take the workload db: it needs a claim"))))
}
