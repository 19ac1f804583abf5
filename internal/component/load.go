package component

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubewedge/wedge/internal/base/fsutil"
	"github.com/kubewedge/wedge/internal/base/suggest"
	"github.com/kubewedge/wedge/internal/base/yamlfile"
	"github.com/kubewedge/wedge/internal/model/redact"
)

// Load reads a built-in component, as NAME or NAME@VERSION, a file, or a folder with a component.yaml.
// Each of set is KEY=VALUE, for a parameter or a chart value. It starts nothing.
func Load(nameOrFile string, set []string) (*Component, error) {
	all, err := LoadAll([]string{nameOrFile}, set)
	if err != nil {
		return nil, err
	}
	return all[0], nil
}

// LoadAll loads the components of one trial, and gives each the overrides that
// are its own. NAME:KEY=VALUE picks the component.
func LoadAll(namesOrFiles, set []string) ([]*Component, error) {
	with, _, err := LoadWithApp(namesOrFiles, "", set)
	return with, err
}

// LoadWithApp is LoadAll with a Workload file too, which the overrides reach as they do a component.
// The app is nil if no file is named.
func LoadWithApp(namesOrFiles []string, workload string, set []string) (with []*Component, app *Component, err error) {
	for _, name := range namesOrFiles {
		c, err := named(name)
		if err != nil {
			return nil, nil, err
		}
		with = append(with, c)
	}
	all := slices.Clone(with)
	if workload != "" {
		app = &Component{Kind: WorkloadKind, Source: workload}
		all = append(all, app)
	}
	if err := loadEach(all, set); err != nil {
		return nil, nil, err
	}
	return inOrder(with), app, nil
}

func loadEach(all []*Component, set []string) (err error) {
	documents := make([]yamlfile.Document, len(all))
	for i, c := range all {
		if documents[i], err = c.decode(); err != nil {
			return err
		}
	}
	for _, override := range set {
		if err := applyOverride(override, all); err != nil {
			return fmt.Errorf("--set %s: %w", redact.Text(override), err)
		}
	}
	for i, c := range all {
		if err := cmp.Or(c.validate(documents[i]), c.checkOwnBuild()); err != nil {
			return err
		}
	}
	return checkTogether(all)
}

// decode fills the component from the one document of its file that has this kind.
func (c *Component) decode() (yamlfile.Document, error) {
	documents, err := c.read()
	if err != nil {
		return yamlfile.Document{}, err
	}
	first, noun := documents[0], strings.ToLower(c.Kind)
	documents = slices.DeleteFunc(documents, func(d yamlfile.Document) bool { return d.Kind() != c.Kind })
	switch {
	case len(documents) == 0:
		hints := map[string]string{Kind: "give a component to --with", WorkloadKind: "give a workload to --workload"}
		hint := cmp.Or(hints[first.Kind()], "a "+noun+" file names its Kubernetes objects under manifests")
		return first, first.At("kind", fmt.Errorf("want %q, found %q; %s", c.Kind, first.Kind(), hint))
	case len(documents) > 1:
		return first, documents[1].At("kind", fmt.Errorf("this is the file's second %s; give each a file of its own", noun))
	case c.Kind == WorkloadKind:
		return documents[0], c.decodeWorkload(documents[0])
	}
	return documents[0], documents[0].Decode(Kind, c)
}

// read parses the component's file. Unless that is built in, it makes Source its full path.
func (c *Component) read() ([]yamlfile.Document, error) {
	// Where a folder is given, the file is component.yaml or workload.yaml.
	file, noun := c.Source, strings.ToLower(c.Kind)
	fileName := noun + ".yaml"
	if c.builtin != "" {
		file = path.Join("builtin", c.builtin, fileName)
		data, _ := builtinFiles.ReadFile(file) // a missing one is reported as empty
		return yamlfile.Parse(file, data)
	}
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		file = filepath.Join(file, fileName)
		if _, err := os.Stat(file); err != nil {
			const hint = "write a %s file that names the folder under helm, kustomize or manifests"
			return nil, fmt.Errorf("%s has no %s: "+hint, c.Source, fileName, noun)
		}
	}
	documents, err := yamlfile.Read(file)
	name, _, _ := strings.Cut(file, "@")
	if errors.Is(err, fs.ErrNotExist) && c.Kind == Kind && !strings.ContainsAny(name, `./\`) {
		return nil, suggest.Unknown("component", name, builtinNames())
	}
	if err == nil {
		c.Source, err = filepath.Abs(file)
	}
	return documents, err
}

func checkTogether(all []*Component) error {
	for i, a := range all {
		for _, b := range all[i+1:] {
			switch {
			case a.Name == b.Name && b.Kind == WorkloadKind:
				return fmt.Errorf("the workload and a component are both named %s: %s and %s", a.Name, b.Source, a.Source)
			case a.Name == b.Name:
				return fmt.Errorf("two components are named %s: %s and %s", a.Name, a.Source, b.Source)
			case a.Storage != nil && b.Storage != nil:
				return fmt.Errorf("%s and %s both bring a storage class, and a trial uses one", a.Name, b.Name)
			case a.isCloudController() && b.isCloudController():
				return fmt.Errorf("%s and %s are both the cloud controller", a.Name, b.Name)
			case a.Provisioner != nil && b.Provisioner != nil:
				return fmt.Errorf("%s and %s both replace the provisioner", a.Name, b.Name)
			}
		}
	}
	return nil
}

// dir is what the file's paths are relative to.
func (c *Component) dir() string { return filepath.Dir(c.Source) }

func (c *Component) path(name string) string { return fsutil.Resolve(c.dir(), name) }
