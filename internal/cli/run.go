package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kubewedge/wedge/internal/report"
	"github.com/kubewedge/wedge/internal/run"
)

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
	o, out := &run.Options{}, addOutput(cmd)
	o.AddRunFlags(cmd.Flags())
	cmd.Flags().StringVar(&o.Only, "only", "", "run only the scenario of this `name`, out of a file that has several")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return o.Do(cmd.Context(), out, func(ctx context.Context, r *run.Run) (report.Extras, error) {
			return r.Scenarios(ctx, args)
		})
	}
	return cmd
}

func bisectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bisect NAME --k8s V,V,... | --with-each BUILD,BUILD,...",
		Short: "Find the version or build at which a scenario's outcome changes",
		Example: `  wedge bisect labels/startup-race --k8s 1.17.5,1.18.8,1.20.3,1.21.2,1.22.4
  wedge bisect node-loss/node-kept --with-each v1.yaml,v2.yaml,v3.yaml
  wedge bisect aws/stuck-attach --with-each aws-ebs-csi-driver@1.44.0,aws-ebs-csi-driver@1.56.0`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeScenarios,
	}
	o, out, flags := &run.Options{}, addOutput(cmd), cmd.Flags()
	o.AddFlags(flags)
	flags.StringSliceVar(&o.Kubernetes, "k8s", nil, "the Kubernetes `versions` to search; with --with-each, the one to run on")
	builds := flags.StringSlice("with-each", nil, "the `builds` of a component to search, oldest first: files, or NAME@VERSION")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return o.Do(cmd.Context(), out, func(ctx context.Context, r *run.Run) (report.Extras, error) {
			return r.Bisect(ctx, args[0], *builds)
		})
	}
	return cmd
}

func upgradeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "upgrade --from V --to V [NAME|FAMILY|FILE|DIR ...]",
		Short: "Find out what an upgrade would change, and say go or no-go",
		Long: "Run scenarios on both versions, upgrade a running cluster in place, and say go or no-go. " +
			"With no argument, run the whole catalogue.",
		Example: `  wedge upgrade --from 1.33.4 --to 1.34.3 --with my-driver.yaml
  wedge upgrade --from 1.33 --to 1.34 --with-from old.yaml --with-to new.yaml --like dump/
  wedge upgrade --from karpenter@1.12.0 --to karpenter@1.14.0 aws`,
		ValidArgsFunction: completeScenarios,
	}
	o, u, out, flags := &run.Options{}, &run.UpgradeOptions{}, addOutput(cmd), cmd.Flags()
	o.AddFlags(flags)
	addSide := func(side *run.Side, name, when string) {
		flags.StringVar(&side.Kubernetes, name, "", "the `version` of Kubernetes, or NAME@VERSION of a built-in component, "+when+" the upgrade")
		flags.StringArrayVar(&side.With, "with-"+name, nil, "as --with, but only "+when+" the upgrade")
		flags.StringArrayVar(&side.Set, "set-"+name, nil, "as --set, but only "+when+" the upgrade")
	}
	addSide(&u.From, "from", "before")
	addSide(&u.To, "to", "after")
	flags.StringArrayVar(&u.Like, "like", nil, "leave out the scenarios that cannot touch the cluster in this `dump` (repeatable)")
	flags.BoolVar(&u.InPlace, "in-place", true, "also upgrade a running cluster, drained and not")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return o.Do(cmd.Context(), out, func(ctx context.Context, r *run.Run) (report.Extras, error) {
			return r.Upgrade(ctx, *u, args)
		})
	}
	return cmd
}
