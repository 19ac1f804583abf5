package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/kubewedge/wedge/internal/component"
	"github.com/kubewedge/wedge/internal/config"
	"github.com/kubewedge/wedge/internal/kubeversion"
	"github.com/kubewedge/wedge/internal/provider"
	"github.com/kubewedge/wedge/internal/report"
	"github.com/kubewedge/wedge/internal/results"
	"github.com/kubewedge/wedge/internal/runner"
	"github.com/kubewedge/wedge/scenarios"
)

// trialFlags are shared by every command that runs trials.
type trialFlags struct {
	provider    *providerFlags
	eks         *eksFlags
	output      output
	options     runner.Options
	clock       clockFlag
	with, set   []string
	repeat      int
	seed        int64
	config      string
	dryRun, yes bool
}

func addTrialFlags(cmd *cobra.Command) *trialFlags {
	f := &trialFlags{provider: addProviderFlags(cmd, provider.Names...), eks: addEKSFlags(cmd), output: addOutput(cmd)}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.with, "with", nil, "a component to install: a built-in `name` or a file (repeatable)")
	flags.StringArrayVar(&f.set, "set", nil, "override a component's value, as `[NAME:]KEY=VALUE` (repeatable)")
	flags.StringVar(&f.options.StorageClass, "storage-class", "", "the `class` under test (default: a component's, or else wedge's own disks)")
	flags.IntVar(&f.repeat, "repeat", 1, "run each trial `N` times, with successive seeds")
	flags.Int64Var(&f.seed, "seed", 1, "the first seed, which picks among nodes that serve a step equally well")
	flags.Var(&f.clock, "clock", "let Kubernetes' timers run up to N times faster; 1 is real time")
	flags.IntVar(&f.options.Parallel, "parallel", 0, "run `N` trials at once (default: from cores and memory)")
	flags.BoolVar(&f.options.Keep, "keep", false, "leave each broken cluster up")
	flags.BoolVar(&f.options.Snapshot, "snapshot", false, "save kubectl's output and the mount tables while the symptom shows")
	flags.StringVar(&f.options.Out, "out", "", "the output `folder` (default: a new one under "+runner.DefaultOut+")")
	flags.StringVar(&f.config, "config", "", "a `file` with defaults for these flags, and accepted failures")
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the plan and stop")
	flags.BoolVar(&f.yes, "yes", false, "existing, eks: do not ask before starting")
	_ = cmd.RegisterFlagCompletionFunc("with", completeComponents)
	return f
}

// A session is one command's run of trials.
type session struct {
	*runner.Runner
	cmd    *cobra.Command
	flags  *trialFlags
	config *config.Config
	// components are those of --with.
	components []*component.Component
	// agreed is set once the user has said yes to a shared cluster's plan.
	agreed bool
	// atClose undoes what the provider made for the whole run.
	atClose []func(context.Context) error
}

// open reads the config file, which may set any of the command's flags, and
// the components. It starts nothing. Callers end with close.
func (f *trialFlags) open(cmd *cobra.Command) (*session, error) {
	settings, err := loadConfig(cmd, f.config)
	if err != nil {
		return nil, err
	}
	if f.repeat < 1 || f.options.Parallel < 0 {
		return nil, errors.New("--repeat and --parallel must be at least 1")
	}
	s := &session{cmd: cmd, flags: f, config: settings}
	if s.components, err = component.LoadAll(f.with, f.set); err != nil {
		return nil, err
	}

	options := f.options
	f.provider.chosen.Existing.StorageClass = options.StorageClass
	if options.Provider, err = f.provider.choice(); err != nil {
		return nil, err
	}
	if err := refuseStrayEKSFlags(cmd, options.Provider.Name); err != nil {
		return nil, err
	}
	if options.StorageClass != "" && !options.Provider.Shared() && !slices.ContainsFunc([]string{"with", "with-each", "with-from"}, cmd.Flags().Changed) {
		return nil, fmt.Errorf("a new cluster has no class %s: give --with and the component that installs it", options.StorageClass)
	}
	options.Clock = int(f.clock)
	options.Review = func(t *results.Trial) { settings.Accept(t, time.Now()) }
	for _, name := range []string{"node-image", "engine", "kubeconfig", "context", "image-repo", "region", "profile", "cluster", "instance-type"} {
		if flag := cmd.Flags().Lookup(name); flag.Changed {
			options.Flags = append(options.Flags, "--"+name, flag.Value.String())
		}
	}
	s.Runner = runner.New(options, cmd.ErrOrStderr())
	return s, nil
}

