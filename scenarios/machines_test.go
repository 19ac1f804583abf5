package scenarios

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/model/state"
	"github.com/kubewedge/wedge/internal/protocol"
)

// ownMachines adds the abilities of a provider that makes its own machines.
type ownMachines struct {
	*fakeCluster
	f        *fixture
	shutdown infra.Shutdown
}

func (c ownMachines) ShutDown(_ context.Context, node string, delay time.Duration) (infra.Shutdown, error) {
	return c.shutdown, c.ask("shut down", node, delay.String())
}

func (c ownMachines) Terminate(_ context.Context, node string) error {
	c.nodes = c.nodes[1:]
	return c.ask("terminate", node)
}

func (c ownMachines) Rebuild(_ context.Context, node infra.Node) error {
	object := c.f.NodeObject(node.Name).DeepCopy()
	object.Status.NodeInfo = corev1.NodeSystemInfo{BootID: "new", MachineID: "new"}
	c.f.see(object)
	return c.ask("rebuild", node.Name, node.Zone)
}

func (f *fixture) live(node string) bool {
	return history.Look(f.History, func(v *history.View) bool { return v.Live(node) })
}

func TestUndoPutsANodeBack(t *testing.T) {
	withFixture(t, func(ctx context.Context, f *fixture) {
		f.seeUpdates()
		f.Expect(f.do(ctx, "taint: {node: a-1, add: 'k=v:NoExecute'}", "taint: {node: a-1, add: 'k=w:NoSchedule'}")).To(Succeed())
		before := f.NodeObject("one")
		for _, step := range []string{
			"taint: {node: a-1, add: 'other:NoSchedule'}", "taint: {node: a-1, remove: k}", "drain: {node: a-1}",
			"label: {node: a-1, set: {tier: tin, disk: ssd}}", "label: {node: a-1, remove: [tier]}",
		} {
			name, _, _ := strings.Cut(step, ":")
			f.Expect(f.do(ctx, step)).To(Succeed())
			f.Expect(f.NodeObject("one")).NotTo(Equal(before), step)
			f.Expect(f.Run(ctx, []Step{{Undo: &Undo{Step: name}}})).To(Succeed())
			f.Expect(f.NodeObject("one").Spec).To(Equal(before.Spec), step)
			f.Expect(f.NodeObject("one").Labels).To(Equal(before.Labels), step)
		}
		f.Expect(f.do(ctx, "taint: {node: a-1, remove: 'k:NoExecute'}")).To(Succeed())
		f.Expect(f.NodeObject("one").Spec.Taints).To(HaveExactElements(HaveField("Value", "w")))
		f.Expect(f.do(ctx, "taint: {node: a-2, remove: k}")).To(MatchError(ContainSubstring("node two has no taint k")))
	})
}

func TestUndoBringsAMachineBack(t *testing.T) {
	for step, asked := range map[string][]string{
		"cutOff":       {"cut off one", "reconnect one", "probe one"},
		"stopNode":     {"power off one", "power on one"},
		"shutDownNode": {"describe-service one", "shut down one 0s", "power on one"},
	} {
		withFixture(t, func(ctx context.Context, f *fixture) {
			f.Testbed.Cluster = ownMachines{fakeCluster: f.fakeCluster}
			f.Expect(f.do(ctx, step+": {node: a-1}", "undo: {step: "+step+"}")).To(Succeed())
			f.Expect(f.asked).To(Equal(asked))
			f.Expect(f.live("one")).To(BeTrue())
		})
	}
	withFixture(t, func(ctx context.Context, f *fixture) {
		f.Expect(f.do(ctx, "cutOff: {node: a-1}", "stopNode: {node: a-1}", "undo: {step: cutOff}")).
			To(MatchError(ContainSubstring("one is no longer cut off, but stopped")))
	})
}

