package main

import (
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/scenarios"
)

// print fails if a target is missed.
func (b *bench) print() error {
	all := b.runs
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	missed := 0
	row := func(figure, measured, target string, met bool) {
		if !met {
			missed++
			target += "  MISSED"
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\n", figure, measured, target)
	}
	faster := func(figure string, slow, fast, target float64) {
		row(figure, fmt.Sprintf("%.1fs against %.1fs: %.1f times", fast, slow, slow/fast),
			fmt.Sprintf("at least %g times", target), slow/fast >= target)
	}
	row("FIGURE", "MEASURED", "TARGET", true)
	faster(headline+", whole command", all["one-real"].WallSeconds, all["one-fast"].WallSeconds, 28)
	faster("the catalogue, against the sum of its real-time trials",
		lo.SumBy(all["real"].Counted(), wall), all["fast"].WallSeconds, 60)
	faster("node-loss with a Go component", all["component-real"].WallSeconds, all["component-fast"].WallSeconds, 6)
	faster("three nodes Ready, against kind",
		results.Median(each(all["kind"], setUp)), results.Median(each(all["local"], setUp)), 3)

	real := slices.Concat(all["real"].Counted(), all["real-again"].Counted()).BySubject()
	for _, name := range []string{"fast", "busy"} {
		same := all[name].Counted().Where(func(t *results.Trial) bool {
			return t.Outcome.Conclusive() && slices.Equal(real[t.Subject()].Outcomes(), []scenarios.Outcome{t.Outcome})
		})
		row("outcomes as in real time, "+name, fmt.Sprintf("%d of %d", len(same), len(real)), "all", len(same) == len(real))
	}
	recovery := func(of string, fast, real results.Trials) {
		got, want := results.Median(fast.Recoveries()), results.Median(real.Recoveries())
		row("median recovery, "+of, fmt.Sprintf("%.0fs against %.0fs", got, want),
			"within 5% or 15s", got > 0 && math.Abs(got-want) <= max(15, want/20))
	}
	fast := slices.Concat(all["fast"].Counted(), all["fast-again"].Counted()).BySubject()
	for _, trial := range all["real"].Counted().Ending(scenarios.Recovered) {
		recovery(trial.Scenario, fast[trial.Subject()], real[trial.Subject()])
	}
	for _, name := range slices.Sorted(maps.Keys(b.remedies)) {
		recovery("a remedy: "+name, all[name+"-fast"].Counted(), all[name+"-real"].Counted())
	}

	for _, name := range []string{"explore-stock", "explore-remedy"} {
		rate := float64(len(all[name].Trials)) / all[name].WallSeconds * time.Hour.Seconds()
		row("trials an hour, "+name, fmt.Sprintf("%.0f", rate), "at least 400", rate >= 400)
	}

	largest := slices.Max(slices.Concat(each(all["fast"], memory), each(all["real"], memory), each(all["repeat-30"], memory)))
	row("the largest worker", fmt.Sprintf("%.0f MiB", largest), "under 150 MiB", largest < 150)
	few, many := all["repeat-3"].PeakMiB, all["repeat-30"].PeakMiB
	row("wedge itself, --repeat 3 and 30", fmt.Sprintf("%d MiB and %d MiB", few, many), "within a fifth", many <= few+few/5)
	if err := table.Flush(); err != nil {
		return err
	}
	// A run that an earlier bench made has no profile.
	if len(b.profile) > 0 {
		fmt.Println("\nThe catalogue took", b.profile.top(5))
	}
	if missed == 0 {
		return nil
	}
	return fmt.Errorf("%d targets were missed", missed)
}

func wall(t *results.Trial) float64   { return t.WallSeconds }
func setUp(t *results.Trial) float64  { return t.SetupSeconds }
func memory(t *results.Trial) float64 { return float64(t.WorkerMiB) }

func each(r *results.Results, figure func(*results.Trial) float64) []float64 {
	return lo.Map(r.Counted(), func(t *results.Trial, _ int) float64 { return figure(t) })
}
