package attacher

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	jsonpatch "github.com/evanphx/json-patch/v5"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"

	"github.com/kubewedge/wedge/internal/protocol"
)

const finalizer = "external-attacher/disk-wedge-dev"

// A world is one attachment with its volume and CSINode, and a driver, on a simulated clock.
type world struct {
	*WithT
	t       *testing.T
	client  *fake.Clientset
	driver  *fakeDriver
	options Options
	// A test edits these before it calls start. One that it sets to nil does not exist.
	attachment *storagev1.VolumeAttachment
	volume     *corev1.PersistentVolume
	csiNode    *storagev1.CSINode
}

func simulate(t *testing.T, test func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{WithT: NewWithT(t), t: t, driver: &fakeDriver{began: time.Now()}}
		w.options = Defaults(protocol.DiskDriverName)
		w.volume = &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "pv"}}
		w.volume.Spec.CSI = &corev1.CSIPersistentVolumeSource{VolumeHandle: "disk"}
		w.attachment = &storagev1.VolumeAttachment{ObjectMeta: metav1.ObjectMeta{Name: "va"}}
		w.attachment.Spec = storagev1.VolumeAttachmentSpec{Attacher: protocol.DiskDriverName, NodeName: "node"}
		w.attachment.Spec.Source.PersistentVolumeName = new("pv")
		w.csiNode = &storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: "node"}}
		w.csiNode.Spec.Drivers = []storagev1.CSINodeDriver{{Name: protocol.DiskDriverName, NodeID: "id"}}
		test(w)
	})
}

// detaching makes the attachment one that was attached and has been deleted.
func (w *world) detaching() {
	w.attachment.DeletionTimestamp, w.attachment.Finalizers = new(metav1.Now()), []string{finalizer}
	w.attachment.Annotations, w.attachment.Status.Attached = map[string]string{annotationNodeID: "noted-id"}, true
}

func (w *world) start(objects ...runtime.Object) {
	objects = append(objects, w.attachment)
	if w.volume != nil {
		objects = append(objects, w.volume)
	}
	if w.csiNode != nil {
		objects = append(objects, w.csiNode)
	}
	w.client = fake.NewSimpleClientset(objects...)
	version := 0
	w.client.PrependReactor("update", "*", func(action clienttesting.Action) (bool, runtime.Object, error) {
		version++
		action.(clienttesting.UpdateAction).GetObject().(metav1.Object).SetResourceVersion(strconv.Itoa(version))
		return false, nil, nil
	})
	w.client.PrependReactor("patch", "*", func(action clienttesting.Action) (bool, runtime.Object, error) {
		version++
		patch := action.(clienttesting.PatchActionImpl)
		patch.Patch = lo.Must(jsonpatch.MergeMergePatches(patch.Patch, fmt.Appendf(nil, `{"metadata":{"resourceVersion":"%d"}}`, version)))
		return clienttesting.ObjectReaction(w.client.Tracker())(patch)
	})
	go func() { w.Expect(w.options.Run(w.t.Context(), w.client, w.driver)).To(Succeed()) }()
	w.pass(100 * time.Millisecond)
}

func (w *world) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (w *world) storedAttachment() (*storagev1.VolumeAttachment, error) {
	return w.client.StorageV1().VolumeAttachments().Get(w.t.Context(), "va", metav1.GetOptions{})
}

func (w *world) storedVolume() (*corev1.PersistentVolume, error) {
	return w.client.CoreV1().PersistentVolumes().Get(w.t.Context(), "pv", metav1.GetOptions{})
}

type fakeDriver struct {
	csi.ControllerClient
	began time.Time
	hangs bool
	// publishContext is what it answers an attach with, and published is the last such request.
	publishContext map[string]string
	published      atomic.Pointer[csi.ControllerPublishVolumeRequest]

	mu      sync.Mutex
	err     error
	calls   []string
	seconds []int
}

func (d *fakeDriver) ControllerPublishVolume(ctx context.Context, r *csi.ControllerPublishVolumeRequest, _ ...grpc.CallOption) (*csi.ControllerPublishVolumeResponse, error) {
	d.published.Store(r)
	return &csi.ControllerPublishVolumeResponse{PublishContext: d.publishContext}, d.answer(ctx, "attach "+r.GetVolumeId()+" "+r.GetNodeId())
}

func (d *fakeDriver) ControllerUnpublishVolume(ctx context.Context, r *csi.ControllerUnpublishVolumeRequest, _ ...grpc.CallOption) (*csi.ControllerUnpublishVolumeResponse, error) {
	return &csi.ControllerUnpublishVolumeResponse{}, d.answer(ctx, "detach "+r.GetVolumeId()+" "+r.GetNodeId())
}

func (d *fakeDriver) answer(ctx context.Context, call string) error {
	d.mu.Lock()
	d.calls, d.seconds = append(d.calls, call), append(d.seconds, int(time.Since(d.began).Seconds()))
	err := d.err
	d.mu.Unlock()
	if d.hangs {
		<-ctx.Done()
		return status.FromContextError(ctx.Err()).Err()
	}
	return err
}

func (d *fakeDriver) fail(err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.err = err
}

func (d *fakeDriver) called() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.calls)
}

// calledAt gives the second of each call.
func (d *fakeDriver) calledAt() []int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.seconds)
}
