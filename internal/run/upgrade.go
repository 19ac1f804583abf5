package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/component"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/internal/regression/upgrade"
	"github.com/kubewedge/wedge/internal/report"
	"github.com/kubewedge/wedge/internal/support/diagnose"
	"github.com/kubewedge/wedge/internal/support/dump"
	"github.com/kubewedge/wedge/scenarios"
)

// UpgradeOptions are the flags that only wedge upgrade has.
type UpgradeOptions struct {
	From, To Side
	// Like has dumps of a cluster. The scenarios that cannot touch it are left out.
	Like    []string
	InPlace bool
}

// resolve reads NAME@VERSION under --from or --to as a component. Two sides that
// differ in their components need no version of Kubernetes, and then have the default one.
func (o *UpgradeOptions) resolve() error {
	for _, side := range []*Side{&o.From, &o.To} {
		if component.BuiltinName(side.Kubernetes) != "" {
			side.With, side.Kubernetes = append(slices.Clone(side.With), side.Kubernetes), ""
		}
	}
	neither := o.From.Kubernetes == "" && o.To.Kubernetes == ""
	alike := slices.Equal(o.From.With, o.To.With) && slices.Equal(o.From.Set, o.To.Set)
	if neither && alike || !neither && (o.From.Kubernetes == "" || o.To.Kubernetes == "") {
		return errors.New("give --from and --to: the Kubernetes versions before and after the upgrade, " +
			"or two versions of a built-in component, each as NAME@VERSION")
	}
	return nil
}

// Upgrade runs scenarios on both sides of an upgrade, upgrades a running cluster, and says go or no-go.
func (r *Run) Upgrade(ctx context.Context, o UpgradeOptions, selectors []string) (extras report.Extras, err error) {
	if err := o.resolve(); err != nil {
		return extras, err
	}
	sides := make([]job, 2)
	for i, side := range []Side{o.From, o.To} {
		versions, err := r.Provider.Versions(ctx, nonEmpty(side.Kubernetes)...)
		if err != nil {
			return extras, err
		}
		if sides[i], err = r.side(ctx, side, versions[0]); err != nil {
			return extras, err
		}
	}
	before, after := &sides[0], &sides[1]
	if before.version == after.version {
		// Several words can name one version of a built-in component, and its Source is the same for all.
		same := func(a, b *component.Component) bool { return a.Source == b.Source }
		if slices.EqualFunc(before.with, after.with, same) && slices.Equal(o.From.Set, o.To.Set) {
			return extras, fmt.Errorf("both sides are %s with the same components; there is nothing to compare", before.version)
		}
		before.variant, after.variant = "before", "after"
	}
	check := upgrade.Check{Repeat: r.Repeat, Excuse: excuses(r.config)}
	check.From, _ = kubeversion.Parse(before.version) // A job has a full version.
	check.To, _ = kubeversion.Parse(after.version)
	check.FromWith, check.ToWith = lo.Difference(o.From.With, o.To.With)
	if err := r.chooseForUpgrade(&check, o, selectors, componentsOf(sides)); err != nil {
		return extras, err
	}
	if err := r.checkInputs(check.Scenarios, sides, o.Like...); err != nil {
		return extras, err
	}
	if len(o.Like) > 0 {
		if err := r.narrow(ctx, &check, o.Like); err != nil {
			return extras, err
		}
	}
	if len(check.InPlace) > 0 && len(o.To.With)+len(o.To.Set) > 0 {
		check.LeftOut = append(check.LeftOut, upgrade.Family+": the running cluster keeps the components that it started with")
	}
	if len(check.Scenarios)+len(check.InPlace) == 0 {
		return extras, fmt.Errorf("there is nothing to run: %s", check.LeftOut[0])
	}

	made := repeats{}
	extras.Upgrade, err = check.Run(ctx, func(ctx context.Context, batch []upgrade.Job) (results.Trials, error) {
		var jobs []job
		for _, one := range batch {
			jobs = append(jobs, made.next(one.Scenario, map[bool]*job{false: before, true: after}[one.Upgraded]))
		}
		// Only the first batch leaves its clusters.
		before.keep, after.keep = false, false
		return pointers(r.trials(ctx, jobs))
	})
	return extras, err
}

// chooseForUpgrade takes selectors as wedge run does, except that the name upgrade asks only for the upgrades in place.
func (r *Run) chooseForUpgrade(c *upgrade.Check, o UpgradeOptions, args []string, with []*component.Component) (err error) {
	others := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == upgrade.Family })
	if len(args)+len(r.config.Scenarios) == 0 {
		c.Scenarios = catalogueFor(with)
	} else if len(args) == 0 || len(others) > 0 {
		if c.Scenarios, err = r.load(others); err != nil {
			return err
		}
	}
	if !o.InPlace {
		c.LeftOut = append(c.LeftOut, upgrade.Family+": no running cluster was upgraded, because of --in-place=false")
	} else if c.InPlace, err = upgrade.InPlaceScenarios(c.From, c.To); errors.Is(err, upgrade.ErrNotAnUpgrade) {
		c.LeftOut = append(c.LeftOut, upgrade.Family+": "+err.Error())
	} else if err != nil {
		return err
	}
	unasked := slices.DeleteFunc(catalogueFor(with), func(builtin *scenarios.Scenario) bool {
		return slices.ContainsFunc(c.Scenarios, func(chosen *scenarios.Scenario) bool { return chosen.Name == builtin.Name })
	})
	if len(unasked) > 0 {
		c.LeftOut = append(c.LeftOut, fmt.Sprintf("%d of the catalogue's scenarios: not asked for", len(unasked)))
	}
	return nil
}

// catalogueFor also has the scenarios that were written for any of these components.
func catalogueFor(with []*component.Component) []*scenarios.Scenario {
	names := lo.Map(with, func(c *component.Component, _ int) string { return c.Name })
	return lo.Filter(scenarios.All(), func(s *scenarios.Scenario, _ int) bool {
		return len(s.Requires.With) == 0 || lo.Some(names, s.Requires.With)
	})
}

// narrow leaves out the scenarios that the dump shows cannot happen in its cluster.
func (r *Run) narrow(ctx context.Context, c *upgrade.Check, dumps []string) error {
	d, err := dump.Read(ctx, r.console.InOrStdin(), dumps...)
	if err != nil {
		return err
	}
	for _, warning := range d.Warnings {
		r.console.Notef("%s", report.Plain(warning))
	}
	if v, err := kubeversion.Parse(d.Version()); err == nil && v.Minor != c.From.Minor {
		r.console.Notef("The dump is of Kubernetes %s, but --from is %s.", v, c.From)
	}
	var kept []*scenarios.Scenario
	for i, exposed := range diagnose.Exposure(d, c.Scenarios) {
		if exposed.Touches {
			kept = append(kept, c.Scenarios[i])
		} else {
			c.LeftOut = append(c.LeftOut, exposed.Scenario+": "+exposed.Reason)
		}
	}
	c.Scenarios = kept
	return nil
}
