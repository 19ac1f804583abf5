package scenarios

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/machine/pace"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/model/state"
	"github.com/kubewedge/wedge/internal/protocol"
)

// A fakeCluster has two workers and the abilities that the steps under test need. It notes what it is asked to do.
type fakeCluster struct {
	infra.Cluster
	nodes []infra.Node
	asked []string
	// failing has the errors of some of the calls.
	failing map[string]error
	// replies has the agent's answers by method, in order. The last is repeated.
	replies map[string][]any
}

func (c *fakeCluster) ask(words ...string) error {
	c.asked = append(c.asked, strings.Join(words, " "))
	return c.failing[strings.Join(words, " ")]
}

func (c *fakeCluster) Nodes() []infra.Node  { return c.nodes }
func (c *fakeCluster) ControlPlane() string { return "hub" }

func (c *fakeCluster) CutOff(_ context.Context, node string) error   { return c.ask("cut off", node) }
func (c *fakeCluster) PowerOff(_ context.Context, node string) error { return c.ask("power off", node) }
func (c *fakeCluster) PowerOn(_ context.Context, node string) error  { return c.ask("power on", node) }
func (c *fakeCluster) Terminate(_ context.Context, node string) error {
	return c.ask("terminate", node)
}

func (c *fakeCluster) Reconnect(ctx context.Context, node string) error {
	return cmp.Or(ctx.Err(), c.ask("reconnect", node))
}

func (c *fakeCluster) Exec(_ context.Context, machine string, cmd infra.Command) error {
	method := cmd.Args[len(cmd.Args)-1]
	var reply any
	if replies := c.replies[method]; len(replies) > 0 {
		reply, c.replies[method] = replies[0], replies[min(1, len(replies)-1):]
	}
	return cmp.Or(c.ask(method, machine), json.NewEncoder(cmd.Stdout).Encode(reply))
}

type fakeDeployer struct {
	Deployer
	cluster *fakeCluster
}

func (d fakeDeployer) Probe(_ context.Context, node string, _ Await) error {
	return d.cluster.ask("probe", node)
}
func (d fakeDeployer) Deploy(_ context.Context, w Workload) error {
	return d.cluster.ask("deploy", w.Name)
}

// A fixture is an injector on a fake cluster, whose history hears of the API's objects only through see.
type fixture struct {
	*WithT
	*Injector
	*fakeCluster
	api *fake.Clientset
	// ended has each step that has ended, such as "cutOff landed".
	ended []string
}

// withFixture runs a test on a fake clock, so that a wait for proof runs out at once.
func withFixture(t *testing.T, test func(ctx context.Context, f *fixture)) {
	synctest.Test(t, func(t *testing.T) {
		cluster := &fakeCluster{failing: map[string]error{}, replies: map[string][]any{}}
		f := &fixture{WithT: NewWithT(t), fakeCluster: cluster, api: fake.NewSimpleClientset()}
		recorder := history.NewRecorder(io.Discard)
		recorder.Observe(func(r history.Record) {
			if r.Step != nil && r.Step.Status != history.Started {
				f.ended = append(f.ended, r.Step.Name+" "+string(r.Step.Status))
			}
		})
		f.Injector = &Injector{
			Testbed:   &testbed.Testbed{Cluster: cluster, Client: f.api, History: recorder, Namespace: "wedge"},
			Workloads: fakeDeployer{cluster: cluster}, Pace: pace.New(recorder, nil, 1, nil),
			Deadline: time.Minute, Random: rand.New(rand.NewPCG(1, 1)),
		}
		for _, name := range []string{"one", "two"} {
			cluster.nodes = append(cluster.nodes, infra.Node{Name: name, Group: "a", Role: infra.RoleWorker})
			f.add(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"tier": "gold"}}})
		}
		f.RecordNewMachines()
		test(t.Context(), f)
	})
}

func (f *fixture) see(object state.Object) {
	f.History.Append(history.Record{Object: &history.Change{Object: object}})
}

func (f *fixture) add(object state.Object) {
	f.Expect(f.api.Tracker().Add(object)).To(Succeed())
	f.see(object)
}

// seeUpdates stands in for the watch.
func (f *fixture) seeUpdates() {
	f.api.PrependReactor("update", "*", func(action clienttesting.Action) (bool, runtime.Object, error) {
		f.see(action.(clienttesting.UpdateAction).GetObject().(state.Object))
		return false, nil, nil
	})
}

// scenario has steps that are written as in a file.
func (f *fixture) scenario(steps ...string) *Scenario {
	text := strings.Replace(minimal, "restartKubelet: {hosting: ledger}", strings.Join(steps, "\n  - "), 1)
	found, err := Parse("test", []byte(text+"nodes: [{zone: a, count: 2}]\n"))
	f.Expect(err).NotTo(HaveOccurred())
	return found[0]
}

func (f *fixture) do(ctx context.Context, steps ...string) error {
	return f.Run(ctx, f.scenario(steps...).Steps)
}

func ledgerPodOn(node string) *corev1.Pod {
	pod := &corev1.Pod{Spec: corev1.PodSpec{NodeName: node}}
	pod.Name, pod.Namespace, pod.Labels = "ledger", "wedge", map[string]string{history.LabelWorkload: "ledger"}
	return pod
}

func pids(all ...int) (replies []any) {
	for _, pid := range all {
		replies = append(replies, protocol.ServiceStatus{PID: pid})
	}
	return replies
}
