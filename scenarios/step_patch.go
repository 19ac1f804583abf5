package scenarios

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/kube/kinds"
)

// Patch changes a part of an object, as `kubectl patch` does. It lands only if it changes something.
type Patch struct {
	// Kind is any name that kubectl takes, such as pv or widgets.example.com.
	Kind   string `yaml:"kind"`
	Choice `yaml:",inline"`
	Target `yaml:",inline"`
	// All patches every object that matches, and not one of them.
	All bool `yaml:"all,omitempty"`
	// Merge is a JSON merge patch: null removes a field, and a list is replaced.
	Merge Inline `yaml:"merge,omitempty"`
	// Strategic is a merge patch that merges lists, such as a pod's containers, by their keys.
	Strategic Inline `yaml:"strategic,omitempty"`
	// JSON is a list of operations, each with op, path and value.
	JSON Inline `yaml:"json,omitempty"`
	// Refusal lets the step land if the API server refuses it, or only then.
	Refusal Refusal `yaml:"refusal,omitempty"`
}

func (p *Patch) pick() pick { return pick{p.Kind, p.Choice, p.Target, p.All} }

func (p *Patch) text() string { return string(p.Merge + p.Strategic + p.JSON) }

var replicasOnly = regexp.MustCompile(`^\W*spec\W+replicas\W+\d+\W*$`)

func (p *Patch) onlyScales() bool { return replicasOnly.MatchString(p.text()) }

func (p *Patch) edit() (field string, e edit, err error) {
	switch {
	case lo.Count([]Inline{p.Merge, p.Strategic, p.JSON}, "") != 2:
		return "", e, errors.New("give one of merge, strategic and json")
	case p.Merge != "":
		field, e.format = ".merge", types.MergePatchType
	case p.Strategic != "":
		field, e.format = ".strategic", types.StrategicMergePatchType
	default:
		field, e.format = ".json", types.JSONPatchType
	}
	e.body, err = Inline(p.text()).decode()
	return field, e, err
}

func (p *Patch) check(v *validator, at string) {
	kind := kinds.Find(p.Kind)
	p.pick().check(v, at)
	v.writable(at+".kind", kind)
	field, e, err := p.edit()
	at += field
	switch fields, isMap := e.body.(map[string]any); {
	case err != nil:
		v.report(at, err)
	case p.JSON != "":
		v.operations(at, e.body)
	case !isMap || len(fields) == 0:
		v.fail(at, "want the fields to change, such as {spec: {replicas: 2}}")
	case p.Strategic != "" && (kind.Custom() || kind.Resource.Group == kinds.SnapshotGroup):
		v.fail(at, "only Kubernetes' own kinds take a strategic patch; use merge or json")
	default:
		v.fields(at, fields, kind.Type)
	}
}

func (v *validator) operations(at string, body any) {
	operations, _ := body.([]any)
	if len(operations) == 0 {
		v.fail(at, "want a list of operations, such as [{op: remove, path: /spec/claimRef}]")
	}
	for i, operation := range operations {
		at := fmt.Sprint(at, ".", i)
		fields, _ := operation.(map[string]any)
		op, _ := fields["op"].(string)
		v.known(at, "op", op, []string{"add", "remove", "replace", "move", "copy", "test"})
		if path, _ := fields["path"].(string); !strings.HasPrefix(path, "/") {
			v.fail(at, "want a path that starts with a slash, found %q", path)
		}
		if needed := lo.Ternary(op == "move" || op == "copy", "from", "value"); op != "remove" && !lo.HasKey(fields, needed) {
			v.fail(at, "%s is required", needed)
		}
	}
	v.placeholders(at, body)
	if setsStatus(body) {
		v.report(at, errStatus)
	}
}

func (p *Patch) needs(in *Injector) error {
	if err := in.canSee(p.Where); err != nil || kinds.Find(p.Kind).Name == "Node" {
		return err
	}
	return p.pick().needs(in)
}

func (p *Patch) growsClaim() bool {
	return kinds.Find(p.Kind).Name == "PersistentVolumeClaim" && strings.Contains(p.text(), "resources")
}

func (p *Patch) configure(spec *infra.Spec) {
	configureFor(spec, p.text()+p.Name)
	// A claim that is none of the disk service's needs no resizer.
	if p.growsClaim() && spec.Disks != nil {
		spec.Disks.Expand = true
	}
}

func (p *Patch) conditions() []Condition { return []Condition{p.Where} }

func (*Patch) undoable() {}

func (p *Patch) inject(ctx context.Context, in *Injector) (confirm, error) {
	_, e, err := p.edit()
	if err != nil {
		return nil, err
	}
	if e.body, err = in.expandAll(ctx, e.body); err != nil || setsStatus(e.body) {
		return nil, cmp.Or(err, errStatus)
	}
	resource, objects, err := in.choose(ctx, p.pick())
	if err != nil {
		return nil, err
	}
	var done []confirm
	var undos []undo
	for _, object := range objects {
		confirm, undo, failure := in.change(ctx, resource, object.GetName(), e)
		if err = failure; err != nil {
			break
		}
		if done = append(done, confirm); undo != nil {
			undos = append(undos, undo)
		}
	}
	if err == nil && len(undos) == 0 && p.Refusal != Expected {
		return nil, fmt.Errorf("the patch changes nothing in %s %s", resource.Kind, objects[0].GetName())
	}
	in.onUndo(undoAll(undos))
	return p.Refusal.landing(done, err)
}