// scenarios are those that the arguments name, or else the config file's, or else the catalogue.
func (s *session) scenarios(args []string) ([]*scenarios.Scenario, error) {
	if len(args) == 0 {
		args = s.config.Scenarios
	}
	chosen, err := scenarios.Load(args...)
	var names []string
	for _, scenario := range slices.Concat(chosen, scenarios.Catalogue()) {
		names = append(names, scenario.Name)
	}
	for _, c := range s.components {
		for _, warning := range c.Warnings(names) {
			note(s.cmd, "%s", warning)
		}
	}
	return chosen, err
}

// versions resolves those asked for. An existing cluster has only its own.
func (s *session) versions(asked []string) ([]string, error) {
	if s.Provider.Name == provider.Existing {
		return s.existingVersion(asked)
	}
	if s.Provider.Name == provider.EKS {
		return s.eksVersions(asked)
	}
	if len(asked) == 0 {
		asked = []string{kubeversion.Default}
	}
	return resolveVersions(s.cmd, asked...)
}

// jobs has each scenario on each version, --repeat times, with the components of --with.
func (s *session) jobs(chosen []*scenarios.Scenario, versions []string) []runner.Job {
	var jobs []runner.Job
	for _, scenario := range chosen {
		for _, version := range versions {
			for i := range int64(s.flags.repeat) {
				jobs = append(jobs, runner.Job{Scenario: scenario, Kubernetes: version, With: s.components, Seed: s.flags.seed + i})
			}
		}
	}
	return jobs
}

// Run is the runner's, once the user has seen and agreed to what needs that.
// Under --dry-run it prints the plan, and returns exit.OK as its error.
func (s *session) Run(ctx context.Context, jobs []runner.Job) ([]results.Trial, error) {
	if err := s.admit(ctx, jobs); err != nil {
		return nil, err
	}
	return s.Runner.Run(ctx, jobs)
}

// close writes the reports and says where things are. Given the error that cut
// the run short, if one did, it returns the error to end the command with.
func (s *session) close(cutShort error, extras report.Extras) error {
	failures := []error{s.Close(cutShort == nil, extras)}
	for _, undo := range slices.Backward(s.atClose) {
		failures = append(failures, undo(context.WithoutCancel(s.cmd.Context())))
	}
	for _, trial := range s.Results().Trials {
		if trial.Kubeconfig != "" && s.Provider.Name != provider.EKS {
			note(s.cmd, "\nKept the cluster of %s:\n  kubectl --kubeconfig %s get pods,pvc,volumeattachments -A\n  %s",
				trial.Title(), trial.Kubeconfig, s.downCommand(trial.Cluster))
		}
	}
	for _, trial := range s.Results().Trials {
		if trial.Mishap != "" {
			note(s.cmd, "\nThe run was not a clean one. In %s, %s", trial.Title(), report.Plain(trial.Mishap))
		}
	}
	if len(s.Results().Trials) > 0 {
		note(s.cmd, "\nResults are in %s; open %s there.", s.Out, report.HTMLFileName)
	}
	if err := errors.Join(failures...); err != nil {
		return errors.Join(cutShort, err)
	}
	return cutShort
}

func (s *session) downCommand(cluster string) string {
	args := []string{"wedge", "cluster", "down", cluster}
	if s.Provider.Name == provider.Existing {
		args = append(args, "--provider", provider.Existing, "--kubeconfig", s.Provider.Existing.Kubeconfig, "--context", s.Provider.Existing.Context)
	}
	return shellescape.QuoteCommand(args)
}
