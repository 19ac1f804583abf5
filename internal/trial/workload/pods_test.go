package workload

import (
	"context"
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/kubewedge/wedge/internal/model/history"
)

// hastyRemedy deletes the first pod before it starts, and lets the next become ready.
type hastyRemedy struct {
	fakeObjects
	history *history.Recorder
}

func (h hastyRemedy) Create(ctx context.Context, o *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "wedge", Name: o.GetName()}}
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	h.history.Append(history.Record{Object: &history.Change{Object: pod, Deleted: len(h.fakeObjects) == 0}})
	return h.fakeObjects.Create(ctx, o)
}

func TestAProbeThatIsDeletedIsMadeAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, s := NewWithT(t), newSet(threeNodes{}, nil)
		remedy := hastyRemedy{fakeObjects{}, s.testbed.History}
		s.client, s.testbed.Client = remedy, fake.NewSimpleClientset()
		g.Expect(s.Probe(t.Context(), "one", s.testbed.History.Until)).To(Succeed())
		g.Expect(remedy.fakeObjects).To(HaveLen(2))
	})
}
