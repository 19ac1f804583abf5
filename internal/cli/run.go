package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/kubewedge/wedge/internal/exit"
	"github.com/kubewedge/wedge/internal/kubeversion"
	"github.com/kubewedge/wedge/internal/report"
	"github.com/kubewedge/wedge/internal/results"
	"github.com/kubewedge/wedge/internal/runner"
)

type runFlags struct {
	*trialFlags
	versions           []string
	shard              shardFlag
	baseline           string
	noFault, scorecard bool
}

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [NAME|FAMILY|FILE|DIR ...]",
		Short: "Run scenarios on real clusters, and judge what happens",
		Long:  "Run scenarios on real clusters, and judge what happens. With no argument, run the whole catalogue.",
		Example: `  wedge run node-loss/node-deleted
  wedge run labels --k8s 1.17,1.34
  wedge run node-loss --with my-remedy.yaml --scorecard`,
		ValidArgsFunction: completeScenarios,
	}
	f := &runFlags{trialFlags: addTrialFlags(cmd)}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.versions, "k8s", nil, "Kubernetes `versions`, such as 1.33,1.34.3 (default "+kubeversion.Default+")")
	flags.BoolVar(&f.noFault, "no-fault", false, "run each scenario's harmless control")
	flags.BoolVar(&f.scorecard, "scorecard", false, "also run each scenario without the components, and compare")
	flags.Var(&f.shard, "shard", "run only this share of the trials")
	addBaselineFlag(cmd, &f.baseline)
	cmd.RunE = f.run
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, args []string) error {
	s, err := f.open(cmd)
	if err != nil {
		return err
	}
	jobs, err := f.plan(s, args)
	if err != nil {
		return err
	}
	baseline, err := loadBaseline(f.baseline, s.Out, s.config)
	if err != nil {
		return err
	}
	var extras report.Extras
	if _, err = s.Run(cmd.Context(), jobs); err == nil && baseline != nil {
		extras, err = s.confirm(baseline, jobs)
	}
	if len(s.Results().Trials) > 0 {
		s.Results().Unfinished = err != nil
		s.Results().Sort()
		if printing := f.output.print(s.Results(), func(w io.Writer) error { return printResults(w, s.Results(), extras) }); printing != nil {
			err = errors.Join(err, exit.NoAnswer.With(printing))
		}
	}
	err = s.close(err, extras)
	switch code := answer(s.Results(), extras); {
	case err == nil:
		return code.Err()
	case code == exit.Failed && baseline == nil:
		// A failed verdict outranks whatever cut the run short.
		note(cmd, "wedge: %v", err)
		return code
	}
	return err
}

func (f *runFlags) plan(s *session, args []string) ([]runner.Job, error) {
	chosen, err := s.scenarios(args)
	if err != nil {
		return nil, err
	}
	versions, err := s.versions(f.versions)
	if err != nil {
		return nil, err
	}
	if f.scorecard && len(s.components) == 0 {
		return nil, errors.New("--scorecard needs a component: give --with")
	}
	var jobs []runner.Job
	for _, job := range s.jobs(chosen, versions) {
		job.NoFault = f.noFault
		jobs = append(jobs, job)
		if job.Reference = true; f.scorecard {
			jobs = append(jobs, job)
		}
	}
	if f.shard.of == 0 {
		return jobs, nil
	}
	return s.TakeShard(jobs, f.shard.index, f.shard.of)
}

func printResults(w io.Writer, r *results.Results, extras report.Extras) error {
	err := errors.Join(report.Table(w, r, terminalWidth(w)), report.Scorecard(w, r))
	if err != nil || extras.Comparison == nil {
		return err
	}
	return report.Comparison(w, extras.Comparison)
}
