package history

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubewedge/wedge/internal/model/state"
)

func TestAClusterSettlesOnceAllThatWasDeletedHasGone(t *testing.T) {
	g, v := NewWithT(t), NewView()
	put := func(o state.Object) { v.Apply(Record{Object: &Change{Object: o}}) }
	remove := func(o state.Object) { v.Apply(Record{Object: &Change{Object: o, Deleted: true}}) }
	left := func() string {
		kind, _ := v.Unsettled()
		return kind
	}
	meta := metav1.ObjectMeta{Name: "data", Namespace: "trial", UID: "1",
		Labels: map[string]string{LabelWorkload: "db"}}
	pod, claim := &corev1.Pod{ObjectMeta: meta}, &corev1.PersistentVolumeClaim{ObjectMeta: meta}
	pod.Spec.NodeName, pod.Spec.Volumes = "one", make([]corev1.Volume, 1)
	pod.Spec.Volumes[0].PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	use := func(name, namespace string) (*corev1.PersistentVolume, *storagev1.VolumeAttachment) {
		volume, a := &corev1.PersistentVolume{}, &storagev1.VolumeAttachment{}
		volume.Name, volume.Spec.ClaimRef = name, &corev1.ObjectReference{Namespace: namespace, Name: "data", UID: "1"}
		volume.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimDelete
		a.Name, a.Spec.NodeName, a.Spec.Source.PersistentVolumeName = name, "one", &name
		put(volume)
		put(a)
		return volume, a
	}

	v.Apply(Record{Workload: &Workload{Name: "db", Replicas: 1}})
	g.Expect(left()).To(Equal("workload"))
	put(pod)
	put(claim)
	volume, attachment := use("ours", "trial")
	use("a-components", "elsewhere")
	g.Expect(left()).To(BeEmpty())

	v.Apply(Record{Workload: &Workload{Name: "db"}})
	g.Expect(left()).To(Equal("pod"), "it is no longer wanted, though nothing has deleted it yet")
	remove(pod)
	g.Expect(left()).To(Equal("attachment"))
	remove(attachment)
	g.Expect(left()).To(BeEmpty())
	claim.DeletionTimestamp = new(metav1.Now())
	g.Expect(left()).To(Equal("claim"))
	remove(claim)
	g.Expect(left()).To(Equal("volume"))
	volume.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimRetain
	g.Expect(left()).To(BeEmpty())

	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "one", DeletionTimestamp: new(metav1.Now())}}
	put(node)
	g.Expect(left()).To(Equal("node"))
	remove(node)
	g.Expect(left()).To(BeEmpty())
}
