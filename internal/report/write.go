package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/kubewedge/wedge/internal/atomicfile"
	"github.com/kubewedge/wedge/internal/compare"
	"github.com/kubewedge/wedge/internal/exit"
	"github.com/kubewedge/wedge/internal/results"
	"github.com/kubewedge/wedge/internal/upgrade"
)

// The files that WriteAll always writes.
const (
	HTMLFileName    = "report.html"
	SummaryFileName = "summary.md"
)

// FileNames lists every file that WriteAll may write or remove.
var FileNames = []string{HTMLFileName, SummaryFileName, compare.FileName, upgrade.FileName}

// Extras are what a report can show besides a run's own results.
type Extras struct {
	Comparison *compare.Comparison
	Upgrade    *upgrade.Answer
	// Earlier nights, the oldest first, give the trend.
	Earlier []*results.Results
}

// WriteAll writes the HTML report, the Markdown summary and the extras' JSON
// into the folder that holds the results and their histories.
func WriteAll(dir string, r *results.Results, extras Extras) error {
	html, err := renderHTML(dir, r, extras)
	if err != nil {
		return fmt.Errorf("rendering %s: %w", HTMLFileName, err)
	}
	return errors.Join(
		atomicfile.Write(filepath.Join(dir, HTMLFileName), html, 0o644),
		atomicfile.Write(filepath.Join(dir, SummaryFileName), []byte(summary(r, extras)), 0o644),
		writeJSON(filepath.Join(dir, compare.FileName), extras.Comparison),
		writeJSON(filepath.Join(dir, upgrade.FileName), extras.Upgrade),
	)
}

// writeJSON removes the file if there is no value, lest an earlier answer pass for this one.
func writeJSON[T any](path string, value *T) error {
	if value == nil {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(path, append(data, '\n'), 0o644)
}

// A headline is the answer to whatever was asked.
type headline struct {
	Code exit.Code
	Text string
}

func headlineOf(r *results.Results, extras Extras) headline {
	switch {
	case extras.Upgrade != nil:
		return headline{extras.Upgrade.ExitCode(), decision(extras.Upgrade)}
	case extras.Comparison != nil:
		return headline{extras.Comparison.ExitCode(), finding(extras.Comparison)}
	case r.ExitCode() == exit.Failed:
		return headline{exit.Failed, count(len(r.Counted().Where(failed)), "trial") + " failed"}
	case r.ExitCode() == exit.NoAnswer:
		return headline{exit.NoAnswer, "No answer"}
	default:
		return headline{exit.OK, "No trial failed"}
	}
}
