// Package names checks the names by which scenario, component and config files
// refer to one another.
//
// Such a name may belong to a file that this command was not given. So one that
// is found nowhere is a mistake only if it is a slip from one that is found, or
// if nothing could have it. Any other gets a warning.
package names

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubewedge/wedge/internal/base/suggest"
	"github.com/kubewedge/wedge/internal/component"
	"github.com/kubewedge/wedge/internal/outcome/judge"
	"github.com/kubewedge/wedge/internal/regression/upgrade"
	"github.com/kubewedge/wedge/internal/run/config"
	"github.com/kubewedge/wedge/scenarios"
)

// Files are what a command has read. Any may be missing.
type Files struct {
	Scenarios  []*scenarios.Scenario
	Components []*component.Component
	Config     *config.Config
	// App is a Workload, which names nothing.
	App *component.Component
	// Causes are the names of tables of causes.
	Causes []string
	// Results are folders of earlier runs, which know the scenarios that have since been retired.
	Results []string
}

// slips is how many wrong letters a name may have and still be taken for another.
const slips = 2

// Check resolves the names in files against what is built in, what files and
// others hold, and what lies beside them.
func Check(files Files, others ...Files) (warnings []string, err error) {
	known, err := builtIn()
	if err != nil {
		return nil, err
	}
	all := append([]Files{files}, others...)
	for _, f := range all {
		known.addFiles(f)
	}
	if err := files.checkExpectedRules(); err != nil {
		return nil, err
	}
	open := slices.DeleteFunc(files.references(), known.has)
	if len(open) == 0 {
		return nil, nil
	}
	known.addSurroundings(all)

	var mistakes []error
	for _, r := range slices.DeleteFunc(open, known.has) {
		switch meant, slipped := suggest.Typo(r.name, known[r.to], slips); {
		case !r.wellFormed():
			mistakes = append(mistakes, r.at(suggest.Unknown(string(r.to), r.name, known[r.to])))
		case slipped:
			mistakes = append(mistakes, r.at(fmt.Errorf("%w (if it is one of your own, keep its file beside this one)",
				suggest.Unknown(string(r.to), r.name, []string{meant}))))
		default:
			warnings = append(warnings, r.at(fmt.Errorf(
				"no %s named %q was found, so this entry does nothing until one of your own has that name", r.to, r.name)).Error())
		}
	}
	return warnings, errors.Join(mistakes...)
}

// A subject is what a name stands for.
type subject string

const (
	aScenario  subject = "scenario" // or a family
	aComponent subject = "component"
	aRule      subject = "rule"
)

func (r reference) wellFormed() bool {
	parts := []string{r.name}
	if r.to == aScenario {
		parts = strings.SplitN(r.name, "/", 2)
	}
	return !slices.ContainsFunc(parts, func(part string) bool { return validation.IsDNS1123Label(part) != nil })
}

// A directory has the names that are known to exist.
type directory map[subject][]string

func builtIn() (directory, error) {
	known := directory{}
	known.addFiles(Files{Scenarios: scenarios.All(), Components: component.Builtin()})
	known.add(aRule, judge.RuleNames()...)
	inPlace, err := upgrade.InPlaceNames()
	known.add(aScenario, inPlace...)
	return known, err
}

func (d directory) has(r reference) bool { return slices.Contains(d[r.to], r.name) }

func (d directory) add(to subject, names ...string) {
	for _, name := range names {
		if name == "" || slices.Contains(d[to], name) {
			continue
		}
		d[to] = append(d[to], name)
		if to == aScenario && strings.Contains(name, "/") {
			d.add(to, path.Dir(name))
		}
	}
}

func (d directory) addFiles(f Files) {
	for _, s := range f.Scenarios {
		d.add(aScenario, s.Name)
		d.add(aRule, s.OwnRules()...)
	}
	for _, c := range f.Components {
		d.add(aComponent, c.Name)
	}
}
