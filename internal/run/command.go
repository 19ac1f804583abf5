package run

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"al.essio.dev/pkg/shellescape"
	"github.com/samber/lo"
	"github.com/spf13/pflag"

	"github.com/kubewedge/wedge/internal/base/yamlfile"
	"github.com/kubewedge/wedge/internal/run/config"
	"github.com/kubewedge/wedge/internal/trial"
	"github.com/kubewedge/wedge/scenarios"
)

// JobFlags are the flags whose values differ from trial to trial. A trial's
// command takes them from its job, so RerunFlags leaves them out.
var JobFlags = []string{
	"only", "provider", "k8s", "seed", "with", "workload", "set", "no-fault", "clock", "storage-class", "keep",
}

// sourceFileName holds, in a trial's folder, a scenario that wedge made up.
const sourceFileName = "source.yaml"

// command is the command line that runs an attempt at a job again. If the
// scenario is in no file, it writes one into the request's folder.
func (r *Run) command(j job, request trial.Request) (string, error) {
	selection, err := selectScenario(j.scenario, request.Dir)
	if err != nil {
		return "", err
	}
	args := slices.Concat([]string{"wedge", "run"}, selection,
		[]string{"--provider", r.Provider.Name, "--k8s", j.version, "--seed", strconv.FormatInt(j.seed, 10)})
	for _, c := range j.andApp(j.installed()) {
		args = append(args, lo.Ternary(c == j.app, "--workload", "--with"), c.Source)
		for _, override := range c.Set {
			args = append(args, "--set", c.Name+":"+trial.NewRedactor(request).Text(override))
		}
	}
	if j.noFault {
		args = append(args, "--no-fault")
	}
	// Left to itself, the command would undo a slowdown, and ignore the components that a reference keeps time with.
	if rate := request.Result.Clock; j.clock > 0 || rate < trial.AutoRate && (j.reference || request.Result.RealTime == "") {
		args = append(args, "--clock", strconv.Itoa(rate))
	}
	if j.storageClass != "" && j.storageClass == request.StorageClass {
		args = append(args, "--storage-class", j.storageClass)
	}
	if request.Keep {
		args = append(args, "--keep")
	}
	words := []string{shellescape.QuoteCommand(args)}
	for _, flag := range r.rerunFlags {
		name := flag[:strings.IndexAny(flag+" ", " =")]
		// A reference has no verdict to accept, and the config file would give it components.
		if !slices.Contains(args, name) && (name != "--config" || !j.reference) {
			words = append(words, flag)
		}
	}
	return strings.Join(words, " "), nil
}

// selectScenario gives the arguments with which run finds this scenario and no other.
func selectScenario(s *scenarios.Scenario, dir string) ([]string, error) {
	source := s.Source()
	if source != s.Name {
		if holdsSeveral(source) {
			return []string{source, "--only", s.Name}, nil
		}
		return []string{source}, nil
	}
	if slices.Contains(builtinNames(), s.Name) {
		return []string{s.Name}, nil
	}
	text, err := s.YAML()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, sourceFileName)
	return []string{path}, os.WriteFile(path, text, 0o644)
}

var builtinNames = sync.OnceValue(func() []string {
	return lo.Map(scenarios.All(), func(s *scenarios.Scenario, _ int) string { return s.Name })
})

// holdsSeveral is also true if it cannot tell, as of a pipe.
func holdsSeveral(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return true
	}
	documents, err := yamlfile.Read(path)
	return err != nil || len(documents) > 1
}

// PlanFlags choose which trials run, or where their results go. Every other flag is part of a trial's command.
var PlanFlags = []string{
	"repeat", "parallel", "shard", "scorecard", "baseline", "dry-run", "yes", "out", "output",
	"from", "to", "with-from", "with-to", "set-from", "set-to", "like", "in-place", // upgrade
	"trials", "for", // explore
	"with-each",                              // bisect
	"finding", "scenario", "causes", "write", // repro
}

// RerunFlags are what the command that runs a trial again needs besides its job, each quoted with its value.
// The config file's values count as set, so the file itself is needed only for the failures that it accepts.
func RerunFlags(flags *pflag.FlagSet, settings *config.Config) (words []string, err error) {
	accepts := len(settings.Acceptances) > 0
	flags.Visit(func(flag *pflag.Flag) {
		if slices.Contains(PlanFlags, flag.Name) || slices.Contains(JobFlags, flag.Name) || flag.Name == "config" && !accepts {
			return
		}
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			words = append(words, flagWords(flag, value))
		}
	})
	if !accepts {
		return words, nil
	}
	// The file would also bring back its plan, and write over the results in its output folder.
	run := pflag.NewFlagSet("run", pflag.ContinueOnError)
	new(Options).AddRunFlags(run)
	err = settings.SetDefaults(run)
	run.Visit(func(flag *pflag.Flag) {
		_, isList := flag.Value.(pflag.SliceValue) // A job's own lists replace the file's.
		if !isList && (slices.Contains(PlanFlags, flag.Name) || slices.Contains(JobFlags, flag.Name)) {
			words = append(words, flagWords(flag, flag.DefValue))
		}
	})
	return words, err
}

// flagWords makes a path absolute, so that the command works from any folder.
func flagWords(flag *pflag.Flag, value string) string {
	name := "--" + flag.Name
	if kind, _ := pflag.UnquoteUsage(flag); value != "" && (kind == "file" || kind == "folder") {
		if path, err := filepath.Abs(value); err == nil {
			value = path
		}
	}
	switch {
	case value == "":
		return name + "="
	case value == flag.NoOptDefVal:
		return name
	case flag.NoOptDefVal != "":
		return name + "=" + shellescape.Quote(value)
	}
	return name + " " + shellescape.Quote(value)
}
