//go:build cluster && linux

package local

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubewedge/wedge/infra"
	guest "github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/machine/programlog"
	"github.com/kubewedge/wedge/internal/protocol"
)

func TestAllThatASpecCanAskFor(t *testing.T) {
	spec := testSpec(1)
	spec.Groups[0].HostnameSuffix, spec.Groups[0].Labels = "-other", map[string]string{"tier": "gold"}
	spec.Disks, spec.Clock = &infra.Disks{}, 20
	spec.Settings = infra.Settings{
		Flags:   map[string][]string{protocol.APIServer: {"--default-unreachable-toleration-seconds=77"}},
		Kubelet: []string{`{"maxPods": 9}`, `{"maxPods": 7}`},
	}
	f := create(t, spec)
	worker := func() (*corev1.Node, error) {
		return f.Client.CoreV1().Nodes().Get(t.Context(), "a-1", metav1.GetOptions{})
	}

	t.Run("labels and settings take effect", func(t *testing.T) {
		f := f.in(t)
		f.Expect(worker()).To(HaveField("Labels", And(
			HaveKeyWithValue("tier", "gold"), HaveKeyWithValue(corev1.LabelHostname, "a-1-other"),
			HaveKeyWithValue(infra.LabelZone, "a"), HaveKeyWithValue(infra.LabelRole, infra.RoleWorker),
		)))
		f.Expect(worker()).To(HaveField("Status.Capacity", WithTransform(func(c corev1.ResourceList) int64 { return c.Pods().Value() }, BeEquivalentTo(7))))
		f.loadProbe()
		f.startPod("tolerant", "system")
		f.Expect(f.runningPod("tolerant").Spec.Tolerations).To(ContainElement(HaveField("TolerationSeconds", HaveValue(BeEquivalentTo(77)))))
	})
	t.Run("a node's services come back with its power", func(t *testing.T) {
		f := f.in(t)
		f.Expect(f.PowerOff(t.Context(), "a-1")).To(Succeed())
		f.Expect(f.PowerOn(t.Context(), "a-1")).To(Succeed())
		f.Expect(guest.Call(t.Context(), f, "a-1", protocol.DescribeService, protocol.Named{Name: protocol.DiskDriver})).To(HaveField("PID", Not(BeZero())))
	})
	t.Run("a terminated node's logs are saved", func(t *testing.T) {
		f, dir := f.in(t), t.TempDir()
		f.Expect(f.Terminate(t.Context(), "a-1")).To(Succeed())
		f.Expect(f.SaveLogs(t.Context(), dir)).To(Succeed())
		f.Expect(os.ReadFile(filepath.Join(dir, "a-1", "kubelet.log"))).To(ContainSubstring("a-1"))
		f.Expect(filepath.Join(dir, f.ControlPlane(), "provisioner.log")).To(BeARegularFile())
	})
}

func TestABadFlagIsQuotedAndLeavesOnlyLogs(t *testing.T) {
	g, spec := patient(t), testSpec(0)
	spec.Settings.Flags = map[string][]string{protocol.APIServer: {"--no-such-flag=1"}}
	_, err := New().Create(t.Context(), spec)
	g.Expect(err).To(MatchError(And(ContainSubstring("kube-apiserver on control-plane keeps crashing"), ContainSubstring("--no-such-flag"))))
	var failure *programlog.StartError
	g.Expect(errors.As(err, &failure)).To(BeTrue())
	g.Expect(failure.Logs).To(And(HaveKey("system/containerd"), HaveKeyWithValue("control-plane/kube-apiserver", ContainSubstring("--no-such-flag"))))
	g.Expect(listing(g, spec.Name)).To(BeNil())
}
