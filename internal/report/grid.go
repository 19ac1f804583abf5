package report

import (
	"io"
	"slices"

	"github.com/kubewedge/wedge/internal/results"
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
		name := t.Subject().Name() + when(sets && len(t.With) > 0, " with "+components(t)) + when(where(t) != "", " on "+where(t))
		if _, ok := index[name]; !ok {
			index[name] = len(g.Rows)
			g.Rows = append(g.Rows, gridRow{Name: name, Cells: make([]results.Trials, len(g.Versions))})
		}
		g.Rows[index[name]].Cells[slices.Index(g.Versions, t.Kubernetes)] = group
	}
	return g
}

func (g grid) table() [][]string {
	table := [][]string{append([]string{"Scenario"}, g.Versions...)}
	for _, row := range g.Rows {
		line := []string{row.Name}
		for _, cell := range row.Cells {
			line = append(line, when(len(cell) > 0, cell.String()+when(cell.Verdict() == results.Fail, " (FAIL)")))
		}
		table = append(table, line)
	}
	return table
}

// Versions prints a Markdown table of outcomes by scenario and version.
func Versions(w io.Writer, r *results.Results) error {
	var p page
	p.lines(markdownTable(gridOf(r).table())...)
	_, err := io.WriteString(w, p.String())
	return err
}
