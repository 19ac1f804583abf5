package report

import (
	"html"
	"path/filepath"
	"strings"

	"github.com/kubewedge/wedge/internal/atomicfile"
	"github.com/kubewedge/wedge/internal/results"
)

// The files that WriteAll writes.
const (
	HTMLFileName    = "report.html"
	SummaryFileName = "summary.md"
)

// Extras are what a report can show besides a run's own results.
type Extras struct{}

// WriteAll writes the HTML report and the Markdown summary into the folder that holds the results.
func WriteAll(dir string, r *results.Results, extras Extras) error {
	var table, summary strings.Builder
	if err := Table(&table, r, 0); err != nil {
		return err
	}
	if err := Versions(&summary, r); err != nil {
		return err
	}
	if err := atomicfile.Write(filepath.Join(dir, SummaryFileName), []byte(summary.String()), 0o644); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, HTMLFileName), []byte("<!doctype html><pre>"+html.EscapeString(table.String())), 0o644)
}
