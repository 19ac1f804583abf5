package scenarios

import (
	"slices"
	"strings"

	"github.com/samber/lo"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/kube/kinds"
	"github.com/kubewedge/wedge/internal/kube/manifest"
)

// A size counts each group's nodes, and the pods and disks.
type size struct {
	groups      map[string]int
	pods, disks int
}

// Size is the most that the scenario has at one time. It takes no account of what the steps remove.
func (s *Scenario) Size() (nodes, pods, disks int) {
	most := size{groups: map[string]int{}}
	for _, group := range s.Nodes {
		most.groups[group.Group] = group.Count
	}
	for _, a := range append(actionsOf[grower](s), &s.Workload) {
		a.grow(&most)
	}
	return lo.Sum(lo.Values(most.groups)), most.pods, most.disks
}

// Configure adds to a cluster's spec what the scenario needs from the start.
func (s *Scenario) Configure(spec *infra.Spec) {
	for _, group := range s.Nodes {
		spec.Groups = append(spec.Groups, group.spec())
	}
	s.configureDisks(spec)
	for _, a := range actionsOf[configurer](s) {
		a.configure(spec)
	}
	for w := range s.Workloads() {
		objects, _ := manifest.Workload(w.Manifests, w.Files)
		configureFor(spec, textOf(objects...))
	}
	if spec.Disks != nil && s.reappliesClaim() {
		spec.Disks.Expand = true
	}
	reads := s.Reads()
	if reads.Disks {
		disksOf(spec)
	}
	if slices.ContainsFunc(reads.Kinds, func(kind string) bool { return strings.HasSuffix(kind, kinds.SnapshotGroup) }) {
		disksOf(spec).Snapshots = true
	}
}

// OnlyLedger reports whether the scenario brings no pod, object or command of its own, and reads none but the usual.
func (s *Scenario) OnlyLedger() bool {
	for w := range s.Workloads() {
		if w.Ledger == "" && !w.Absent() {
			return false
		}
	}
	for step := range s.AllSteps() {
		deletesRole := step.Delete != nil && kinds.Find(step.Delete.Kind).Resource.Group == rbacv1.GroupName
		if step.Apply != nil || step.Exec != nil || step.Patch != nil && !step.Patch.onlyScales() || deletesRole {
			return false
		}
	}
	return len(s.Reads().Kinds) == 0
}

// reappliesClaim reports whether a step applies a claim that may exist already, and so may grow it.
func (s *Scenario) reappliesClaim() bool {
	var earlier []string
	for _, step := range flatten(slices.Concat(s.Setup, []Step{{Deploy: &s.Workload}}, s.Steps)) {
		w := lo.FromPtr(step.Deploy)
		objects, _ := manifest.Workload(w.Manifests, w.Files)
		for _, claim := range w.Claims {
			earlier = append(earlier, claim.Name)
		}
		if step.Apply != nil {
			objects = step.Apply.readable()
		}
		for _, object := range objects {
			name := object.GetName()
			if object.GetKind() != "PersistentVolumeClaim" {
				continue
			}
			// A StatefulSet's claims have a suffix.
			same := func(other string) bool { return strings.HasPrefix(name+"-", other+"-") }
			if step.Apply != nil && slices.ContainsFunc(earlier, same) {
				return true
			}
			earlier = append(earlier, name)
		}
	}
	return false
}

func (w *Workload) grow(size *size) {
	size.pods += max(1, w.Replicas)
	size.disks += max(1, w.Replicas) * len(w.Claims)
}
