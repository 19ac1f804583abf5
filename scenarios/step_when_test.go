package scenarios

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/machine/audit"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/protocol"
)

// callAfter has a call run into a fault.
func (f *fixture) callAfter(delay time.Duration, call string, fault int) {
	time.AfterFunc(delay, func() {
		f.History.Append(history.Record{Disk: &protocol.DiskCall{Call: call, Faults: []int{fault}, Delayed: true}})
	})
}

// endedAt notes when each step of that name ends.
func (f *fixture) endedAt(name string) *[]time.Duration {
	times := new([]time.Duration)
	f.History.Observe(func(r history.Record) {
		if r.Step != nil && r.Step.Name == name && r.Step.Status != history.Started {
			*times = append(*times, r.At.Round(time.Second))
		}
	})
	return times
}

func TestWhenActsInTheMiddleOfAWaitWhichThenGoesOn(t *testing.T) {
	withFixture(t, func(ctx context.Context, f *fixture) {
		f.callAfter(10*time.Second, "detach", 1)
		cut, waited := f.endedAt("cutOff"), f.endedAt("wait")
		const step = "when: {disks: detach, during: [wait: {for: 5m}], do: [cutOff: {node: a-1}], then: loseReply}"
		f.Expect(f.do(ctx, step)).To(Succeed())
		f.Expect(*cut).To(HaveExactElements(10 * time.Second))
		f.Expect(*waited).To(HaveExactElements(5 * time.Minute))
		f.Expect(f.asked).To(HaveExactElements("inject hub", "cut off one", "inject hub"))
		f.Expect(f.diskFaults.inForce).To(HaveExactElements(protocol.DiskFault{
			Number: 1, Call: "detach", Times: 1, Error: "an injected fault", Code: "DeadlineExceeded",
			AfterEffect: true,
		}))
	})
}

func TestNestedWhensFireInTheOrderOfTheirCalls(t *testing.T) {
	withFixture(t, func(ctx context.Context, f *fixture) {
		f.callAfter(time.Second, "create", 1)
		f.callAfter(2*time.Second, "attach", 2)
		f.Expect(f.do(ctx, "when: {disks: create, do: [cutOff: {node: a-1}], "+
			"during: [when: {disks: attach, do: [cutOff: {node: a-2}]}]}")).To(Succeed())
		f.Expect(f.asked).To(HaveExactElements(
			"inject hub", "inject hub", "cut off one", "inject hub", "cut off two", "inject hub"))
		f.Expect(f.diskFaults.inForce).To(BeEmpty())
	})
}

func TestWhenHasNotLandedWithoutItsCall(t *testing.T) {
	withFixture(t, func(ctx context.Context, f *fixture) {
		f.callAfter(time.Second, "attach", 7)
		f.Expect(f.do(ctx, "when: {disks: attach, do: [cutOff: {node: a-1}]}")).To(
			MatchError("when did not land: no call to attach was made in 1m"))
		f.Expect(f.ended).To(HaveExactElements("when failed"))
		f.Expect(f.diskFaults.inForce).To(BeEmpty())
	})
}

// A fakeComponent makes the request that a trap waits for after a second.
type fakeComponent struct {
	cluster *fakeCluster
	set     protocol.Trap
	end     protocol.TrapEnd
}

func (*fakeComponent) Name() string             { return "mine" }
func (*fakeComponent) Wrote(w audit.Write) bool { return strings.HasSuffix(w.User, ":mine") }

func (c *fakeComponent) Restart(context.Context) (string, error) {
	return "its program", c.cluster.ask("restart")
}

func (c *fakeComponent) Intercept(context.Context) (machine.Traps, string, error) {
	return c, "component-mine", nil
}

func (c *fakeComponent) SetTrap(_ context.Context, trap protocol.Trap) error {
	c.set = trap
	return nil
}

func (*fakeComponent) AwaitTrap(context.Context, protocol.Named) (protocol.Named, error) {
	time.Sleep(time.Second)
	return protocol.Named{Name: "one"}, nil
}

func (c *fakeComponent) OpenTrap(_ context.Context, end protocol.TrapEnd) error {
	c.end = end
	return c.cluster.ask("open")
}

