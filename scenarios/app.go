package scenarios

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/samber/lo"
)

// An App is the user's own app, as far as a scenario must know it. wedge reads this from a Workload file.
type App struct {
	Name string
	// Kind, Object and Replicas are those of the main controller, which stands in for the ledger's.
	Kind, Object string
	Replicas     int
	// Claims are those of its first pod.
	Claims []AppClaim
	// RollsOut is set if it replaces its pods when their template changes.
	RollsOut bool
	// Disks counts the volumes of the whole app, and Nodes is how many its pods insist on.
	Disks, Nodes int
	// ApartBy is a label of nodes, other than their name, in which its replicas must differ.
	ApartBy string
	// Undrainable names a PodDisruptionBudget that allows no eviction.
	Undrainable string
	// Startup is how much longer than the ledger it may take to start.
	Startup time.Duration
	Writes  *Writes
}

// An AppClaim is a claim of an App.
type AppClaim struct {
	Name string
	// Template is the one of a StatefulSet that it is made from, if any.
	Template string
}

// canary is what the catalogue calls a workload that only shows the cluster to work.
const canary = "canary"

// WithApp returns a copy of the scenario in which the app has the ledger's place. The
// error says why there can be none. For the control, call it on [Scenario.WithoutFault].
func (s *Scenario) WithApp(app App) (*Scenario, error) {
	fitted := new(Scenario)
	data, err := json.Marshal(s)
	if err := cmp.Or(err, json.Unmarshal(data, fitted)); err != nil {
		return nil, err
	}
	fitted.Control = Control{}
	subjects := fitted.subjects()
	if len(subjects) == 0 {
		return nil, errors.New("it has no ledger for the app to replace")
	}
	f := fitting{Scenario: fitted, app: app, ledger: *subjects[0], name: app.Name}
	if slices.ContainsFunc(slices.Collect(fitted.Workloads()), func(w *Workload) bool { return w.Name == app.Name }) {
		f.name = f.ledger.Name
	}
	for _, w := range subjects {
		if err := f.mayReplace(w); err != nil {
			return nil, err
		}
		if len(w.Claims) > len(f.ledger.Claims) {
			return nil, errors.New("it deploys the ledger again with more claims")
		}
	}
	f.pairClaims()
	if err := f.fitSteps(); err != nil {
		return nil, err
	}
	if err := f.rename(); err != nil {
		return nil, err
	}
	for _, w := range subjects {
		w.Name, w.App, w.Replicas, w.Claims = f.name, &f.app, app.Replicas, f.claimsLike(w.Claims)
	}
	f.addNodes()
	fitted.Deadline += app.Startup
	return fitted, nil
}

// subjects are the ledger that the scenario is about, each time that it is deployed.
func (s *Scenario) subjects() []*Workload {
	ledgers := lo.Filter(slices.Collect(s.Workloads()), func(w *Workload, _ int) bool {
		return w.Ledger != "" && w.Name != canary
	})
	if len(ledgers) == 0 {
		return nil
	}
	name := lo.FindOrElse(ledgers, ledgers[0], func(w *Workload) bool { return w.Name == defaultWorkload }).Name
	return lo.Filter(ledgers, func(w *Workload, _ int) bool { return w.Name == name })
}

// A fitting puts an app into a scenario.
type fitting struct {
	*Scenario
	app App
	// ledger is the workload as the scenario had it, and name is what it is called from now on.
	ledger Workload
	name   string
	// claims maps the names of the ledger's claims to those of the app's.
	claims map[string]string
}

// claimsLike gives the app's claims the settings of the ledger's, in order. Any that are left over take after the last.
func (f *fitting) claimsLike(ledger Claims) Claims {
	claims := make(Claims, len(f.app.Claims))
	for i, own := range f.app.Claims {
		if i < len(ledger) {
			claims[i] = ledger[i]
		} else if len(ledger) > 0 {
			claims[i] = ledger[len(ledger)-1]
			claims[i].Volume, claims[i].Size = "", ""
		}
		// A step that grows the claim counts on the size that it had.
		if claims[i].Name = own.Name; i < len(ledger) && slices.Contains(f.Requires.Driver, Expands) {
			claims[i].Size = cmp.Or(claims[i].Size, "1Gi")
		}
	}
	return claims
}

// addNodes gives pods that keep apart as many nodes to spare as the ledger had.
func (f *fitting) addNodes() {
	extra := max(0, f.app.Nodes-1)
	usable := func(group string) bool { return f.ledger.Group == "" || f.ledger.Group == group }
	for i, group := range f.Nodes {
		// A component is to fill an empty group.
		if usable(group.Group) && (group.Count > 0 || len(f.Requires.With) == 0) {
			f.Nodes[i].Count += extra
		}
	}
	for _, resize := range actionsOf[*ResizeGroup](f.Scenario) {
		if usable(resize.Group) && resize.To > 0 {
			resize.To += extra
		}
	}
}
