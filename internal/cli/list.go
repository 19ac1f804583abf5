package cli

import (
	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/kubewedge/wedge/internal/component"
	"github.com/kubewedge/wedge/internal/report"
	"github.com/kubewedge/wedge/scenarios"
)

type listed struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
}

func listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "list [NAME|FAMILY|FILE|DIR ...]",
		Short:             "List the scenarios, or the built-in components",
		ValidArgsFunction: completeScenarios,
	}
	out := addOutput(cmd)
	components := cmd.Flags().Bool("components", false, "list the built-in components instead")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		chosen, err := scenarios.Load(args...)
		if err != nil {
			return err
		}
		if len(args) == 0 {
			chosen = scenarios.All()
		}
		entries := listScenarios(chosen)
		if *components {
			entries = listComponents()
		}
		rows := lo.Map(entries, func(e listed, _ int) []string { return []string{e.Name, report.Plain(e.Summary)} })
		return out.Table(entries, rows)
	}
	return cmd
}

func listScenarios(all []*scenarios.Scenario) []listed {
	return lo.Map(all, func(s *scenarios.Scenario, _ int) listed { return listed{s.Name, s.Summary} })
}

func listComponents() []listed {
	return lo.Map(component.Builtin(), func(c *component.Component, _ int) listed { return listed{c.Name, c.Summary} })
}

func completeScenarios(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return completions(listScenarios(scenarios.All())), cobra.ShellCompDirectiveDefault
}

func completeComponents(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return completions(listComponents()), cobra.ShellCompDirectiveDefault
}

func completions(entries []listed) []cobra.Completion {
	return lo.Map(entries, func(e listed, _ int) cobra.Completion { return cobra.CompletionWithDesc(e.Name, e.Summary) })
}