func TestAComponentRestartsWhileItsRequestIsHeld(t *testing.T) {
	withFixture(t, func(ctx context.Context, f *fixture) {
		s := f.scenario("when: {request: {component: mine, verb: update, resource: nodes, nth: 2}, " +
			"afterEffect: true, do: [restart: {component: mine}], then: loseReply}")
		f.Expect(f.Prepare(ctx, s)).To(MatchError(errors.ErrUnsupported))

		mine := &fakeComponent{cluster: f.fakeCluster}
		f.Components = []Component{mine}
		f.Expect(errors.Join(f.Prepare(ctx, s), f.Run(ctx, s.Steps), f.Heal(ctx))).To(Succeed())
		f.Expect(f.asked).To(HaveExactElements("restart", "open"))
		f.Expect(mine.set).To(Equal(protocol.Trap{
			Name: "trap-1", Service: "component-mine", Verb: "update", Resource: "nodes", Skip: 1, AfterEffect: true,
		}))
		f.Expect(mine.end).To(Equal(protocol.TrapEnd{Name: "trap-1", Status: 504, LoseReply: true}))
	})
}

func TestAWriteBelongsToAServiceOrAComponent(t *testing.T) {
	withFixture(t, func(_ context.Context, f *fixture) {
		f.Components = []Component{&fakeComponent{}}
		for write, want := range map[audit.Write]history.Call{
			{User: "system:node:one"}:                                           {Service: "kubelet", Node: "one"},
			{User: "wedge:admin", Client: "csi-provisioner"}:                    {Service: "provisioner"},
			{User: "system:serviceaccount:ebs:mine", Client: "csi-provisioner"}: {Component: "mine"},
			{User: "wedge:admin", Client: "wedge"}:                              {},
		} {
			f.Expect(f.callOf(write)).To(Equal(want))
		}
	})
}

func TestRestartProvesThatTheServiceEnded(t *testing.T) {
	withFixture(t, func(ctx context.Context, f *fixture) {
		f.replies["describe-service"] = pids(7, 0, 8, 8)
		const step = "restart: {service: provisioner}"
		f.Expect(f.do(ctx, step)).To(Succeed())
		f.Expect(f.asked).To(ContainElements("stop-service hub", "start-service hub"))
		f.Expect(f.do(ctx, step)).To(MatchError(ContainSubstring("has process id 8")))
	})
}

func TestMoveCordonsTheHostAndDeletesItsPod(t *testing.T) {
	withFixture(t, func(ctx context.Context, f *fixture) {
		f.Expect(f.do(ctx, "move: {}")).To(MatchError(ContainSubstring("no node is hosting")))
		f.seeUpdates()
		f.add(ledgerPodOn("two"))
		time.AfterFunc(time.Second, func() { f.see(ledgerPodOn("one")) })
		f.Expect(f.do(ctx, "move: {}", "cutOff: {hosting: ledger}")).To(Succeed())
		f.Expect(f.NodeObject("two").Spec.Unschedulable).To(BeTrue())
		f.Expect(f.api.Tracker().Get(corev1.SchemeGroupVersion.WithResource("pods"), "wedge", "ledger")).Error().To(
			HaveOccurred())
		f.Expect(f.asked).To(HaveExactElements("cut off two"))
	})
}

func TestMistakesInAWhenAreFoundOnLoading(t *testing.T) {
	const request = "when: {then: fail, request: "
	for step, why := range map[string]string{
		"when: {then: fail}":    "give one of disks, cloud and request",
		"when: {disks: create}": "give do, then or both",
		"when: {disks: create, afterEffect: true, then: fail}":            "held before its effect",
		"when: {cloud: CreateVolum, then: fail}":                          "names no call",
		"when: {cloud: CreateVolume, afterEffect: true, then: fail}":      "can only lose its reply",
		"when: {disks: create, do: [cutOff: {}]}":                         "name a node",
		request + "{verb: get, resource: pods}}":                          "give either service or component",
		request + "{service: kubelet, resource: pods}}":                   "verb: is required",
		request + "{service: kubelet, verb: get, resource: pod}}":         "pods",
		request + "{component: c, node: a-1, verb: get, resource: pods}}": "takes no node",
		"restart: {service: kubelet}":                                     "name a node",
		"trace: {during: []}":                                             "is required",
	} {
		_, err := Parse("test", []byte(strings.Replace(minimal, "restartKubelet: {hosting: ledger}", step, 1)))
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(why)), step)
	}
}
