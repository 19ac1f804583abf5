package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubewedge/wedge/internal/cli"
)

func commandsPage() string {
	p := newPage("Commands")
	p.paragraph("Data goes to stdout, and progress to stderr. `wedge completion bash` prints a script for shell completion; " +
		"there is one for zsh, fish and powershell too, and `wedge completion bash --help` says where to put it.")
	commands := leaves(cli.Root())
	var rows [][]string
	for _, cmd := range commands {
		rows = append(rows, []string{link(quoted(cmd.CommandPath()), cmd.CommandPath()), cmd.Short})
	}
	p.table([]string{"Command", "What it does"}, rows)
	for _, cmd := range commands {
		p.paragraph("## " + cmd.CommandPath())
		p.code("text", cmd.UseLine())
		p.paragraph(cmp.Or(cmd.Long, cmd.Short+"."))
		p.code("sh", strings.TrimSpace(strings.ReplaceAll(cmd.Example, "\n  ", "\n")))
		p.table([]string{"Flag", "Default", "Meaning"}, flagRows(cmd))
	}
	return p.String()
}

func leaves(cmd *cobra.Command) (all []*cobra.Command) {
	if !cmd.HasSubCommands() && !cmd.Hidden {
		return []*cobra.Command{cmd}
	}
	for _, child := range cmd.Commands() {
		all = append(all, leaves(child)...)
	}
	return all
}

func flagRows(cmd *cobra.Command) (rows [][]string) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(flag)
		name, preset := strings.TrimSpace("--"+flag.Name+" "+value), flag.DefValue
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		if slices.Contains([]string{"false", "0", "0s", "[]"}, preset) {
			preset = ""
		}
		if !flag.Hidden {
			rows = append(rows, []string{quoted(name), quoted(strings.Trim(preset, "[]")), usage})
		}
	})
	return rows
}
