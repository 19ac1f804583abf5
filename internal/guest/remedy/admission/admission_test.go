package admission

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes/fake"
)

func claim(name string, mode corev1.PersistentVolumeAccessMode) *corev1.PersistentVolumeClaim {
	c := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: "trial"}}
	c.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{mode}
	return c
}

func deployment(claim string, replicas int32, strategy appsv1.DeploymentStrategy) *appsv1.Deployment {
	d := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "web", Namespace: "trial"}}
	d.Spec.Replicas, d.Spec.Strategy = &replicas, strategy
	d.Spec.Template.Spec.Volumes = []corev1.Volume{{Name: "data"}}
	d.Spec.Template.Spec.Volumes[0].PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}
	return d
}

func TestGuardRWO(t *testing.T) {
	var rolling appsv1.DeploymentStrategy
	recreate := appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
	noSurge := appsv1.DeploymentStrategy{RollingUpdate: &appsv1.RollingUpdateDeployment{MaxSurge: new(intstr.FromString("0%"))}}
	scale := func(replicas int32) autoscalingv1.Scale {
		return autoscalingv1.Scale{Spec: autoscalingv1.ScaleSpec{Replicas: replicas}}
	}
	shared := appsv1.StatefulSet{Spec: appsv1.StatefulSetSpec{Replicas: new(int32(3)), Template: deployment("once", 3, rolling).Spec.Template}}
	perReplica := shared
	perReplica.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{*claim("data", corev1.ReadWriteOnce)}
	owned := deployment("once", 3, rolling)
	owned.OwnerReferences = []metav1.OwnerReference{{Kind: "Deployment", Controller: new(true)}}

	admitted, refused := BeZero(), HaveField("Refusal", ContainSubstring(`share the claim "once"`))
	recreated := HaveField("Changes", Equal(set("/spec/strategy", recreate)))
	guard := GuardRWO(fake.NewSimpleClientset(claim("once", corev1.ReadWriteOnce), claim("many", corev1.ReadWriteMany), deployment("once", 3, rolling)))
	for name, test := range map[string]struct {
		resource      string
		before, after any
		want          OmegaMatcher
	}{
		"one replica":           {"deployments", nil, deployment("once", 1, recreate), admitted},
		"five replicas":         {"deployments", nil, deployment("once", 5, recreate), refused},
		"a claim for many":      {"deployments", nil, deployment("many", 5, rolling), admitted},
		"no such claim":         {"deployments", nil, deployment("missing", 5, rolling), admitted},
		"rolling":               {"deployments", nil, deployment("once", 1, rolling), recreated},
		"rolling without surge": {"deployments", nil, deployment("once", 1, noSurge), admitted},
		"edited up":             {"deployments", deployment("once", 1, recreate), deployment("once", 2, recreate), refused},
		"edited down":           {"deployments", deployment("once", 5, recreate), deployment("once", 4, recreate), admitted},
		"claim swapped":         {"deployments", deployment("many", 5, recreate), deployment("once", 5, recreate), refused},
		"scaled up":             {"deployments/scale", nil, scale(4), refused},
		"scaled down":           {"deployments/scale", nil, scale(2), admitted},
		"a Deployment's set":    {"replicasets", nil, owned, admitted},
		"a shared claim":        {"statefulsets", nil, shared, refused},
		"a claim per replica":   {"statefulsets", nil, perReplica, admitted},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			request := &admissionv1.AdmissionRequest{Namespace: "trial", Name: "web"}
			request.Resource.Resource, request.SubResource, _ = strings.Cut(test.resource, "/")
			encode := func(object any) []byte {
				text, err := json.Marshal(object)
				g.Expect(err).NotTo(HaveOccurred())
				return text
			}
			request.Object.Raw, request.OldObject.Raw = encode(test.after), encode(test.before)
			g.Expect(guard(t.Context(), request)).To(test.want)
		})
	}
}

func TestLateBindingOverHTTP(t *testing.T) {
	g := NewWithT(t)
	post := func(body string) *httptest.ResponseRecorder {
		reply := httptest.NewRecorder()
		Policy(LateBinding).ServeHTTP(reply, httptest.NewRequest(http.MethodPost, "/review", strings.NewReader(body)))
		return reply
	}
	review := func(mode string) *admissionv1.AdmissionResponse {
		var answer admissionv1.AdmissionReview
		g.Expect(json.NewDecoder(post(`{"request": {"uid": "7", "object": {"volumeBindingMode": "` + mode + `"}}}`).Body).Decode(&answer)).To(Succeed())
		g.Expect(answer.Response).To(And(HaveField("Allowed", true), HaveField("UID", BeEquivalentTo("7"))))
		return answer.Response
	}
	g.Expect(review("Immediate").Patch).To(MatchJSON(`[{"op": "add", "path": "/volumeBindingMode", "value": "WaitForFirstConsumer"}]`))
	g.Expect(review("WaitForFirstConsumer").Patch).To(BeEmpty())
	g.Expect(post(`{}`)).To(HaveHTTPStatus(http.StatusBadRequest))
	g.Expect(post(`not JSON`)).To(HaveHTTPStatus(http.StatusBadRequest))
}
