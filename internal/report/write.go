package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/kubewedge/wedge/internal/base/fsutil"
	"github.com/kubewedge/wedge/internal/explore"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/internal/regression/compare"
	"github.com/kubewedge/wedge/internal/regression/upgrade"
)

// The files that WriteAll always writes.
const (
	HTMLFileName    = "report.html"
	SummaryFileName = "summary.md"
)

// FileNames lists every file that WriteAll may write or remove.
var FileNames = []string{HTMLFileName, SummaryFileName, compare.FileName, upgrade.FileName, explore.FileName}

// WriteAll writes the results with their answer, the HTML report, the Markdown
// summary and the extras' JSON into the folder that holds the trials' histories.
func WriteAll(dir string, r *results.Results, extras Extras) error {
	if err := (results.Answered{Results: r, Answer: extras.Answer(r)}).Write(dir); err != nil {
		return err
	}
	if found := extras.Exploration; found != nil {
		if err := found.WriteFiles(dir); err != nil {
			return err
		}
	}
	html, err := renderHTML(dir, r, extras)
	if err != nil {
		return fmt.Errorf("rendering %s: %w", HTMLFileName, err)
	}
	return errors.Join(
		fsutil.WriteAtomic(filepath.Join(dir, HTMLFileName), html, 0o644),
		fsutil.WriteAtomic(filepath.Join(dir, SummaryFileName), []byte(summary(r, extras)), 0o644),
		writeJSON(filepath.Join(dir, compare.FileName), extras.Comparison),
		writeJSON(filepath.Join(dir, upgrade.FileName), extras.Upgrade),
		writeJSON(filepath.Join(dir, explore.FileName), extras.Exploration),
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
	return fsutil.WriteAtomic(path, append(data, '\n'), 0o644)
}

// mostSummary leaves room in the 65,536 characters of a GitHub issue.
const mostSummary = 60_000

// summary is the Markdown for a CI job's page, the most important first.
func summary(r *results.Results, extras Extras) string {
	s := assess(r, extras)
	all := []section{{Text: s.totals()}}
	if a := extras.Upgrade; a != nil {
		all = append(append(all, upgradeNotes(a)...), section{Heading: "Side by side", Table: sideBySide(r, a)})
	}
	if c := extras.Comparison; c != nil {
		all = append(append(all, section{Text: changeTotals(c)}, changesTable(c)), caveats(c)...)
	}
	if found := extras.Exploration; found != nil {
		sections := explorationSections(r, found)
		all = append(sections[1:], sections[0])
	} else if all = append(all, s.notes()...); extras.Upgrade == nil {
		all = append(all, scorecard(r), section{Heading: "Outcomes", Table: s.outcomes()}, downtimes(r.Counted()))
	}
	text := "## wedge: " + literal(s.answer.Summary) + "\n" + strings.Join(markdown(all...), "\n") + "\n"
	if len(text) > mostSummary {
		text = text[:strings.LastIndexByte(text[:mostSummary], '\n')+1] + "\nThe rest is in `" + HTMLFileName + "`.\n"
	}
	return text
}
