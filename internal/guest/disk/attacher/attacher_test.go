package attacher

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	"k8s.io/client-go/tools/cache"

	"github.com/kubewedge/wedge/internal/guest/api"
)

type fakeDisks struct {
	calls []string
	err   error
}

func (d *fakeDisks) Attach(disk, node string) error { return d.record("attach " + disk + " " + node) }
func (d *fakeDisks) Detach(disk, node string) error { return d.record("detach " + disk + " " + node) }
func (d *fakeDisks) record(call string) error {
	d.calls = append(d.calls, call)
	return d.err
}

func objects() (*storagev1.VolumeAttachment, *corev1.PersistentVolume, *storagev1.CSINode) {
	volume := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "pv"}}
	volume.Spec.CSI = &corev1.CSIPersistentVolumeSource{VolumeHandle: "disk"}
	attachment := &storagev1.VolumeAttachment{ObjectMeta: metav1.ObjectMeta{Name: "va"}}
	attachment.Spec = storagev1.VolumeAttachmentSpec{Attacher: api.DiskDriverName, NodeName: "node"}
	attachment.Spec.Source.PersistentVolumeName = &volume.Name
	csiNode := &storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: "node"}}
	csiNode.Spec.Drivers = []storagev1.CSINodeDriver{{Name: api.DiskDriverName}}
	return attachment, volume, csiNode
}

func newAttacher(objects ...runtime.Object) (*attacher, *fakeDisks) {
	disks := &fakeDisks{}
	return &attacher{client: fake.NewSimpleClientset(objects...), disks: disks}, disks
}

func (a *attacher) get(t *testing.T) (*storagev1.VolumeAttachment, error) {
	return a.client.StorageV1().VolumeAttachments().Get(t.Context(), "va", metav1.GetOptions{})
}

func TestAttachReportsAnErrorAndThenClearsIt(t *testing.T) {
	g := NewWithT(t)
	a, disks := newAttacher(objects())
	disks.err = errors.New("no capacity")
	g.Expect(a.syncAttachment(t.Context(), "va")).NotTo(Succeed())
	g.Expect(a.get(t)).To(And(HaveField("Status.Attached", false), HaveField("Status.AttachError.Message", "no capacity"), HaveField("Finalizers", ConsistOf(finalizer))))

	disks.err = nil
	g.Expect(a.syncAttachment(t.Context(), "va")).To(Succeed())
	g.Expect(a.syncAttachment(t.Context(), "va")).To(Succeed())
	g.Expect(a.get(t)).To(HaveField("Status", storagev1.VolumeAttachmentStatus{Attached: true}))
	g.Expect(a.client.CoreV1().PersistentVolumes().Get(t.Context(), "pv", metav1.GetOptions{})).To(HaveField("Finalizers", ConsistOf(finalizer)))
	g.Expect(disks.calls).To(Equal([]string{"attach disk node", "attach disk node"}))
}

func TestAttachNeedsTheDriverOnTheNode(t *testing.T) {
	g := NewWithT(t)
	attachment, volume, csiNode := objects()
	csiNode.Spec.Drivers = nil
	a, disks := newAttacher(attachment, volume, csiNode)
	g.Expect(a.syncAttachment(t.Context(), "va")).To(MatchError(ContainSubstring("does not contain driver")))
	g.Expect(disks.calls).To(BeEmpty())
}

func TestDetachNeedsNeitherNodeNorVolumeButMustSucceed(t *testing.T) {
	g := NewWithT(t)
	attachment, _, _ := objects()
	attachment.DeletionTimestamp, attachment.Finalizers = new(metav1.Now()), []string{finalizer}
	attachment.Annotations, attachment.Status.Attached = map[string]string{annotationDisk: "disk"}, true
	a, disks := newAttacher(attachment)

	disks.err = errors.New("instance not found")
	g.Expect(a.syncAttachment(t.Context(), "va")).NotTo(Succeed())
	g.Expect(a.get(t)).To(And(HaveField("Status.Attached", true), HaveField("Status.DetachError.Message", "instance not found"), HaveField("Finalizers", HaveLen(1))))
	disks.err = nil
	g.Expect(a.syncAttachment(t.Context(), "va")).To(Succeed())
	g.Expect(a.get(t)).To(HaveField("Finalizers", BeEmpty()))
	g.Expect(disks.calls).To(HaveEach("detach disk node"))
}

func TestVolumeIsHeldUntilItsAttachmentsGo(t *testing.T) {
	g := NewWithT(t)
	attachment, volume, _ := objects()
	volume.DeletionTimestamp, volume.Finalizers = new(metav1.Now()), []string{"other", finalizer}
	a, _ := newAttacher(volume)
	a.attachments, a.volumes = cache.NewSharedInformer(nil, attachment, 0), cache.NewSharedInformer(nil, volume, 0)
	g.Expect(errors.Join(a.attachments.GetStore().Add(attachment), a.volumes.GetStore().Add(volume))).To(Succeed())
	volumes := a.client.CoreV1().PersistentVolumes()

	g.Expect(a.releaseVolume(t.Context(), "pv")).To(Succeed())
	g.Expect(volumes.Get(t.Context(), "pv", metav1.GetOptions{})).To(HaveField("Finalizers", HaveLen(2)))
	g.Expect(a.attachments.GetStore().Delete(attachment)).To(Succeed())
	g.Expect(a.releaseVolume(t.Context(), "pv")).To(Succeed())
	g.Expect(volumes.Get(t.Context(), "pv", metav1.GetOptions{})).To(HaveField("Finalizers", ConsistOf("other")))
}

func TestOwnErrorsDoNotCutTheBackoffShort(t *testing.T) {
	before, _, _ := objects()
	failed, deleted := before.DeepCopy(), before.DeepCopy()
	failed.Status.AttachError = volumeError(errors.New("x"))
	deleted.DeletionTimestamp = new(metav1.Now())
	NewWithT(t).Expect([]bool{changesTheWork(before, failed), changesTheWork(before, deleted)}).To(Equal([]bool{false, true}))
}
