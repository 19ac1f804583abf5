package provisioner

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/container-storage-interface/spec/lib/go/csi"
	. "github.com/onsi/gomega"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"
	"k8s.io/client-go/tools/record"

	"github.com/kubewedge/wedge/internal/guest/remedy"
	"github.com/kubewedge/wedge/internal/testkit/remedytest"
)

type fakeDriver struct{ csi.ControllerClient }

func (fakeDriver) CreateVolume(_ context.Context, r *csi.CreateVolumeRequest, _ ...grpc.CallOption) (*csi.CreateVolumeResponse, error) {
	return &csi.CreateVolumeResponse{Volume: &csi.Volume{VolumeId: "disk", AccessibleTopology: r.GetAccessibilityRequirements().GetPreferred()}}, nil
}

func withClaimOn(node string) (*Provisioner, *fake.Clientset) {
	client := fake.NewSimpleClientset(
		remedytest.Node("a", corev1.ConditionTrue),
		&storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: "a"}, Spec: storagev1.CSINodeSpec{
			Drivers: []storagev1.CSINodeDriver{{Name: "driver", TopologyKeys: []string{corev1.LabelHostname}}},
		}},
		&storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: "class"}, VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer)},
		&corev1.PersistentVolumeClaim{
			ObjectMeta: metav1.ObjectMeta{Name: "data", Namespace: "trial", UID: "1", Annotations: map[string]string{
				annotationBetaProvisioner: "driver", remedy.AnnotationSelectedNode: node,
			}},
			Spec: corev1.PersistentVolumeClaimSpec{StorageClassName: new("class")},
		})
	return &Provisioner{client: client, driver: "driver", csi: fakeDriver{}, events: &record.FakeRecorder{}}, client
}

func TestProvisionsOnceWhereTheSchedulerChose(t *testing.T) {
	g := NewWithT(t)
	p, client := withClaimOn("")
	g.Expect(remedytest.Pass(t, client, p.Creator())).To(BeEmpty())

	p, client = withClaimOn("a")
	g.Expect(remedytest.Pass(t, client, p.Creator())).To(ConsistOf("create persistentvolumes"))
	g.Expect(remedytest.Pass(t, client, p.Creator())).To(BeEmpty())
	volume, err := client.CoreV1().PersistentVolumes().Get(t.Context(), "pvc-1", metav1.GetOptions{})
	g.Expect(volume, err).To(HaveField("Spec.ClaimRef.Name", "data"))
	g.Expect(volume.Spec.NodeAffinity.Required.NodeSelectorTerms[0].MatchExpressions[0].Values).To(ConsistOf("a"))
}

// A lateDriver loses its first reply.
type lateDriver struct {
	fakeDriver
	calls int
}

func (d *lateDriver) CreateVolume(ctx context.Context, r *csi.CreateVolumeRequest, _ ...grpc.CallOption) (*csi.CreateVolumeResponse, error) {
	if d.calls++; d.calls == 1 {
		return nil, status.Error(codes.DeadlineExceeded, "too late")
	}
	return d.fakeDriver.CreateVolume(ctx, r)
}

func TestADiskWhoseReplyIsLostGetsAVolumeThoughItsClaimHasGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		p, client := withClaimOn("a")
		p.csi = &lateDriver{}
		claims := client.CoreV1().PersistentVolumeClaims("trial")
		claim, err := claims.Get(t.Context(), "data", metav1.GetOptions{})
		g.Expect(errors.Join(err, claims.Delete(t.Context(), "data", metav1.DeleteOptions{}))).To(Succeed())
		g.Expect(p.provision(t.Context(), claim)).To(Succeed())
		g.Expect(client.CoreV1().PersistentVolumes().Get(t.Context(), "pvc-1", metav1.GetOptions{})).
			To(HaveField("Spec.CSI.VolumeHandle", "disk"))
	})
}

func TestLeavesAClaimPinnedToAMissingNode(t *testing.T) {
	g := NewWithT(t)
	p, client := withClaimOn("gone")
	g.Expect(remedytest.Pass(t, client, p.Creator())).Error().To(MatchError(ContainSubstring("failed to get target node")))
	g.Expect(client.CoreV1().PersistentVolumeClaims("trial").Get(t.Context(), "data", metav1.GetOptions{})).
		To(HaveField("Annotations", HaveKeyWithValue(remedy.AnnotationSelectedNode, "gone")))
}

func TestExpandMultipliesKeysAndAddsTerms(t *testing.T) {
	zones := corev1.TopologySelectorLabelRequirement{Key: "zone", Values: []string{"a", "b"}}
	racks := corev1.TopologySelectorLabelRequirement{Key: "rack", Values: []string{"1", "2", "3"}}
	NewWithT(t).Expect(expand([]corev1.TopologySelectorTerm{
		{MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{zones, racks}},
		{MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{zones}},
	})).To(And(HaveLen(8), ContainElement(HaveField("Segments", map[string]string{"zone": "b", "rack": "3"}))))
}