func TestAnOutageEndsWithItsMachine(t *testing.T) {
	for _, step := range []string{"cutOff", "stopNode"} {
		withFixture(t, func(ctx context.Context, f *fixture) {
			f.Expect(f.do(ctx, step+": {node: a-1}")).To(Succeed())
			f.RecordMachine("one", state.Destroyed)
			f.Expect(f.Run(ctx, []Step{{Undo: &Undo{Step: step}}})).To(Succeed())
			f.Expect(f.asked).To(HaveLen(1))
		})
	}
}

func TestALostNodeNeedNotWaitForItsFinalizers(t *testing.T) {
	withFixture(t, func(ctx context.Context, f *fixture) {
		f.Testbed.Cluster = ownMachines{fakeCluster: f.fakeCluster}
		node := f.NodeObject("one").DeepCopy()
		node.Finalizers, node.DeletionTimestamp = []string{"example.com/drain"}, new(metav1.Now())
		f.see(node)
		f.Expect(f.do(ctx, "terminateNode: {node: a-1, deleteNode: true}")).To(Succeed())
		f.Expect(f.api.Actions()).To(ContainElement(HaveField("GetVerb()", "delete")))
	})
}

func TestAGracefulShutdownNeedsTheKubeletsPart(t *testing.T) {
	const step = "shutDownNode: {node: a-%d, podGrace: 20s, criticalPodGrace: 10s}"
	withFixture(t, func(ctx context.Context, f *fixture) {
		f.replies["describe-service"], f.Version = pids(7), kubeversion.Version{Major: 1, Minor: 34}
		spec := infra.Spec{Kubernetes: "1.34.3"}
		f.scenario(fmt.Sprintf(step, 1)).Configure(&spec)
		f.Expect(spec.Settings.Kubelet).To(ConsistOf(`{"shutdownGracePeriod": "30s", "shutdownGracePeriodCriticalPods": "10s"}`))

		f.Testbed.Cluster = ownMachines{fakeCluster: f.fakeCluster, shutdown: infra.Shutdown{Inhibited: true}}
		f.Expect(f.do(ctx, fmt.Sprintf(step, 1))).To(Succeed())
		f.Expect(f.asked).To(ContainElement("shut down one 30s"))
		f.Testbed.Cluster = ownMachines{fakeCluster: f.fakeCluster}
		f.Expect(f.do(ctx, fmt.Sprintf(step, 2))).To(MatchError(ContainSubstring("did not delay the shutdown")))
		f.Version.Minor = 20
		f.Expect(f.Check(f.scenario(fmt.Sprintf(step, 1)))).To(MatchError(errors.ErrUnsupported))
	})
}

func TestARebuiltMachineHasNoneOfTheOldOnesFaults(t *testing.T) {
	withFixture(t, func(ctx context.Context, f *fixture) {
		f.Testbed.Cluster, f.replies["describe-service"] = ownMachines{fakeCluster: f.fakeCluster, f: f}, pids(7, 0)
		var states []state.Machine
		f.History.Observe(func(r history.Record) {
			if r.Machine != nil {
				states = append(states, r.Machine.State)
			}
		})
		f.Expect(f.do(ctx, "stop: {service: kubelet, node: a-1}", "rebuildNode: {node: a-1, zone: b}")).To(Succeed())
		f.Expect(f.Heal(ctx)).To(Succeed())
		f.Expect(f.asked[len(f.asked)-2:]).To(HaveExactElements("terminate one", "rebuild one b"))
		f.Expect(states).To(HaveExactElements(state.Destroyed, state.Running))
		f.Expect(f.live("one")).To(BeTrue())
	})
}

// quietAgent answers the follower of a fault itself, so that the fake hears only of the steps' own calls.
type quietAgent struct {
	*fakeCluster
	status protocol.HoldStatus
}

func (c quietAgent) Exec(ctx context.Context, machine string, cmd infra.Command) error {
	if cmd.Args[len(cmd.Args)-1] == protocol.AwaitHold.Name {
		return json.NewEncoder(cmd.Stdout).Encode(c.status)
	}
	return c.fakeCluster.Exec(ctx, machine, cmd)
}

