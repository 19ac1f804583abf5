package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/internal/explore"
	"github.com/kubewedge/wedge/internal/outcome/outdir"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/internal/regression/compare"
	"github.com/kubewedge/wedge/internal/regression/nights"
	"github.com/kubewedge/wedge/internal/regression/upgrade"
	"github.com/kubewedge/wedge/internal/report"
	"github.com/kubewedge/wedge/internal/run/config"
	"github.com/kubewedge/wedge/internal/run/console"
	"github.com/kubewedge/wedge/internal/run/names"
)

// ReportOptions are the flags of wedge report.
type ReportOptions struct{ Out, Baseline, Config string }

// Report merges the stored runs in dirs, judges their histories again, and renders the report.
func (o ReportOptions) Report(ctx context.Context, out *console.Console, settings *config.Config, dirs []string) error {
	err := CheckNames(out, names.Files{Config: settings, Results: slices.Concat(dirs, nonEmpty(o.Baseline))})
	if err != nil {
		return err
	}
	if o.Out == "" {
		return errors.New("give --out: the folder for the report")
	}
	found, err := findNights(out, dirs)
	if err != nil {
		return err
	}
	last, earlier := found[len(found)-1], found[:len(found)-1]
	inPlace, err := o.inPlace(dirs, found)
	if err != nil {
		return err
	}
	exploration, err := o.readExploration(last)
	if err != nil {
		return err
	}
	baseline, err := o.readBaseline(ctx, out, last, inPlace, settings)
	if err != nil {
		return err
	}
	if err := rejudge(ctx, out, last); err != nil {
		return err
	}
	earlier = earlier[max(0, len(earlier)-report.MostNights+1):]
	if err := refresh(ctx, out, "earlier nights", earlier...); err != nil {
		return err
	}

	if !inPlace {
		dir, err := outdir.Claim(o.Out, report.FileNames...)
		if err != nil {
			return err
		}
		defer func() {
			if err := dir.Release(); err != nil {
				out.Notef("%v", err)
			}
		}()
		if err := last.Gather(dir); err != nil {
			return exit.NoAnswer.With(err)
		}
	}
	merged, extras := last.Merge(), report.Extras{Earlier: nights.MergeEach(earlier), Exploration: exploration}
	merged.Sort()
	accept(merged, settings)
	extras.Qualify(merged)
	if baseline != nil {
		if extras.Comparison = baseline.Compare(merged); len(extras.Earlier) == 0 {
			extras.Earlier = baseline.Nights
		}
	}
	if err := errors.Join(report.WriteAll(o.Out, merged, extras), out.Answer(merged, extras)); err != nil {
		return exit.NoAnswer.With(err)
	}
	out.Notef(resultsAreIn, o.Out, report.HTMLFileName)
	return extras.Answer(merged).Code.Err()
}

// inPlace reports whether --out is the one run that is reported, named as such.
// Any other --out that touches what is read is an error.
func (o ReportOptions) inPlace(dirs []string, found []nights.Night) (bool, error) {
	if err := outdir.CheckInputs(o.Out, report.FileNames, o.Config); err != nil {
		return false, err
	}
	isOut := func(path string) bool {
		return outdir.Same(path, o.Out) || filepath.Base(path) == results.FileName && outdir.Same(filepath.Dir(path), o.Out)
	}
	isRun := func(run nights.Run) bool { return outdir.Same(run.Dir, o.Out) }
	if !slices.ContainsFunc(dirs, isOut) || !slices.ContainsFunc(slices.Concat(found...), isRun) {
		return false, outdir.CheckInputs(o.Out, report.FileNames, slices.Concat(dirs, pathsOf(found))...)
	}
	if last := found[len(found)-1]; len(last) > 1 || last[0].Shard != nil || !isRun(last[0]) {
		return false, fmt.Errorf("--out would overwrite %s, which is only part of the results: give it a folder of its own", o.Out)
	}
	if _, err := os.Stat(filepath.Join(o.Out, upgrade.FileName)); err == nil {
		return false, fmt.Errorf("%s holds an upgrade's decision, which a report by verdicts would erase: "+
			"give --out a folder of its own", o.Out)
	}
	return true, nil
}

// readExploration merges what the night's searches have found. It returns nil if its runs are no searches.
func (o ReportOptions) readExploration(night nights.Night) (*explore.Result, error) {
	var shards []*explore.Result
	for _, run := range night {
		found, err := explore.Read(run.Dir)
		if err != nil {
			return nil, err
		}
		shards = append(shards, found)
	}
	// Findings are merged by cause, so one component's would hide another's.
	var subjects []string
	for _, run := range night {
		subjects = append(subjects, run.Counted().Distinct(func(t *results.Trial) string {
			return fmt.Sprint(t.With, t.Workload, t.Kubernetes)
		})...)
	}
	switch shards = lo.Compact(shards); {
	case len(shards) == 0:
		return nil, nil
	case len(shards) < len(night):
		return nil, errors.New("only some of these runs have what explore found: report searches apart from other runs")
	case len(lo.Uniq(subjects)) > 1:
		return nil, errors.New("these searches differ in --with, --workload or --k8s: report each apart")
	case o.Baseline != "":
		return nil, errors.New("a search has no baseline: leave --baseline out")
	}
	return explore.Merge(shards...), nil
}

// readBaseline returns nil if none was asked for. A night is no part of its own baseline.
func (o ReportOptions) readBaseline(
	ctx context.Context, out *console.Console, night nights.Night, inPlace bool, settings *config.Config,
) (*compare.Baseline, error) {
	if o.Baseline == "" {
		return nil, nil
	}
	own := lo.Map(night, func(run nights.Run, _ int) string { return run.Dir })
	var found []nights.Night
	var err error
	if inPlace && !outdir.Same(o.Baseline, o.Out) {
		found, err = findBaseline(o.Baseline, own...)
	} else {
		found, err = findBaselineApart(o.Baseline, o.Out, own...)
	}
	if err != nil {
		return nil, err
	}
	return judgeBaseline(ctx, out, found, settings)
}

func rejudge(ctx context.Context, out *console.Console, night nights.Night) error {
	counts, err := night.Rejudge(ctx)
	if err != nil {
		return err
	}
	if n := counts.Changed.Load(); n > 0 {
		out.Notef("Trials whose history gives another outcome or verdict than was recorded: %d.", n)
	}
	if n := counts.NoHistory.Load(); n > 0 {
		out.Notef("Trials that have no history, and stay as they were recorded: %d.", n)
	}
	return nil
}
