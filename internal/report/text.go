// Package report shows results: in a terminal, as Markdown and as one HTML file.
// Whatever a cluster said stays text in each of them.
package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
)

// Plain makes text from a cluster safe to print as one line of a terminal or a
// CI log: white space is folded, and other invisible characters are spelled out.
func Plain(text string) string {
	var b strings.Builder
	for _, r := range strings.Join(strings.Fields(text), " ") {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	// GitHub's runner obeys ##[command] anywhere in a line, and ::command:: at its start.
	plain := strings.ReplaceAll(b.String(), "##[", "## [")
	if rest, ok := strings.CutPrefix(plain, "::"); ok {
		return ": :" + rest
	}
	return plain
}

// cells measures text the same way in every locale.
var cells = &runewidth.Condition{StrictEmojiNeutral: true}

// fit cuts text to a width. A width of zero or less is no limit.
func fit(text string, width int) string {
	if width <= 0 {
		return text
	}
	return cells.Truncate(text, width, "...")
}

// align pads the columns of a table, and returns its lines.
func align(rows [][]string) []string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], cells.StringWidth(Plain(cell)))
		}
	}
	var lines []string
	for _, row := range rows {
		var padded []string
		for i, cell := range row {
			if widths[i] > 0 {
				padded = append(padded, cells.FillRight(Plain(cell), widths[i]))
			}
		}
		lines = append(lines, strings.Join(padded, "  "))
	}
	return lines
}

// A page collects the lines for a terminal.
type page struct{ strings.Builder }

func (p *page) lines(lines ...string) {
	for _, line := range lines {
		p.WriteString(strings.TrimRight(line, " ") + "\n")
	}
}

// section adds a heading and its items, unless there are none.
func (p *page) section(heading string, items []string) {
	if len(items) == 0 {
		return
	}
	p.lines("", heading+":")
	for _, item := range items {
		p.lines("  " + Plain(item))
	}
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// when is text if the condition holds, and otherwise empty.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
