package scenarios

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta/testrestmapper"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	dynamicfake "k8s.io/client-go/dynamic/fake"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/kube"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/model/condition"
	"github.com/kubewedge/wedge/internal/model/history"
)

// serve gives the fixture an API for objects of any kind. Its history does not hear of their changes.
func (f *fixture) serve(objects ...runtime.Object) {
	f.Objects = dynamicfake.NewSimpleDynamicClient(scheme.Scheme, objects...)
	f.Kinds = testrestmapper.TestOnlyStaticRESTMapper(scheme.Scheme,
		corev1.SchemeGroupVersion, appsv1.SchemeGroupVersion)
}

func TestChangesToAControllerKeepItsWorkloadTruthful(t *testing.T) {
	withFixture(t, func(ctx context.Context, f *fixture) {
		pod := ledgerPodOn("one")
		pod.Spec.Containers = []corev1.Container{{Name: "ledger"}}
		pod.OwnerReferences = []metav1.OwnerReference{{Controller: new(true)}}
		f.serve(pod, &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "app", Namespace: "wedge"}, Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(1)), Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels}, Spec: pod.Spec},
		}})
		var wanted []int
		f.History.Append(history.Record{Workload: &history.Workload{Name: "ledger", Replicas: 1, Ledger: true}})
		f.History.Observe(func(r history.Record) {
			if r.Workload != nil && r.Workload.Ledger {
				wanted = append(wanted, r.Workload.Replicas)
			}
		})
		const scale = "patch: {kind: deploy, workload: ledger, merge: {spec: {replicas: 3}}}"
		f.Expect(f.do(ctx, "delete: {kind: pod, workload: ledger, hostingPod: {name: ledger}}")).NotTo(Succeed())
		f.Expect(f.do(ctx, "delete: {kind: pod, workload: ledger, node: a-1}", scale, "undo: {step: patch}", scale)).To(Succeed())
		f.Expect(f.do(ctx, scale)).To(MatchError(ContainSubstring("changes nothing")))
		const slip = "patch: {kind: deploy, name: app, json: [{op: remove, path: /spec/replcas}], refusal: expected}"
		f.Expect(f.do(ctx, slip)).To(MatchError(ContainSubstring("replcas")))
		f.Expect(f.do(ctx, "delete: {kind: deploy, name: app, refusal: expected}")).To(MatchError(ContainSubstring("accepted")))
		f.Expect(wanted).To(Equal([]int{3, 1, 3, 0}))
	})
}

func TestHostingPodFindsAPodOfAWorkload(t *testing.T) {
	withFixture(t, func(_ context.Context, f *fixture) {
		pod := ledgerPodOn("one")
		pod.Spec.Containers = []corev1.Container{{Name: "ledger"}}
		f.see(pod)
		f.Expect(f.find(Target{HostingPod: &Choice{Workload: "ledger"}})).To(Equal("one"))
	})
}

func TestOnlyItsNamePicksTheBystander(t *testing.T) {
	withFixture(t, func(ctx context.Context, f *fixture) {
		bystander := ledgerPodOn("one")
		bystander.Name, bystander.Labels[history.LabelWorkload] = history.Bystander, history.Bystander
		f.serve(bystander, ledgerPodOn("two"))
		f.Expect(f.do(ctx, "delete: {kind: pod, all: true}")).To(Succeed())
		f.Expect(f.do(ctx, "delete: {kind: pod, all: true}")).To(MatchError(ContainSubstring("no pod matches")))
		f.Expect(f.do(ctx, "delete: {kind: pod, name: bystander}")).To(Succeed())
	})
}

type sharedCluster struct {
	*fakeCluster
	infra.Tenant
}

func TestOnASharedClusterStepsKeepToTheNamespace(t *testing.T) {
	withFixture(t, func(ctx context.Context, f *fixture) {
		f.Testbed.Cluster = sharedCluster{fakeCluster: f.fakeCluster}
		for _, step := range []string{
			applying("PersistentVolume", "spec: {}"),
			"delete: {kind: pod, namespace: kube-system, all: true}",
			"delete: {kind: node, hosting: ledger}",
			"patch: {kind: pv, claim: ledger, merge: {metadata: {labels: {a: b}}}}",
			"exec: {claim: ledger, command: [ls]}",
			"exec: {pod: {workload: ledger}, command: [ls]}",
			"exec: {node: a-1, command: [ls]}",
			"delete: {kind: lease, hosting: ledger}",
			"wait: {until: \"size(objects['kube-system/pods']) > 0\"}",
		} {
			f.Expect(f.Check(f.scenario(step))).To(MatchError(errors.ErrUnsupported), step)
		}
		f.serve()
		f.Expect(f.do(ctx, "apply: {manifests: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, finalizers: [a/b]}}}")).To(Succeed())
		resource, err := f.Resource("cm", "", "")
		f.Expect(err).NotTo(HaveOccurred())
		f.Expect(resource.Get(ctx, "a", metav1.GetOptions{})).To(
			HaveField("GetAnnotations()", HaveKeyWithValue(kube.AnnotationFinalizers, "a/b")))
	})
}

