package scenarios

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/kube/kinds"
	"github.com/kubewedge/wedge/internal/kube/manifest"
)

// Apply creates objects, and merges them into those that exist. Their pods are part of no workload, and stay on
// the worker nodes. A claim gets no class but the one that it names.
type Apply struct {
	// Manifests is an object, a list of them, or a string of YAML documents.
	Manifests Inline `yaml:"manifests,omitempty"`
	// Files are more manifests, relative to the scenario's file.
	Files []string `yaml:"files,omitempty"`
	// Refusal lets the step land if the API server refuses an object, or only then. The later ones are not sent.
	Refusal Refusal `yaml:"refusal,omitempty"`
}

// objects are as they were written, with their placeholders.
func (a *Apply) objects() ([]*unstructured.Unstructured, error) {
	text := []byte(a.Manifests)
	value, _ := a.Manifests.decode()
	if items, isList := value.([]any); isList {
		text = lo.Must(json.Marshal(map[string]any{"apiVersion": "v1", "kind": "List", "items": items}))
	}
	all, err := manifest.Decode("manifests", text)
	for i := 0; i < len(a.Files) && err == nil; i++ {
		var more []*unstructured.Unstructured
		if text, err = os.ReadFile(a.Files[i]); err == nil {
			more, err = manifest.Decode(a.Files[i], text)
		}
		all = append(all, more...)
	}
	return all, err
}

// readable leaves it to the step itself to report what cannot be read.
func (a *Apply) readable() []*unstructured.Unstructured {
	objects, _ := a.objects()
	return objects
}

// AppliedObjects lists those of the apply steps, as they were written.
func (s *Scenario) AppliedObjects() []*unstructured.Unstructured {
	return lo.FlatMap(actionsOf[*Apply](s), func(a *Apply, _ int) []*unstructured.Unstructured { return a.readable() })
}

func (a *Apply) check(v *validator, at string) {
	unread := len(a.Files) > 0 && (v.dir == "" || !v.locate(at+".files", a.Files))
	objects, err := (&Apply{Manifests: a.Manifests, Files: lo.Ternary(unread, nil, a.Files)}).objects()
	if v.report(at, err); len(objects) == 0 && err == nil && !unread {
		v.fail(at, "give some objects, in manifests or files")
	}
	v.anyClaim = v.anyClaim || unread
	for i, object := range objects {
		v.object(lo.Ternary(len(a.Files) > 0, at, fmt.Sprint(at, ".manifests.", i)), object)
		switch kind := object.GetKind(); {
		case kind == "PersistentVolumeClaim" && !usesPlaceholder(object.GetName()):
			v.claims = append(v.claims, object.GetName())
		case kind == "PersistentVolumeClaim" || hasPods(object) || kinds.Of(object.GroupVersionKind()).Custom():
			v.anyClaim = true
		}
	}
}

func hasPods(object *unstructured.Unstructured) (has bool) {
	_ = manifest.EachPodTemplate(object, func(*corev1.PodTemplateSpec) { has = true })
	return has
}

func (a *Apply) needs(in *Injector) (err error) {
	for _, object := range a.readable() {
		err = cmp.Or(err, in.mayReach(kinds.Of(object.GroupVersionKind()), object.GetNamespace()))
	}
	return err
}

func (a *Apply) configure(spec *infra.Spec) {
	objects := a.readable()
	configureDisksFor(spec, objects)
	configureFor(spec, textOf(objects...))
	expands := func(o *unstructured.Unstructured) bool { return o.Object["allowVolumeExpansion"] == true }
	if spec.Disks != nil && slices.ContainsFunc(objects, expands) {
		spec.Disks.Expand = true
	}
}

func textOf(objects ...*unstructured.Unstructured) string {
	return string(lo.Must(json.Marshal(objects)))
}

func (a *Apply) grow(size *size) {
	for _, object := range a.readable() {
		if hasPods(object) {
			size.pods += podsWantedBy(object)
		} else if object.GetKind() == "PersistentVolumeClaim" {
			size.disks++
		}
	}
}

func (*Apply) undoable() {}

func (a *Apply) inject(ctx context.Context, in *Injector) (confirm, error) {
	objects, err := a.objects()
	if err != nil {
		return nil, err
	}
	if err := in.Fill(ctx, objects); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(objects, func(o *unstructured.Unstructured) bool { return setsStatus(o.Object) }) {
		return nil, errStatus
	}
	var done []confirm
	var undos []undo
	for _, object := range manifest.Sorted(objects) {
		confirm, undo, failure := in.apply(ctx, object)
		if err = failure; err != nil {
			break
		}
		if done = append(done, confirm); undo != nil {
			undos = append(undos, undo)
		}
	}
	in.onUndo(undoAll(undos))
	return a.Refusal.landing(done, err)
}
