//go:build linux

package backend

import (
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/kubewedge/wedge/internal/protocol"
)

func TestTheJournalNamesTheFaultsThatACallRanInto(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, b := NewWithT(t), open(t)
		g.Expect(b.Inject([]protocol.DiskFault{
			{Call: protocol.DiskDetach, Error: "never met"},
			{Call: protocol.DiskAttach, Node: "a1", Error: "no capacity"},
			{Call: protocol.DiskDelete, Delay: time.Hour},
		})).To(Succeed())
		g.Expect(b.Attach("one", "a1")).NotTo(Succeed())
		g.Expect(b.Attach("one", "a2")).To(Succeed())
		g.Expect(b.Delete("two")).To(Succeed())
		g.Expect(journalOf(t, b)).To(HaveExactElements(
			HaveField("Faults", []int{2}),
			HaveField("Faults", BeEmpty()),
			And(HaveField("Faults", []int{3}), HaveField("Succeeded()", false), HaveField("Time", BeTemporally("==", time.Now().Add(-time.Hour)))),
			And(HaveField("Faults", []int{3}), HaveField("Succeeded()", true)),
		))
	})
}

func TestAFaultCanPickAClaimCountItsCallsAndFailThemAfterTheirEffect(t *testing.T) {
	g, b := NewWithT(t), open(t)
	b.state.Disks["one"].Claim = "data"
	twice := protocol.DiskFault{
		Number: 7, Call: protocol.DiskAttach, Claim: "data", Error: "lost", Code: "DeadlineExceeded", AfterEffect: true, Times: 2,
	}
	g.Expect(b.Inject([]protocol.DiskFault{twice})).To(Succeed())
	g.Expect(b.Attach("two", "a1")).To(Succeed())
	g.Expect(b.Attach("one", "a1")).To(haveCode(codes.DeadlineExceeded))
	g.Expect(b.state.Disks["one"].nodes()).To(ConsistOf("a1"))

	g.Expect(b.Inject([]protocol.DiskFault{{Number: 8, Call: protocol.DiskDelete, Error: "x"}, twice})).To(Succeed())
	g.Expect(b.Attach("one", "a1")).To(haveCode(codes.DeadlineExceeded))
	g.Expect(b.Attach("one", "a1")).To(Succeed(), "another injection does not start the count again")
	g.Expect(journalOf(t, b)[1]).To(And(HaveField("Faults", []int{7}), HaveField("Succeeded()", true)))
}

func TestEachCodeKeepsItsName(t *testing.T) {
	for _, name := range protocol.DiskErrorCodes {
		NewWithT(t).Expect(status.Code(ErrorOf(protocol.DiskCall{Error: "x", Code: name})).String()).To(Equal(name))
	}
}

func TestAStepsCallsMeetTheRulesButNoFault(t *testing.T) {
	g, b := NewWithT(t), open(t)
	call := func(name, disk, node string) error {
		_, err := b.Call(protocol.DiskRequest{Call: name, Disk: disk, Node: node})
		return err
	}
	g.Expect(b.Inject([]protocol.DiskFault{{Call: protocol.DiskAttach, Error: "x"}})).To(Succeed())
	g.Expect(call("create", "../escape", "")).To(haveCode(codes.InvalidArgument))
	g.Expect(call("create", "one", "")).To(haveCode(codes.AlreadyExists))
	g.Expect(call("delete", "missing", "")).To(haveCode(codes.NotFound))
	g.Expect(call("create", "mine", "")).To(Succeed())
	g.Expect(call("attach", "mine", "a1")).To(Succeed())
	g.Expect(call("attach", "one", "a1")).To(Succeed())
	g.Expect(call("attach", "one", "a1")).To(haveCode(codes.AlreadyExists))
	g.Expect(call("attach", "two", "a2")).To(Succeed())
	g.Expect(call("attach", "one", "a2")).To(haveCode(codes.FailedPrecondition))
	g.Expect(b.Call(protocol.DiskRequest{Call: "detach", Node: "a1"})).To(
		HaveExactElements(HaveField("Disk", "mine"), HaveField("Disk", "one")))
	g.Expect(journalOf(t, b)).To(HaveEach(HaveField("ByStep", true)))
	g.Expect(List(b.dir)).To(ContainElement(protocol.Disk{ID: "mine", Size: MinBytes, ByStep: true}))
}

func TestAFaultThatKeepsItsNumberDecidesHowItsHeldCallEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, b := NewWithT(t), open(t)
		fault := protocol.DiskFault{Number: 3, Call: protocol.DiskAttach, Times: 1, Delay: time.Hour}
		g.Expect(b.Inject([]protocol.DiskFault{fault})).To(Succeed())
		ended := make(chan error)
		go func() { ended <- b.Attach("one", "a1") }()
		synctest.Wait()
		fault.Delay, fault.Error = 0, "refused"
		g.Expect(b.Inject([]protocol.DiskFault{fault})).To(Succeed())
		g.Expect(<-ended).To(haveCode(codes.Internal))
		g.Expect(b.Attach("one", "a1")).To(Succeed(), "the fault has had its one call")
	})
}

func TestAFaultLastsForATimeFromItsFirstCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, b := NewWithT(t), open(t)
		g.Expect(b.Inject([]protocol.DiskFault{{Call: protocol.DiskAttach, Error: "x", For: time.Minute}})).To(Succeed())
		time.Sleep(time.Hour)
		g.Expect(b.Attach("one", "a1")).NotTo(Succeed())
		time.Sleep(59 * time.Second)
		g.Expect(b.Attach("one", "a1")).NotTo(Succeed())
		time.Sleep(time.Second)
		g.Expect(b.Attach("one", "a1")).To(Succeed())
	})
}