func TestPlaceholdersAndTargetsOutliveTheirObjects(t *testing.T) {
	withFixture(t, func(ctx context.Context, f *fixture) {
		pod := ledgerPodOn("two")
		pod.UID = "u"
		claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: "ledger"}}
		claim.Spec.VolumeName = "pv"
		volume := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "pv"}}
		volume.Spec.CSI = &corev1.CSIPersistentVolumeSource{VolumeHandle: "it's"}
		const text = "${{ pod.ledger.uid }} ${{ claim.ledger.handle }} ${{ hosting.ledger }} ${{ notHosting.ledger }}"
		_, err := f.expand(ctx, "${{ claim.ledger.volume }}")
		f.Expect(err).To(MatchError(ContainSubstring("has not been bound")))
		for _, change := range []history.Change{{Object: pod}, {Object: claim}, {Object: volume}} {
			f.see(change.Object)
			change.Deleted = true
			f.History.Append(history.Record{Object: &change})
		}
		f.Expect(f.expand(ctx, text)).To(Equal("u it's two one"))
		f.Expect(f.do(ctx, `wait: {until: "size('${{ claim.ledger.handle }}') == 4"}`)).To(Succeed())
	})
}

func TestAnAssertionMissesNoMoment(t *testing.T) {
	withFixture(t, func(ctx context.Context, f *fixture) {
		var checks []history.Check
		f.History.Observe(func(r history.Record) {
			if r.Check != nil {
				checks = append(checks, *r.Check)
			}
		})
		ready := ledgerPodOn("one")
		ready.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		restarted, failed := ready.DeepCopy(), ready.DeepCopy()
		restarted.Status.ContainerStatuses = []corev1.ContainerStatus{{RestartCount: 1}}
		failed.Status.Phase = corev1.PodFailed
		f.History.Append(history.Record{Workload: &history.Workload{Name: "ledger", Replicas: 1}})
		for _, moment := range []*corev1.Pod{ready, failed, restarted} {
			f.see(ready)
			time.AfterFunc(10*time.Second, func() {
				f.see(moment)
				f.see(ready)
			})
			f.Expect(f.do(ctx, "assert: {name: well, that: healthy, for: 1m}")).To(Succeed())
		}
		f.Expect(checks).To(HaveExactElements(Equal(history.Check{Rule: "well", Held: true}),
			HaveField("Message", ContainSubstring("after 10s: pod ledger has failed")),
			HaveField("Message", ContainSubstring("after 10s: pod ledger is not ready"))))
	})
}

func TestAnAssertionDoesNotBlameAStaleSurvey(t *testing.T) {
	for name, stillMounted := range map[string]bool{"unmounted first": false, "deleted under the mount": true} {
		g, recorder, pod := NewWithT(t), history.NewRecorder(io.Discard), ledgerPodOn("one")
		survey := func(points ...history.MountPoint) {
			recorder.Append(history.Record{Survey: &history.Survey{Mounts: &history.NodeMounts{Node: "one", Points: points}}})
		}
		recorder.Append(history.Record{Object: &history.Change{Object: pod}})
		survey(history.MountPoint{Path: "/pods/u/volumes/kubernetes.io~csi/pv/mount"})
		that, err := condition.Compile("size(mounts) <= size(pods)")
		g.Expect(err).NotTo(HaveOccurred())
		watch := watchCondition(recorder, that, func() error {
			if !stillMounted {
				survey()
			}
			return nil
		})
		recorder.Append(history.Record{Object: &history.Change{Object: pod, Deleted: true}})
		recorder.Append(history.Record{Object: &history.Change{Object: pod}})
		_, why, err := watch.end()
		g.Expect(why != "", err).To(Equal(stillMounted), name)
	}
}

// A shellCluster's machines are this one.
type shellCluster struct{ infra.Cluster }

func (shellCluster) Exec(ctx context.Context, _ string, command infra.Command) error {
	cmd := exec.CommandContext(ctx, command.Args[0], command.Args[1:]...)
	cmd.Stdout = command.Stdout
	return cmd.Run()
}

func TestANodesCommandKeepsItsArgumentsStreamsAndStatus(t *testing.T) {
	in := &Injector{Testbed: &testbed.Testbed{Cluster: shellCluster{}}}
	command := []string{"sh", "-c", `printf %s "$1"; echo wrong >&2; exit 7`, "sh", "1\n$HOME; '*'"}
	NewWithT(t).Expect(in.onNode("one").run(t.Context(), command, func() {})).To(
		Equal(kube.Output{Stdout: "1\n$HOME; '*'", Stderr: "wrong", Status: 7}))
}
