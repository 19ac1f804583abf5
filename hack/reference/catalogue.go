package main

import (
	"fmt"
	"strings"

	"github.com/kubewedge/wedge/internal/component"
	"github.com/kubewedge/wedge/internal/model/condition"
	"github.com/kubewedge/wedge/scenarios"
)

func cataloguePage() string {
	p := newPage("Catalogue")
	all := scenarios.All()
	p.paragraph(fmt.Sprintf("The %d built-in scenarios, and what each expects. "+
		"`wedge explain NAME` gives the mechanism and the fixes.", len(all)))
	var rows [][]string
	for i, s := range all {
		name := fmt.Sprintf("[`%s`](../../scenarios/%[1]s.yaml)", s.Name)
		rows = append(rows, []string{name, s.Summary, expected(s, false), expected(s, true)})
		if i == len(all)-1 || all[i+1].Family() != s.Family() {
			p.paragraph("## " + s.Family())
			p.table([]string{"Scenario", "What happens", "On stock Kubernetes", "With a component"}, rows)
			rows = nil
		}
	}
	p.paragraph("## Built-in components")
	for _, c := range component.Builtin() {
		rows = append(rows, []string{quoted(c.Name), c.Summary})
	}
	p.table([]string{"`--with`", "What it does"}, rows)
	return p.String()
}

func expected(s *scenarios.Scenario, withComponent bool) string {
	var all []string
	for _, e := range s.Expect {
		if when := strings.TrimSpace(quoted(e.With) + " " + quoted(e.Kubernetes)); (e.With != "") == withComponent {
			all = append(all, strings.TrimPrefix(when+": "+e.String(), ": "))
		}
	}
	return strings.Join(all, "<br>")
}

func conditionsPage() string {
	p := newPage("Conditions")
	p.paragraph("A scenario's `precondition`, `symptom`, `health` and `wait.until` are " +
		"[CEL](https://cel.dev) expressions over these names.")
	p.paragraph("## Named conditions")
	var rows [][]string
	for _, named := range condition.Names() {
		rows = append(rows, []string{quoted(named.Name), named.Summary})
	}
	p.table([]string{"Name", "True when"}, rows)

	p.paragraph("## Objects")
	p.paragraph("Kubernetes' objects are as the API serves them. " +
		"An expression that fails, as on a field that an object lacks, does not hold.")
	rows = nil
	for _, variable := range condition.Variables() {
		rows = append(rows, []string{quoted(variable.Name), variable.Summary})
	}
	p.table([]string{"Name", "What it holds"}, rows)
	return p.String()
}
