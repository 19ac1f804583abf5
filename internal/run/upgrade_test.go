package run

import (
	"io"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/component"
	"github.com/kubewedge/wedge/internal/regression/upgrade"
	"github.com/kubewedge/wedge/internal/run/config"
	"github.com/kubewedge/wedge/scenarios"
)

func TestAnUpgradeOfAComponentRunsItsScenariosOrSaysThatItDoesNot(t *testing.T) {
	g, r := NewWithT(t), testRun(Options{}, io.Discard)
	r.config = &config.Config{}
	karpenter := []*component.Component{{Name: "karpenter"}}
	named := func(name string) OmegaMatcher { return ContainElement(HaveField("Name", name)) }

	var plain, all, one upgrade.Check
	g.Expect(r.chooseForUpgrade(&plain, UpgradeOptions{}, nil, nil)).To(Succeed())
	g.Expect(plain.Scenarios).To(HaveLen(len(scenarios.Catalogue())))

	g.Expect(r.chooseForUpgrade(&all, UpgradeOptions{}, nil, karpenter)).To(Succeed())
	g.Expect(all.Scenarios).To(And(named("rwo/replicas"), named("aws/first-topology-term"), Not(named("aws/stuck-attach"))))

	g.Expect(r.chooseForUpgrade(&one, UpgradeOptions{}, []string{"rwo/replicas"}, karpenter)).To(Succeed())
	g.Expect(one.LeftOut).To(ContainElement(HavePrefix("%d of the catalogue's", len(all.Scenarios)-1)))
}
