package run

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/run/config"
	"github.com/kubewedge/wedge/internal/run/provider"
)

// DefaultOut is the folder under which runs go when they are given none.
const DefaultOut = "wedge-results"

// The limits of a run. Each is far beyond what a day's work needs, and keeps a typing error from filling the memory.
const (
	mostTrials = 10000
	mostShards = 1000
	maxRate    = 100
)

// A Setup is what a scenario is run on and with.
type Setup struct {
	Kubernetes []string
	With, Set  []string
	// Workload is the file of an app that takes the ledger's place.
	Workload     string
	StorageClass string
	// Clock is the rate, or zero for auto.
	Clock   int
	NoFault bool
}

// Options are the flags of the commands that run trials.
type Options struct {
	Setup
	Provider                    provider.Choice
	Repeat, Parallel            int
	Seed                        int64
	Out, Config, Baseline, Only string
	Keep, Snapshot, Scorecard   bool
	DryRun, Yes                 bool

	shard shardFlag
	flags *pflag.FlagSet
}

// AddFlags adds those that every such command has. The options are complete once the set has been parsed.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	o.flags = flags
	o.Provider.AddFlags(flags, provider.ToRun)
	flags.StringArrayVar(&o.With, "with", nil, "a component to install: a built-in `name` or a file (repeatable)")
	flags.StringVar(&o.Workload, "workload", "", "a `file` with your own app, which takes the ledger's place")
	flags.StringArrayVar(&o.Set, "set", nil,
		"override a value of a component or the workload, as `[NAME:]KEY=VALUE` (repeatable)")
	flags.StringVar(&o.StorageClass, "storage-class", "",
		"the `class` under test (default: a component's, or else wedge's own disks)")
	flags.IntVar(&o.Repeat, "repeat", 1, fmt.Sprintf(
		"run each trial `N` times, with successive seeds; at most %d, and %d trials in all", config.MostRepeats, mostTrials))
	flags.Int64Var(&o.Seed, "seed", 1, "the first seed, which picks among nodes that serve a step equally well")
	flags.Var((*clockFlag)(&o.Clock), "clock", "let cluster time pass up to N times faster; 1 is real time")
	flags.IntVar(&o.Parallel, "parallel", 0, "run `N` trials at once (default: from cores and memory)")
	flags.BoolVar(&o.Keep, "keep", false, "leave each broken cluster up")
	flags.BoolVar(&o.Snapshot, "snapshot", false, "save kubectl's output and the mount tables while the symptom shows")
	flags.StringVar(&o.Out, "out", "", "the output `folder` (default: a new one under "+DefaultOut+")")
	flags.StringVar(&o.Config, "config", "", "a `file` with defaults for these flags, and accepted failures")
	flags.BoolVar(&o.DryRun, "dry-run", false, "show the plan and stop")
	flags.BoolVar(&o.Yes, "yes", false, "existing, eks: do not ask before starting")
}

// AddRunFlags is AddFlags, and adds those that only wedge run and Ginkgo suites have.
func (o *Options) AddRunFlags(flags *pflag.FlagSet) {
	o.AddFlags(flags)
	flags.StringSliceVar(&o.Kubernetes, "k8s", nil,
		"Kubernetes `versions`, such as 1.33,1.34.3 (default "+kubeversion.DefaultMinor+"; on eks, one in standard support)")
	flags.BoolVar(&o.NoFault, "no-fault", false, "run each scenario's harmless control")
	flags.BoolVar(&o.Scorecard, "scorecard", false, "also run each scenario without the components, and compare")
	flags.Var(&o.shard, "shard", "run only this share of the trials")
	AddBaselineFlag(flags, &o.Baseline)
}

// AddBaselineFlag adds --baseline.
func AddBaselineFlag(flags *pflag.FlagSet, dir *string) {
	flags.StringVar(dir, "baseline", "", "fail only on what is worse than in this `folder`: a run's output, or several")
}

func (o *Options) check() error {
	switch {
	case o.Repeat < 1 || o.Parallel < 0:
		return errors.New("--repeat and --parallel must be at least 1")
	case o.Repeat > config.MostRepeats:
		return fmt.Errorf("--repeat must be at most %d, not %d", config.MostRepeats, o.Repeat)
	case o.Parallel > config.MostParallel:
		return fmt.Errorf("--parallel must be at most %d, not %d", config.MostParallel, o.Parallel)
	}
	return o.Provider.CheckFlags(o.flags)
}

// A clockFlag is a rate, or zero for auto.
type clockFlag int

func (c *clockFlag) Type() string { return "auto|N" }

func (c *clockFlag) String() string {
	if *c == 0 {
		return "auto"
	}
	return strconv.Itoa(int(*c))
}

func (c *clockFlag) Set(text string) error {
	rate, err := strconv.Atoi(text)
	if text != "auto" && (err != nil || rate < 1 || rate > maxRate) {
		return fmt.Errorf("want auto, or a whole number from 1 to %d", maxRate)
	}
	*c = clockFlag(rate)
	return nil
}