func TestFailedRequestsAreRecordedOnceUnderTheStepsNumber(t *testing.T) {
	const step = "failRequests: {service: kube-scheduler, resource: pods/binding, verbs: [create]"
	withFixture(t, func(ctx context.Context, f *fixture) {
		f.Testbed.Cluster = quietAgent{fakeCluster: f.fakeCluster}
		var faults []int
		f.History.Observe(func(r history.Record) {
			if r.Request != nil {
				faults = append(faults, r.Request.Fault)
			}
		})
		f.Expect(f.do(ctx, step+", during: [wait: {for: 1s}]}")).
			To(MatchError(ContainSubstring("made no [create] request for pods/binding")))
		f.Expect(f.Heal(ctx)).To(Succeed())
		synctest.Wait()

		caught := protocol.HoldStatus{Caught: 1, Failed: make([]protocol.FailedRequest, 1)}
		f.Testbed.Cluster, f.replies["release-hold"], f.ended = quietAgent{f.fakeCluster, caught}, []any{caught}, nil
		f.Expect(f.do(ctx, step+"}", "undo: {step: failRequests}", step+", during: [wait: {for: 1s}]}",
			step+", untilCaught: true}")).To(Succeed())
		f.Expect(f.ended).To(HaveExactElements(
			"failRequests armed", "undo landed", "wait landed", "failRequests landed", "failRequests landed"))
		f.Expect(faults).To(HaveExactElements(2, 3, 4))
		f.Expect(f.Heal(ctx)).To(Succeed())
	})
}

func TestAKubeletThatCannotSeeItsPodsIsProbedOnceItCan(t *testing.T) {
	withFixture(t, func(ctx context.Context, f *fixture) {
		f.Testbed.Cluster, f.replies["start-service"] = quietAgent{fakeCluster: f.fakeCluster}, pids(8)
		f.Expect(f.do(ctx, "failRequests: {service: kubelet, node: a-1, resource: pods, verbs: [list]}",
			"restartKubelet: {node: a-1}", "undo: {step: failRequests}")).To(Succeed())
		f.Expect(f.asked[len(f.asked)-3:]).To(HaveExactElements("start-service one", "release-hold one", "probe one"))
		f.Expect(f.live("one")).To(BeTrue())
	})
}

func TestMistakesThatDependOnTheRestOfTheScenario(t *testing.T) {
	const nodes = "nodes: [{zone: a, count: 1, driverPod: true}, {zone: b, count: 1}]\n"
	for steps, why := range map[string]string{
		"stop: {service: disk-driver, node: a-1}":                                "is a pod, not a service",
		"rebuildNode: {node: a-1, zone: b}":                                      "leave out driverPod",
		"shutDownNode: {node: a-1, podGrace: 1s}\n  - shutDownNode: {node: b-1}": "the kubelets have one setting",
	} {
		_, err := Parse("test", []byte(strings.Replace(minimal, "restartKubelet: {hosting: ledger}", steps, 1)+nodes))
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(why)), steps)
	}
}

func TestMistakesInTheStepsOfMachines(t *testing.T) {
	const fail = "failRequests: {service: provisioner, resource: persistentvolumes, "
	for step, why := range map[string]string{
		"taint: {node: a-1}":                       "give either add or remove",
		"taint: {node: a-1, remove: 'k:Never'}":    "want KEY=VALUE:EFFECT",
		"shutDownNode: {node: a-1, podGrace: 1ms}": "whole number of seconds",
		"rebuildNode: {node: a-1, group: b}":       `group "b"`,
		fail + "verbs: []}":                        "is required",
		fail + "verbs: [get], status: 200}":        "from 400 to 599",
		fail + "verbs: [get], times: -1}":          "cannot be negative",
		"failRequests: {service: disk-driver, node: a-1, resource: pods, verbs: [get]}": "makes no API requests",
	} {
		_, err := Parse("test", []byte(strings.Replace(minimal, "restartKubelet: {hosting: ledger}", step, 1)))
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(why)), step)
	}
}
