package names

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/base/suggest"
	"github.com/kubewedge/wedge/internal/base/yamlfile"
	"github.com/kubewedge/wedge/internal/component"
	"github.com/kubewedge/wedge/internal/outcome/judge"
	"github.com/kubewedge/wedge/internal/run/config"
	"github.com/kubewedge/wedge/scenarios"
)

// A reference is a name in a field of a document.
type reference struct {
	to   subject
	name string
	place
}

// A place is a field, such as expect.0.with, of the document with this name in source.
type place struct{ source, document, field string }

func (f Files) references() []reference {
	var all []reference
	add := func(to subject, name, source, document, field string, i int) {
		if name != "" {
			all = append(all, reference{to, name, place{source, document, fmt.Sprintf(field, i)}})
		}
	}
	for _, s := range f.Scenarios {
		for i, name := range s.Requires.With {
			add(aComponent, name, s.Source(), s.Name, "requires.with.%d", i)
		}
		for i, e := range s.Expect {
			add(aComponent, e.With, s.Source(), s.Name, "expect.%d.with", i)
		}
	}
	for _, c := range f.Components {
		for i, p := range c.Promises {
			add(aScenario, p.Scenario, c.Source, c.Name, "promises.%d.scenario", i)
		}
	}
	if f.Config != nil {
		for i, a := range f.Config.Acceptances {
			add(aScenario, a.Scenario, f.Config.Source, "", "accept.%d.scenario", i)
			add(aComponent, a.With, f.Config.Source, "", "accept.%d.with", i)
			add(aRule, a.Rule, f.Config.Source, "", "accept.%d.rule", i)
		}
	}
	return all
}

// checkExpectedRules allows no doubt: a scenario can break only the built-in rules and its own.
func (f Files) checkExpectedRules() (err error) {
	for _, s := range f.Scenarios {
		rules := append(judge.RuleNames(), s.OwnRules()...)
		for i, e := range s.Expect {
			for _, rule := range lo.Without([]string{e.Rule, e.Also}, append(rules, "")...) {
				at := place{s.Source(), s.Name, fmt.Sprintf("expect.%d.%s", i, lo.Ternary(rule == e.Rule, "rule", "also"))}
				err = errors.Join(err, at.at(suggest.Unknown("rule", rule, rules)))
			}
		}
	}
	return err
}

// at gives err its file and line. A scenario that was built in Go has neither.
func (p place) at(err error) error {
	for _, document := range documentsIn(shortest(p.source)) {
		if document.Name() == p.document {
			return document.At(p.field, err)
		}
	}
	return fmt.Errorf("%s: %s: %w", shortest(p.source), p.field, err)
}

// shortest is the path from the working directory, if the file is under that.
func shortest(file string) string {
	dir, _ := os.Getwd()
	if relative, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return file
}

// documentsIn gives none for what is not a plain file of YAML. A pipe could not be read twice.
func documentsIn(file string) []yamlfile.Document {
	if !isFile(file) {
		return nil
	}
	documents, _ := yamlfile.Read(file)
	return documents
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// ReadConfig reads a config file, and the scenarios and components that it lists.
func ReadConfig(path string) (Files, error) {
	c, err := config.Load(path)
	if err != nil {
		return Files{}, err
	}
	return listedIn(c)
}

// listedIn returns all that could be read, even with an error.
func listedIn(c *config.Config) (Files, error) {
	files := Files{Config: c}
	var problems []error
	report := func(list string, i int, err error) {
		if err != nil {
			problems = append(problems, place{source: c.Source, field: fmt.Sprint(list, ".", i)}.at(err))
		}
	}
	for i, selector := range c.Scenarios {
		found, err := scenarios.Load(selector)
		report("scenarios", i, err)
		files.Scenarios = append(files.Scenarios, found...)
	}
	for i, source := range c.With {
		found, err := component.LoadAll([]string{source}, nil)
		report("with", i, err)
		files.Components = append(files.Components, found...)
	}
	if c.Workload != "" {
		if _, err := component.LoadApp(c.Workload, nil); err != nil {
			problems = append(problems, place{source: c.Source, field: "workload"}.at(err))
		}
	}
	return files, errors.Join(problems...)
}
