package scenarios

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubewedge/wedge/internal/base/suggest"
	"github.com/kubewedge/wedge/internal/base/yamlfile"
)

const kind = "Scenario"

//go:embed */*.yaml
var catalogue embed.FS

// Catalogue returns the built-in scenarios that run when none is named: those that require no component.
func Catalogue() []*Scenario {
	return slices.DeleteFunc(All(), func(s *Scenario) bool { return len(s.Requires.With) > 0 })
}

// All returns the built-in scenarios, by name. Each call returns fresh copies.
func All() []*Scenario {
	all, err := readCatalogue()
	if err != nil {
		panic(err) // The files are compiled in, and a test reads them.
	}
	return all
}

func readCatalogue() (all []*Scenario, err error) {
	paths, err := fs.Glob(catalogue, "*/*.yaml")
	for _, path := range paths {
		data, reading := catalogue.ReadFile(path)
		found, parsing := Parse(path, data)
		all, err = append(all, found...), errors.Join(err, reading, parsing)
	}
	slices.SortFunc(all, func(a, b *Scenario) int { return cmp.Compare(a.Name, b.Name) })
	return all, err
}

// Load finds scenarios by name, family, file or folder. With no argument it
// returns the catalogue. A name in the catalogue wins over a path: write ./rwo for a folder.
func Load(selectors ...string) ([]*Scenario, error) {
	if len(selectors) == 0 {
		return Catalogue(), nil
	}
	builtin := All()
	var all []*Scenario
	for _, selector := range selectors {
		found, err := selectFrom(builtin, selector)
		if err != nil {
			return nil, err
		}
		for _, s := range found {
			i := slices.IndexFunc(all, func(other *Scenario) bool { return other.Name == s.Name })
			if i < 0 {
				all = append(all, s)
			} else if all[i].source != s.source {
				return nil, fmt.Errorf("two scenarios are named %s: in %s and in %s", s.Name, all[i].Source(), s.Source())
			}
		}
	}
	return all, nil
}

func selectFrom(builtin []*Scenario, selector string) ([]*Scenario, error) {
	var found []*Scenario
	var names []string
	for _, s := range builtin {
		names = append(names, s.Name, s.Family())
		if s.Name == selector || s.Family() == strings.TrimSuffix(strings.TrimSuffix(selector, "*"), "/") {
			found = append(found, s)
		}
	}
	if len(found) > 0 {
		return found, nil
	}
	info, err := os.Stat(selector)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !isYAML(selector):
		return nil, suggest.Unknown("scenario", selector, names)
	case err != nil:
		return nil, err
	case info.IsDir():
		return readDir(selector)
	}
	documents, err := yamlfile.Read(selector)
	if err != nil {
		return nil, err
	}
	return decodeAll(documents, true)
}

// Parse reads the scenarios in data, and opens none of the files that they name.
// The name is for messages.
func Parse(name string, data []byte) ([]*Scenario, error) {
	documents, err := yamlfile.Parse(name, data)
	if err != nil {
		return nil, err
	}
	return decodeAll(documents, false)
}

func decodeAll(documents []yamlfile.Document, onDisk bool) ([]*Scenario, error) {
	var all []*Scenario
	var problems []error
	for _, document := range documents {
		s := &Scenario{}
		if err := document.Decode(kind, s); err != nil {
			problems = append(problems, err)
			continue
		}
		s.setDefaults()
		v := validator{place: document.At}
		if onDisk {
			file, err := filepath.Abs(document.File)
			if err != nil {
				return nil, err
			}
			s.source, v.dir = file, filepath.Dir(file)
		}
		if slices.ContainsFunc(all, func(other *Scenario) bool { return other.Name == s.Name }) {
			v.fail("name", "an earlier scenario is also named %s", s.Name)
		}
		problems = append(problems, v.check(s))
		all = append(all, s)
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return all, nil
}

// Source is the scenario's file, or its name if it has none. Load finds it by that.
func (s *Scenario) Source() string { return cmp.Or(s.source, s.Name) }

// Complete fills in the defaults of a scenario that was written in Go, and checks
// it as Load checks a file. Its paths are relative to the working directory.
func (s *Scenario) Complete() error {
	dir, err := os.Getwd()
	if err != nil {
		return fmt.Errorf("finding the files of %s: %w", s.Name, err)
	}
	place := func(path string, err error) error { return fmt.Errorf("%s: %s: %w", s.Name, path, err) }
	v := validator{dir: dir, place: place}
	v.known("apiVersion", "version", cmp.Or(s.APIVersion, yamlfile.APIVersion), []string{yamlfile.APIVersion})
	v.known("kind", "kind", cmp.Or(s.Kind, kind), []string{kind})
	yamlfile.CheckEnums(s, v.report)
	s.setDefaults()
	return v.check(s)
}

// YAML writes the scenario as Parse reads it.
func (s *Scenario) YAML() ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(s), encoder.Close())
	return out.Bytes(), err
}
