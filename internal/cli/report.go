package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubewedge/wedge/internal/exit"
	"github.com/kubewedge/wedge/internal/nights"
	"github.com/kubewedge/wedge/internal/outdir"
	"github.com/kubewedge/wedge/internal/report"
	"github.com/kubewedge/wedge/internal/results"
	"github.com/kubewedge/wedge/internal/upgrade"
)

type reportFlags struct {
	output                output
	out, baseline, config string
}

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report DIR... --out DIR",
		Short: "Merge shards, judge their histories again, and render the report",
		Long: `Merge shards, judge their histories again, and render the report. Each DIR is a run's output, or a folder of several.
Given several nights, the report is of the last, and shows the trend.`,
		Example: `  wedge report shard-1 shard-2 --out merged
  wedge report shards --baseline nights --out tonight
  wedge report results --out results -o markdown`,
		Args: cobra.MinimumNArgs(1),
	}
	f := &reportFlags{output: addOutput(cmd, "markdown")}
	cmd.Flags().StringVar(&f.out, "out", "", "the output `folder`; a single run's own will do")
	cmd.Flags().StringVar(&f.config, "config", "", "a `file` with defaults for these flags, and accepted failures")
	addBaselineFlag(cmd, &f.baseline)
	cmd.RunE = f.run
	return cmd
}

func (f *reportFlags) run(cmd *cobra.Command, dirs []string) error {
	settings, err := loadConfig(cmd, f.config)
	if err != nil {
		return err
	}
	if f.out == "" {
		return errors.New("give --out: the folder for the report")
	}
	baseline, err := loadBaseline(f.baseline, f.out, settings)
	if err != nil {
		return err
	}
	found, err := findNights(cmd, dirs, f.out)
	if err != nil {
		return err
	}
	last := found[len(found)-1]
	inPlace := slices.ContainsFunc(slices.Concat(found...), func(run nights.Run) bool { return nights.Same(run.Dir, f.out) })
	if inPlace && (len(last) > 1 || last[0].Shard != nil || !nights.Same(last[0].Dir, f.out)) {
		return fmt.Errorf("--out would overwrite %s, which is only part of the results: give it a folder of its own", f.out)
	}
	if _, err := os.Stat(filepath.Join(f.out, upgrade.FileName)); inPlace && err == nil {
		return fmt.Errorf("%s holds an upgrade's decision, which a report by verdicts would erase: give --out a folder of its own", f.out)
	}
	if err := rejudge(cmd, last); err != nil {
		return err
	}

	if !inPlace {
		out, err := outdir.Claim(f.out, report.FileNames...)
		if err != nil {
			return err
		}
		defer func() {
			if err := out.Release(); err != nil {
				note(cmd, "%v", err)
			}
		}()
		if err := last.Gather(out); err != nil {
			return exit.NoAnswer.With(err)
		}
	}
	merged, extras := last.Merge(), report.Extras{Earlier: nights.MergeEach(found[:len(found)-1])}
	merged.Sort()
	accept(merged, settings)
	if baseline != nil {
		if extras.Comparison = baseline.Compare(merged); len(extras.Earlier) == 0 {
			extras.Earlier = baseline.Nights
		}
	}
	if err := errors.Join(merged.Write(f.out), report.WriteAll(f.out, merged, extras), f.print(merged, extras)); err != nil {
		return exit.NoAnswer.With(err)
	}
	note(cmd, "\nResults are in %s; open %s there.", f.out, report.HTMLFileName)
	return answer(merged, extras).Err()
}

func rejudge(cmd *cobra.Command, night nights.Night) error {
	counts, err := night.Rejudge(cmd.Context())
	if err != nil {
		return err
	}
	if n := counts.Changed.Load(); n > 0 {
		note(cmd, "Trials whose history gives another outcome or verdict than was recorded: %d.", n)
	}
	if n := counts.NoHistory.Load(); n > 0 {
		note(cmd, "Trials that have no history, and stay as they were recorded: %d.", n)
	}
	return nil
}

func (f *reportFlags) print(r *results.Results, extras report.Extras) error {
	return f.output.print(r, func(w io.Writer) error {
		if f.output.value == "markdown" {
			return report.Versions(w, r)
		}
		return printResults(w, r, extras)
	})
}
