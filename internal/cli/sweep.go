package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/exit"
	"github.com/kubewedge/wedge/internal/provider"
)

// inventoried are the providers that can list their clusters. Here auto is both local and kind.
var inventoried = []string{provider.Auto, provider.Local, provider.Kind, provider.Existing}

type listedCluster struct {
	infra.Listing
	inventory infra.Inventory
}

func (c listedCluster) state() string {
	switch {
	case c.InUse:
		return "in use"
	case c.Kept:
		return "kept"
	}
	return "abandoned"
}

func sweepCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sweep",
		Short: "Remove what crashed runs left behind",
		Long:  "Remove what crashed runs left behind. A live run, and anything that wedge did not make, is never touched.\n" +
			"AWS is swept only with --provider eks, and there a run counts as crashed once it has expired.",
		Args:  cobra.NoArgs,
	}
	from, out := addProviderFlags(cmd, slices.Concat(inventoried, []string{provider.EKS})...), addOutput(cmd)
	inAWS := addEKSSweepFlags(cmd)
	kept := cmd.Flags().Bool("kept", false, "also remove the clusters of --keep and of cluster up")
	dryRun := cmd.Flags().Bool("dry-run", false, "only list what would be removed")
	cmd.RunE = func(*cobra.Command, []string) error {
		chosen, err := from.choice()
		if err := errors.Join(err, refuseStrayEKSFlags(cmd, chosen.Name)); err != nil {
			return err
		}
		if chosen.Name == provider.EKS {
			return inAWS.sweep(cmd, out, *dryRun)
		}
		clusters, err := from.clusters(cmd)
		if err != nil {
			return err
		}
		clusters = slices.DeleteFunc(clusters, func(c listedCluster) bool { return c.InUse || c.Kept && !*kept })
		if len(clusters) == 0 {
			note(cmd, "There is nothing to sweep.")
		}
		if err := printClusters(out, clusters); err != nil || *dryRun {
			return err
		}
		return remove(cmd, clusters)
	}
	return cmd
}

func (f *providerFlags) clusters(cmd *cobra.Command) ([]listedCluster, error) {
	chosen, err := f.choice()
	if err != nil {
		return nil, err
	}
	names := []string{chosen.Name}
	if chosen.Name == provider.Auto {
		names = []string{provider.Local, provider.Kind}
	}
	var clusters []listedCluster
	for _, chosen.Name = range names {
		p, err := chosen.Open()
		if err != nil {
			return nil, err
		}
		inventory := p.(infra.Inventory)
		listings, err := inventory.List(cmd.Context())
		if err != nil && len(names) == 1 {
			return nil, exit.NoAnswer.With(err)
		} else if err != nil {
			note(cmd, "Leaving out %s: %v", chosen.Name, err)
		}
		for _, listing := range listings {
			clusters = append(clusters, listedCluster{listing, inventory})
		}
	}
	return clusters, nil
}

func remove(cmd *cobra.Command, clusters []listedCluster) error {
	var failures []error
	for _, c := range clusters {
		if err := c.inventory.Remove(cmd.Context(), c.Name); err != nil {
			failures = append(failures, fmt.Errorf("removing %s: %w", c.Name, err))
		} else {
			note(cmd, "Removed %s.", c.Name)
		}
	}
	return exit.NoAnswer.With(errors.Join(failures...))
}
