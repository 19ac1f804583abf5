// Package console is how a run talks to its user, on the command line and in a Ginkgo suite alike.
package console

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"github.com/kubewedge/wedge/internal/base/suggest"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/internal/report"
)

// Streams are a command's standard input, output and error.
type Streams interface {
	InOrStdin() io.Reader
	OutOrStdout() io.Writer
	ErrOrStderr() io.Writer
}

// A Console prints data to standard output, and progress to standard error.
type Console struct {
	Streams
	// Format is the value of -o.
	Format string
}

// Notef prints a line of progress.
func (c *Console) Notef(format string, args ...any) {
	_, _ = fmt.Fprintf(c.ErrOrStderr(), format+"\n", args...)
}

// Confirm asks a question, and reports whether the user said yes before ctx ended.
func (c *Console) Confirm(ctx context.Context, question string) bool {
	_, _ = fmt.Fprint(c.ErrOrStderr(), question, " [y/N] ")
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(c.InOrStdin()).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}

// Print writes data as JSON, or else has text write it for people.
func (c *Console) Print(data any, text func(w io.Writer) error) error {
	if c.Format != "json" {
		return text(c.OutOrStdout())
	}
	encoder := json.NewEncoder(c.OutOrStdout())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(data)
}

// Printf writes data as JSON, or else the formatted text.
func (c *Console) Printf(data any, format string, args ...any) error {
	return c.Print(data, func(w io.Writer) error {
		_, err := fmt.Fprintf(w, format, args...)
		return err
	})
}

// Table writes data as JSON, or else the rows in columns. With no rows it leaves out the header too.
func (c *Console) Table(data any, rows [][]string, header ...string) error {
	if len(header) > 0 && len(rows) > 0 {
		rows = slices.Insert(rows, 0, header)
	}
	return c.Print(data, func(w io.Writer) error {
		columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		for _, row := range rows {
			_, _ = fmt.Fprintln(columns, strings.Join(row, "\t"))
		}
		return columns.Flush()
	})
}

// Answer prints what a run has found.
func (c *Console) Answer(r *results.Results, extras report.Extras) error {
	switch {
	case extras.Upgrade != nil:
		return c.Print(extras.Upgrade, func(w io.Writer) error { return report.Upgrade(w, r, extras.Upgrade) })
	case extras.Exploration != nil:
		return c.Print(extras.Exploration, func(w io.Writer) error {
			if c.Format == "markdown" {
				return report.Markdown(w, r, extras)
			}
			return report.Exploration(w, r, extras.Exploration)
		})
	case extras.Bisection != nil:
		return c.Print(extras.Bisection, func(w io.Writer) error { return report.Bisection(w, r, extras.Bisection) })
	}
	return c.Print(results.Answered{Results: r, Answer: extras.Answer(r)}, func(w io.Writer) error {
		if c.Format == "markdown" {
			return report.Markdown(w, r, extras)
		}
		width, _ := terminalSize(w)
		return errors.Join(report.Table(w, r, extras, width), report.Scorecard(w, r), report.Conclusion(w, r, extras))
	})
}

// An Enum is a flag with a fixed set of values.
type Enum struct {
	value *string
	Valid []string
}

// AddEnum adds such a flag. Its default is its first value.
func AddEnum(flags *pflag.FlagSet, value *string, name, short, usage string, valid ...string) {
	*value = valid[0]
	flags.VarP(&Enum{value, valid}, name, short, usage+": "+strings.Join(valid, ", "))
}

func (e *Enum) String() string { return *e.value }
func (e *Enum) Type() string   { return "string" }

func (e *Enum) Set(value string) error {
	if !slices.Contains(e.Valid, value) {
		return suggest.Unknown("value", value, e.Valid)
	}
	*e.value = value
	return nil
}
