package trial

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubewedge/wedge/internal/component"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/scenarios"
)

// SetApp puts the user's app in the ledger's place, or has the trial skipped if the scenario cannot take it.
// described is what the app's Describe gave. Call it before SetClock.
func (r *Request) SetApp(app *component.Component, described scenarios.App) {
	r.App, r.Result.Workload = &Component{app.Source, app.Set}, app.Name
	r.appBackend = outsideBackend(app)
	if fitted, err := r.Scenario.WithApp(described); err != nil {
		r.Unfit = err.Error()
	} else {
		r.Scenario = fitted
	}
	r.Result.Expected = expectedOfApp(r.Result.Expected)
}

// expectedOfApp keeps, of what is expected of the ledger, only what holds for any app: that it does no worse.
// Times, symptoms, evidence and staying within the grace all depend on the app's kind and on how fast it starts.
func expectedOfApp(ledger *results.Expected) *results.Expected {
	if ledger == nil {
		return nil
	}
	want := &results.Expected{Outcome: ledger.Outcome, AtLeast: true}
	rules := slices.DeleteFunc([]string{ledger.Rule, ledger.Also}, func(rule string) bool {
		return rule == "" || rule == results.DurableWrites // An app may never lose writes.
	})
	switch {
	case want.Outcome == scenarios.Unaffected:
		want.Outcome = scenarios.Recovered
	case want.Outcome == scenarios.Harmed && len(rules) == 0:
		want.Outcome = scenarios.Stuck
	case want.Outcome == scenarios.Harmed:
		want.Rule, want.Also = rules[0], append(rules, "")[1]
	}
	return want
}

func (t *Trial) loadApp() (err error) {
	if app := t.request.App; app != nil {
		t.app, err = component.LoadApp(app.Source, app.Set)
	}
	return err
}

// appTimeout is the time that the app has asked for, to install and start in.
func (t *Trial) appTimeout() time.Duration {
	if t.app == nil {
		return 0
	}
	return t.app.Ready.Timeout
}

func (t *Trial) installApp(ctx context.Context, site component.AppSite) (err error) {
	t.installedApp, err = t.installOne(ctx, t.app, component.AsApp(site))
	return err
}

// checkForStrays refuses an app with pods that wedge did not place and does not watch, and which hold its data.
func (t *Trial) checkForStrays() error {
	if t.installedApp == nil {
		return nil
	}
	return history.Look(t.history, func(v *history.View) error {
		for _, pod := range v.Pods.Sorted() {
			owner := metav1.GetControllerOf(pod)
			known := t.installedApp.Owns(pod) || pod.Labels[history.LabelWorkload] != ""
			if owner != nil && !known && len(history.ClaimsOf(pod)) > 0 {
				return testbed.Unsupported("pod %s has a claim, and its %s was made by an operator, so wedge can neither place it "+
					"nor judge its health; give what the operator makes under manifests instead", pod.Name, owner.Kind)
			}
		}
		return nil
	})
}
