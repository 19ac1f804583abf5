//go:build cluster && linux

package faults_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/e2e"
	"github.com/kubewedge/wedge/internal/guest/cgroup"
	"github.com/kubewedge/wedge/scenarios"
)

func with(components ...string) e2e.Options { return e2e.Options{With: components} }

func breaking(rule, component string) e2e.Options {
	return e2e.Options{With: []string{component}, MustBreak: rule}
}

func quote(text string) OmegaMatcher {
	return HaveField("Evidence", ContainElement(ContainSubstring(text)))
}

// make test takes rwo/replicas from the suite in the folder above.
var _ = Describe("Stock Kubernetes", func() {
	e2e.It("moves a deleted Node's disk with all that was written", stock, "node-loss/node-deleted", reproduce,
		HaveField("ReadBack", BeNumerically(">", 0)), HaveField("RulesHeld", ContainElement("durable-writes")))
	e2e.It("leaves the disk with a dead machine whose Node stays", stock, "node-loss/node-kept", reproduce,
		HaveField("Clock", BeNumerically(">", 1)), HaveField("RealTime", BeEmpty()))
	e2e.It("keeps a claim pinned to a replaced node", stock, "node-loss/stale-selected-node", reproduce,
		pinAClaimToAMissingNode)
	e2e.It("is slow to move a disk when a group replaces its node", stock, "scale/replace-nodes", reproduce)
	e2e.It("cannot format a disk that a pod's mount namespace holds", stock, "local-disk/leaked-mount", reproduce,
		quote("holder-disk"), quote("mnt:["))
	e2e.It("makes a volume in a zone where its pod may not run", stock, "topology/wrong-zone", reproduce)
})

const (
	labelRace  = "labels/startup-race"
	oldKubelet = "1.17.5"
	newKubelet = "1.34.3"
)

var (
	rejectThePod = And(reproduce, e2e.HaveOutcome(scenarios.Stuck), quote("MatchNodeSelector"))
	keepThePod   = And(reproduce, e2e.HaveOutcome(scenarios.Unaffected))
)

// onCgroupV1 registers specs for the old kubelet. A host with v2 cannot run it, and no other refusal is excused.
func onCgroupV1(register func()) {
	if cgroup.IsV2() {
		It("needs the old kubelet", Label(maySkip), func() { Skip("the kubelet of " + oldKubelet + " needs cgroup v1") })
		return
	}
	register()
}

// The second and third differ from the first in one thing each, so that both things are shown to be needed.
var _ = Describe("The label race", func() {
	onCgroupV1(func() {
		e2e.It("makes the old kubelet reject a pod", e2e.Options{Kubernetes: oldKubelet}, labelRace, rejectThePod)
		e2e.It("needs the fault", e2e.Options{Kubernetes: oldKubelet, NoFault: true}, labelRace, keepThePod)
	})
	e2e.It("spares a new kubelet", e2e.Options{Kubernetes: newKubelet}, labelRace, keepThePod)
})

var _ = Describe("A component", func() {
	e2e.It("scrubs one disk and leaves the other 79 mounted", with("scrub-disks"), "local-disk/leaked-mount", pass,
		HaveField("Writes", HaveKeyWithValue("scrub-disks", BeNumerically(">", 0))), have80Disks, Not(unmountAnotherDisk))
	e2e.It("does harm if it detaches without fencing", breaking("safe-detach", "unfenced-detach"), "node-loss/partition")
})
