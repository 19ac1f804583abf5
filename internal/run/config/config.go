// Package config reads the file that --config names: defaults for the flags of
// a run, and the known failures that are accepted for now.
package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/pflag"

	"github.com/kubewedge/wedge/internal/base/yamlfile"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/run/provider"
)

// Kind is what a config file says that it is.
const Kind = "Config"

// The most that a setting may be, in a file or as a flag. Each is far beyond what a day's work needs.
const (
	MostRepeats  = 1000
	MostVersions = 100
	MostParallel = 1000
)

// A Config is the content of a config file. The zero Config sets and accepts nothing.
type Config struct {
	yamlfile.Header `yaml:",inline"`
	// Scenarios are run when the command line names none.
	Scenarios []string `yaml:"scenarios,omitempty"`
	// Provider is where clusters come from, as for --provider.
	Provider Provider `yaml:"provider,omitempty"`
	// Kubernetes are the versions to run on, as for --k8s.
	Kubernetes []string `yaml:"k8s,omitempty"`
	// With are components, each a built-in name or a file.
	With []string `yaml:"with,omitempty"`
	// Workload is the file of an app that takes the ledger's place, as for --workload.
	Workload string `yaml:"workload,omitempty"`
	// StorageClass is the class under test.
	StorageClass string `yaml:"storageClass,omitempty"`
	// Repeat is how many times each trial runs.
	Repeat *int `yaml:"repeat,omitempty"`
	// Clock is auto, or how many times faster cluster time may pass.
	Clock string `yaml:"clock,omitempty"`
	// Parallel is how many trials run at once.
	Parallel *int `yaml:"parallel,omitempty"`
	// Out is the output folder.
	Out string `yaml:"out,omitempty"`
	// Baseline is a folder of earlier results; only what is worse than there fails.
	Baseline string `yaml:"baseline,omitempty"`
	// Acceptances are known failures that pass for now.
	Acceptances []Acceptance `yaml:"accept,omitempty"`

	// Source is the file that [Load] read.
	Source string `yaml:"-"`
}

// A Provider is a value of --provider.
type Provider string

// Values lists the valid providers.
func (Provider) Values() []string { return provider.Names(provider.ToRun) }

// Load reads a config file, and makes the paths in it usable from the working
// directory. An empty path gives the zero Config.
func Load(path string) (*Config, error) {
	if path == "" {
		return &Config{}, nil
	}
	documents, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	if len(documents) > 1 {
		return nil, documents[1].At("kind", errors.New("a config file holds one document, and this is a second"))
	}
	c, err := Decode(documents[0])
	if err != nil {
		return nil, err
	}
	c.Source = path
	c.resolve(filepath.Dir(path))
	return c, nil
}

// Decode checks a document and returns it with its paths as they were written.
func Decode(document yamlfile.Document) (*Config, error) {
	var c Config
	if err := document.Decode(Kind, &c); err != nil {
		return nil, err
	}
	var problems []error
	c.check(func(path string, err error) {
		if err != nil {
			problems = append(problems, document.At(path, err))
		}
	})
	if len(problems) > 0 {
		return nil, errors.Join(problems...)
	}
	return &c, nil
}

func (c *Config) check(report func(path string, err error)) {
	for i, version := range c.Kubernetes {
		_, err := kubeversion.Resolve(version)
		report(fmt.Sprint("k8s.", i), err)
	}
	if n := len(c.Kubernetes); n > MostVersions {
		report("k8s", fmt.Errorf("takes at most %d versions, found %d", MostVersions, n))
	}
	report("repeat", fromOneTo(MostRepeats, c.Repeat))
	report("parallel", fromOneTo(MostParallel, c.Parallel))
	if rate, err := strconv.Atoi(c.Clock); c.Clock != "" && c.Clock != "auto" && (err != nil || rate < 1) {
		report("clock", fmt.Errorf("must be auto or a whole number from 1, found %q", c.Clock))
	}
	for i := range c.Acceptances {
		c.Acceptances[i].check(func(field string, err error) { report(fmt.Sprintf("accept.%d.%s", i, field), err) })
	}
}

func fromOneTo(most int, n *int) error {
	if n != nil && (*n < 1 || *n > most) {
		return fmt.Errorf("must be at least 1 and at most %d, found %d", most, *n)
	}
	return nil
}

func (c *Config) resolve(dir string) {
	c.Out, c.Baseline, c.Workload = under(dir, c.Out), under(dir, c.Baseline), under(dir, c.Workload)
	for _, list := range [][]string{c.Scenarios, c.With} {
		for i, entry := range list {
			if isPath(dir, entry) {
				list[i] = under(dir, entry)
			}
		}
	}
}

// isPath tells a file or folder from the name of something that is built in.
func isPath(dir, entry string) bool {
	_, err := os.Stat(under(dir, entry))
	return err == nil || strings.HasPrefix(entry, ".") || filepath.Ext(entry) == ".yaml" || filepath.Ext(entry) == ".yml"
}

func under(dir, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	joined := filepath.Join(dir, path)
	if filepath.IsLocal(joined) && strings.HasPrefix(path, ".") {
		// Without its dot, ./rwo would be the built-in family.
		return "." + string(filepath.Separator) + joined
	}
	return joined
}

// SetDefaults gives the file's values to the flags that the command has and
// the command line left out.
func (c *Config) SetDefaults(flags *pflag.FlagSet) error {
	for name, values := range map[string][]string{
		"provider": {string(c.Provider)}, "k8s": {strings.Join(c.Kubernetes, ",")}, "with": c.With,
		"storage-class": {c.StorageClass}, "repeat": {number(c.Repeat)}, "clock": {c.Clock},
		"parallel": {number(c.Parallel)}, "out": {c.Out}, "baseline": {c.Baseline}, "workload": {c.Workload},
	} {
		if flag := flags.Lookup(name); flag == nil || flag.Changed {
			continue
		}
		for _, value := range lo.Compact(values) {
			if err := flags.Set(name, value); err != nil {
				return fmt.Errorf("in the config file: %w", err)
			}
		}
	}
	return nil
}

func number(n *int) string {
	if n == nil {
		return ""
	}
	return strconv.Itoa(*n)
}
