package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kubewedge/wedge/internal/report"
	"github.com/kubewedge/wedge/internal/run"
)

func exploreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explore --trials N | --for DURATION",
		Short: "Search for failures that no scenario describes, and write a scenario for each",
		Long: "Run a volume's life, aim faults at each of its calls, and shrink what fails. " +
			"A failure that stock Kubernetes does not have is a finding, with a file under --out.",
		Example: `  wedge explore --with my-remedy.yaml --trials 150
  wedge explore --with my-driver.yaml --workload db.yaml --for 1h --seed 7 --out night`,
		Args: cobra.NoArgs,
	}
	o, budget, out := &run.Options{}, &run.Budget{}, addOutput(cmd)
	o.AddExploreFlags(cmd.Flags(), budget)
	cmd.RunE = func(*cobra.Command, []string) error {
		return o.Do(cmd.Context(), out, func(ctx context.Context, r *run.Run) (report.Extras, error) {
			return r.Explore(ctx, *budget)
		})
	}
	return cmd
}
