package scenarios

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubewedge/wedge/internal/kube/kubeversion"
)

// maxNodes keeps a slip of the finger from starting a thousand kubelets.
const maxNodes = 50

// A validator finds the mistakes that the shape of a file does not show.
type validator struct {
	// scenario is the one being followed, or its control.
	scenario *Scenario
	// place gives an error its file and line.
	place func(path string, err error) error
	// dir is where the files that a scenario names are found. If empty, none is opened.
	dir      string
	problems []error

	// What the steps so far have brought into being, and later ones may name.
	// Groups have the most nodes that each can have made.
	groups                            map[string]int
	zones, workloads, claims, volumes []string
	outputs, remembered               []string
	// anyClaim is set once the user's own manifests may have made claims.
	anyClaim bool
	// faults are those that an undo step can name.
	faults faults
}

func (v *validator) report(path string, err error) {
	if err == nil {
		return
	}
	err = v.place(path, err)
	// The set-up is checked for both the scenario and its control.
	if !slices.ContainsFunc(v.problems, func(other error) bool { return other.Error() == err.Error() }) {
		v.problems = append(v.problems, err)
	}
}

func (v *validator) fail(path, format string, args ...any) {
	v.report(path, fmt.Errorf(format, args...))
}

func (v *validator) check(s *Scenario) error {
	family, name, _ := strings.Cut(s.Name, "/")
	if len(validation.IsDNS1123Label(family))+len(validation.IsDNS1123Label(name)) > 0 {
		v.fail("name", "want FAMILY/NAME in lower-case letters, digits and dashes, found %q", s.Name)
	}
	v.required("summary", s.Summary)
	v.required("symptom", string(s.Symptom))
	v.versions("requires.kubernetes", s.Requires.Kubernetes)
	v.notNegative("grace", s.Grace)
	v.notNegative("settle", s.Settle)
	if s.Deadline <= 0 {
		v.fail("deadline", "is required: take the longest timer that could end the symptom")
	}
	if len(s.Steps) == 0 {
		v.fail("steps", "at least one step is required")
	}
	for i, e := range s.Expect {
		v.expectation(fmt.Sprint("expect.", i), e)
	}

	v.trial(s, "nodes", "workload", "steps")
	v.judged("precondition", s.Precondition)
	v.judged("symptom", s.Symptom)
	v.judged("health", s.Health)
	nodes, workload := "nodes", "workload"
	if s.Control.Nodes != nil {
		nodes = "control.nodes"
	}
	if s.Control.Workload != nil {
		workload = "control.workload"
	}
	v.trial(s.WithoutFault(), nodes, workload, "control.steps")
	return errors.Join(v.problems...)
}

// trial follows the scenario in order, so that nothing is named before it exists.
func (v *validator) trial(s *Scenario, nodes, workload, steps string) {
	v.groups, v.zones, v.workloads, v.claims, v.volumes, v.anyClaim = map[string]int{}, nil, nil, nil, nil, false
	v.scenario = s
	v.faults, v.outputs, v.remembered = faults{}, nil, nil
	total := 0
	for i, group := range s.Nodes {
		v.group(fmt.Sprint(nodes, ".", i), group)
		total += group.Count
	}
	// A component may bring the first node.
	if total < 1 && len(s.Requires.With) == 0 || total > maxNodes {
		v.fail(nodes, "want from 1 to %d nodes, found %d", maxNodes, total)
	}
	v.steps("setup", s.Setup)
	if none := (Workload{Name: defaultWorkload}); !reflect.DeepEqual(s.Workload, none) {
		s.Workload.check(v, workload)
	} else if s.Health == defaultHealth && len(actionsOf[*Workload](s)) == 0 {
		v.fail(workload, "give a workload, or else a health condition to say when all is well")
	}
	v.steps(steps, s.Steps)
}

func (v *validator) steps(path string, steps []Step) {
	for i, step := range steps {
		switch at, name, actions := fmt.Sprint(path, ".", i), step.Name(), step.actions(); len(actions) {
		case 0:
			v.fail(at, "the step is empty; indent its fields under its name")
		case 1:
			leave := v.faults.begin(name, actions[name])
			actions[name].check(v, at+"."+name)
			leave(func(context.Context) (confirm, error) { return nil, nil })
		default:
			v.fail(at, "a step does one thing, and this has %d: %s", len(actions), strings.ReplaceAll(name, "+", ", "))
		}
	}
}

func (v *validator) group(path string, g NodeGroup) {
	v.name(path+".zone", g.Zone)
	v.name(path+".group", g.Group)
	if _, taken := v.groups[g.Group]; taken {
		v.fail(path, "two groups are named %q; give one a group name", g.Group)
	}
	if g.Count < 0 || g.AttachLimit < 0 {
		v.fail(path, "count and attachLimit cannot be negative")
	}
	g.check(v, path)
	v.labels(path+".labels", g.Labels)
	v.syntax(path+".hostnameSuffix", validation.IsValidLabelValue("node"+g.HostnameSuffix))
	v.groups[g.Group], v.zones = g.Count, append(v.zones, g.Zone)
}

func (v *validator) expectation(path string, e Expectation) {
	v.required(path+".outcome", string(e.Outcome))
	v.versions(path+".kubernetes", e.Kubernetes)
	if (e.After != 0 || e.Within != 0) && e.Outcome != Recovered {
		v.fail(path, "after and within apply only to the outcome recovered")
	}
	if e.After < 0 || e.Within < 0 || e.Within > 0 && e.Within < e.After {
		v.fail(path, "no recovery can come after %s and within %s", e.After, e.Within)
	}
	if e.Outcome == Harmed {
		v.required(path+".rule", e.Rule)
	} else if e.Rule != "" || e.Also != "" {
		v.fail(path, "rule and also apply only to the outcome harmed")
	}
	_, err := regexp.Compile(e.Evidence)
	v.report(path+".evidence", err)
}

func (v *validator) required(path, value string) {
	if strings.TrimSpace(value) == "" {
		v.fail(path, "is required")
	}
}

func (v *validator) notNegative(path string, d time.Duration) {
	if d < 0 {
		v.fail(path, "cannot be negative")
	}
}

func (v *validator) upTo(path string, n, most int) bool {
	if n < 0 || n > most {
		v.fail(path, "want from 0 to %d, found %d", most, n)
	}
	return n >= 0 && n <= most
}

func (v *validator) versions(path, text string) {
	if text != "" {
		_, err := kubeversion.ParseRange(text)
		v.report(path, err)
	}
}

// maxName leaves room for the suffixes that Kubernetes and wedge add.
const maxName = 30

func (v *validator) name(path, name string) {
	if len(validation.IsDNS1123Label(name)) > 0 || len(name) > maxName {
		v.fail(path, "want up to %d lower-case letters, digits and dashes, found %q", maxName, name)
	}
}

func (v *validator) labels(path string, labels map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		v.syntax(path, validation.IsQualifiedName(key))
		v.syntax(path, validation.IsValidLabelValue(labels[key]))
	}
}

// syntax reports the complaints of one of Kubernetes' own checks.
func (v *validator) syntax(path string, complaints []string) {
	if len(complaints) > 0 {
		v.fail(path, "%s", complaints[0])
	}
}
