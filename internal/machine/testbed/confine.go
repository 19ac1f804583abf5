package testbed

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubewedge/wedge/infra"
)

// workerTerms go by label, which covers nodes yet to come, unless the nodes are not wedge's to label.
func (s *Testbed) workerTerms(group string) []corev1.NodeSelectorTerm {
	unlabelled := func(worker infra.Node) bool {
		node := s.NodeObject(worker.Name)
		return node == nil || node.Labels[infra.LabelRole] != infra.RoleWorker
	}
	if s.Cloud() != nil || !slices.ContainsFunc(s.Workers(""), unlabelled) {
		term := corev1.NodeSelectorTerm{MatchExpressions: Equals(infra.LabelRole, infra.RoleWorker)}
		if group != "" {
			term.MatchExpressions = append(term.MatchExpressions, Equals(infra.LabelGroup, group)...)
		}
		return []corev1.NodeSelectorTerm{term}
	}
	var terms []corev1.NodeSelectorTerm
	for _, worker := range s.Workers(group) {
		terms = append(terms, corev1.NodeSelectorTerm{MatchFields: Equals(metav1.ObjectNameField, worker.Name)})
	}
	return terms
}

// Confine keeps a pod to the workers of one group, or of all if it is empty, as well as to what it requires already.
// component-helpers matches nodes against terms, and cannot combine them.
func (s *Testbed) Confine(pod *corev1.PodSpec, group string) {
	terms := s.workerTerms(group)
	pod.Affinity = cmp.Or(pod.Affinity, &corev1.Affinity{})
	pod.Affinity.NodeAffinity = cmp.Or(pod.Affinity.NodeAffinity, &corev1.NodeAffinity{})
	own := []corev1.NodeSelectorTerm{{}}
	if required := pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		own = required.NodeSelectorTerms
	}
	both := &corev1.NodeSelector{}
	for _, a := range own {
		for _, b := range terms {
			both.NodeSelectorTerms = append(both.NodeSelectorTerms, corev1.NodeSelectorTerm{
				MatchExpressions: slices.Concat(a.MatchExpressions, b.MatchExpressions),
				MatchFields:      slices.Concat(a.MatchFields, b.MatchFields),
			})
		}
	}
	pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = both
}
