package scenarios

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/model/condition"
	"github.com/kubewedge/wedge/internal/model/history"
)

// Assert checks a condition: now, and then at every change while its steps run and its wait lasts.
type Assert struct {
	// Name is that of the rule which the trial breaks if the condition does not hold.
	Name string `yaml:"name"`
	// That is the condition.
	That Condition `yaml:"that"`
	// During are steps to run meanwhile, before the wait.
	During []Step `yaml:"during,omitempty"`
	Wait   `yaml:",inline"`
}

// builtInRules are the judge's, whose tests hold this list to its own.
var builtInRules = []string{
	"single-writer", "safe-detach", "durable-writes", "no-leaked-disks", "private-data", "calm-bystander",
}

// OwnRules names the rules that the scenario's assertions add to the built-in ones.
func (s *Scenario) OwnRules() []string {
	return lo.Uniq(lo.Map(actionsOf[*Assert](s), func(a *Assert, _ int) string { return a.Name }))
}

func (a *Assert) check(v *validator, at string) {
	if v.name(at+".name", a.Name); slices.Contains(builtInRules, a.Name) {
		v.fail(at+".name", "%s is a built-in rule; choose another name", a.Name)
	}
	v.required(at+".that", string(a.That))
	v.condition(at+".that", a.That)
	v.steps(at+".during", a.During)
	if a.Wait != (Wait{}) {
		a.Wait.check(v, at)
	}
}

func (a *Assert) inner() []Step { return a.During }

func (a *Assert) conditions() []Condition { return []Condition{a.That, a.Until} }

func (a *Assert) needs(in *Injector) error { return in.canSee(a.conditions()...) }

func (a *Assert) inject(ctx context.Context, in *Injector) (confirm, error) {
	that, err := in.compile(ctx, a.That)
	if err != nil {
		return nil, err
	}
	var lookAgain func() error
	if reads := condition.ReadsOf(a.That); reads.Mounts || reads.Disks {
		lookAgain = func() error { return in.Surveyor.Survey(ctx, reads) }
	}
	watch := watchCondition(in.History, that, lookAgain)
	err = in.Run(ctx, a.During)
	if err == nil && a.Wait != (Wait{}) {
		_, err = a.pass(ctx, in, func() bool { return watch.why != "" })
	}
	if err == nil && (len(a.During) > 0 || a.Wait != Wait{}) {
		err = in.survey(ctx, a.That)
	}
	lasted, why, blind := watch.end()
	err = cmp.Or(err, blind)
	// What was seen to break is harm, even if a step then failed.
	if why != "" {
		message := fmt.Sprintf("the assertion %s failed after %s: %s", a.Name, lasted, why)
		in.History.Append(history.Record{Check: &history.Check{Rule: a.Name, Message: message}})
		return proven("%s", message), err
	}
	if err == nil {
		in.History.Append(history.Record{Check: &history.Check{Rule: a.Name, Held: true}})
	}
	return proven("%s held for %s", a.Name, lasted), err
}
