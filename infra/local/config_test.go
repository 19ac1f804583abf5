//go:build linux

package local

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/protocol"
)

func minor(n int) kubeversion.Version { return kubeversion.Version{Major: 1, Minor: n} }

func configFor(g *WithT, spec infra.Spec) (config kubeletConfig) {
	text, err := kubeletConfiguration(spec, minor(34))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(json.Unmarshal(text, &config)).To(Succeed())
	return config
}

func TestKubeletsKeepTheirStockTimersAtAnyRate(t *testing.T) {
	for _, rate := range []int{0, 1, 250} {
		NewWithT(t).Expect(kubeletConfiguration(infra.Spec{Clock: rate}, minor(34))).
			NotTo(Or(ContainSubstring("nodeLease"), ContainSubstring("nodeStatus")))
	}
}

func TestSettingsComeLast(t *testing.T) {
	g := NewWithT(t)
	spec := infra.Spec{Settings: infra.Settings{
		Flags:        map[string][]string{protocol.Scheduler: {"--v=5"}},
		FeatureGates: map[string]bool{"Gate": false},
		Kubelet:      []string{`{"clusterDomain": "first"}`, `{"clusterDomain": "second", "evictionHard": null}`},
	}}
	command := schedulerService(spec, release{}).Command
	g.Expect(command[len(command)-2:]).To(Equal([]string{"--feature-gates=Gate=false", "--v=5"}))
	g.Expect(apiServerService(spec, release{}).Command).To(And(ContainElement("--feature-gates=Gate=false"), Not(ContainElement("--v=5"))))
	g.Expect(configFor(g, spec)).To(And(
		HaveField("ClusterDomain", "second"), HaveField("EvictionHard", BeEmpty()), HaveField("FeatureGates", HaveKeyWithValue("Gate", false)),
	))
}

func TestEveryNodeHasAddressesOfItsOwn(t *testing.T) {
	g := NewWithT(t)
	for number := 1; number <= maxNodes; number++ {
		address, pods := machineAddress(number).Addr(), podRangeOf(number)
		g.Expect(controlPlaneAddress.Contains(address.Next())).To(BeTrue(), "%s is the broadcast address, or beyond it", address)
		g.Expect(machineAddress(number - 1).Addr().Less(address)).To(BeTrue())
		g.Expect(podRange.Contains(pods.Addr()) && podRangeOf(number-1).Addr().Less(pods.Addr())).To(BeTrue())
	}
}

func TestBadInputIsRefusedOnAnyHost(t *testing.T) {
	g := NewWithT(t)
	absent := filepath.Join(t.TempDir(), "absent")
	g.Expect(New().Check(t.Context(), infra.Spec{Disks: &infra.Disks{Provisioner: absent}})).To(MatchError(ContainSubstring(absent)))
	g.Expect(New().Check(t.Context(), infra.Spec{Groups: []infra.NodeGroup{{Name: "a", Count: maxNodes}}})).To(MatchError(errors.ErrUnsupported))
	g.Expect(New().Check(t.Context(), infra.Spec{Kubernetes: "1.9.0"})).To(MatchError(ContainSubstring("1.9")))
	for _, name := range []string{"", "..", "a/b", "Upper"} {
		g.Expect(New().Create(t.Context(), infra.Spec{Name: name})).Error().To(MatchError(ContainSubstring("cannot name a cluster")))
		g.Expect(provider{}.Remove(t.Context(), name)).To(MatchError(ContainSubstring("cannot name a cluster")))
	}
}

// With other people's pods a heap may outgrow any limit, and an old Go would have none.
func TestOnlyABareClusterOnTheFasterClockHasMemoryLimits(t *testing.T) {
	g, limit := NewWithT(t), ContainElement(HavePrefix("GOMEMLIMIT="))
	g.Expect(tuning(infra.Spec{Bare: true, Clock: 250}, minor(25), protocol.APIServer)).To(limit)
	for program := range goRuntimes {
		for version, spec := range map[int]infra.Spec{34: {Clock: 250}, 33: {Bare: true, Clock: 1}, 24: {Bare: true, Clock: 250}} {
			g.Expect(tuning(spec, minor(version), program)).NotTo(Or(limit, ContainElement("GOGC=off")), program)
		}
	}
}
