package report

import (
	"io"
	"slices"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/internal/outcome/results"
)

// A grid has a row for each scenario and a column for each version.
type grid struct {
	Versions []string
	Rows     []gridRow
}

type gridRow struct {
	Name string
	// Cells are empty where nothing was run.
	Cells []results.Trials
}

func gridOf(r *results.Results) grid {
	all := r.Counted()
	g := grid{Versions: slices.SortedFunc(slices.Values(all.Distinct(version)), results.CompareVersions)}
	where, sets := whereIn(all), len(all.Distinct(components)) > 1
	index := map[string]int{}
	for _, group := range all.Repeats() {
		t := group[0]
		name := t.Subject().Name() + when(sets && len(t.With) > 0, " with "+components(t)) +
			when(where(t) != "", " on "+where(t))
		if _, ok := index[name]; !ok {
			index[name] = len(g.Rows)
			g.Rows = append(g.Rows, gridRow{Name: name, Cells: make([]results.Trials, len(g.Versions))})
		}
		g.Rows[index[name]].Cells[slices.Index(g.Versions, t.Kubernetes)] = group
	}
	return g
}

func (s assessed) outcomes() [][]string {
	g := gridOf(s.Results)
	table := [][]string{append([]string{"Scenario"}, g.Versions...)}
	for _, row := range g.Rows {
		line := []string{row.Name}
		for _, cell := range row.Cells {
			mark := s.mark(cell)
			line = append(line, when(len(cell) > 0, cell.String()+when(mark != "", " ("+mark+")")))
		}
		table = append(table, line)
	}
	return table
}

// Versions prints a Markdown table of outcomes by scenario and version.
func Versions(w io.Writer, r *results.Results) error {
	return writeLines(w, markdownTable(assess(r, Extras{}).outcomes()))
}

// Markdown prints that table, and below it the answer unless that is a plain pass.
func Markdown(w io.Writer, r *results.Results, extras Extras) error {
	if extras.Exploration != nil {
		_, err := io.WriteString(w, summary(r, extras))
		return err
	}
	s := assess(r, extras)
	answer := when(extras.Comparison != nil || s.answer.Code != exit.OK, s.answer.Summary+".")
	all := []section{{Table: s.outcomes(), Text: answer}}
	if c := extras.Comparison; c != nil {
		all = append(all, changeNotes(c)...)
	}
	all = append(all, list(uncheckedHeading, unchecked(r.Counted())), downtimes(r.Counted()))
	return writeLines(w, markdown(all...))
}

// MostNights is two weeks, which is as many columns as stay readable.
const MostNights = 14

// A trend has a row for each thing that the last night tried, and a column for each night.
type trend struct {
	Nights []string
	Rows   []trendRow
}

type trendRow struct {
	Name   string
	Points []point
}

type point struct {
	Trials results.Trials
	// Seconds is the median recovery, and Height its percentage of the row's longest.
	Seconds, Height float64
}

func trendOf(earlier []*results.Results, last *results.Results) *trend {
	if len(earlier) == 0 {
		return nil
	}
	nights := append(slices.Clone(earlier[max(0, len(earlier)-MostNights+1):]), last)
	t := &trend{}
	var byName []map[string]results.Trials
	for _, night := range nights {
		t.Nights = append(t.Nights, when(!night.Started.IsZero(), night.Started.UTC().Format("2 Jan 15:04")))
		byName = append(byName, night.Counted().ByName())
	}
	where := whereIn(last.Counted())
	name := func(t *results.Trial) string { return t.Subject().String() + when(where(t) != "", " ("+where(t)+")") }
	for _, like := range lo.UniqBy(slices.Concat(last.Counted().Repeats()...), name) {
		row, longest := trendRow{Name: name(like)}, 1.0
		for _, night := range byName {
			trials := night[like.Subject().Name()].Where(func(t *results.Trial) bool {
				return t.Environment() == like.Environment() && t.Minor() == like.Minor()
			}).Nearest(like.Kubernetes)
			p := point{Trials: trials, Seconds: trials.Recovery()}
			row.Points, longest = append(row.Points, p), max(longest, p.Seconds)
		}
		for i := range row.Points {
			row.Points[i].Height = 100 * row.Points[i].Seconds / longest
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}
