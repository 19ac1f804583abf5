package trial

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/scenarios"
)

func TestAClusterIsBareOnlyIfNothingButTheLedgerCanRun(t *testing.T) {
	const (
		header = "apiVersion: wedge/v1\nkind: Scenario\nname: a/b\nsummary: s\ndeadline: 1m\nsymptom: podRejected\n"
		ledger = "workload: {ledger: Deployment}\n"
		waits  = "steps: [wait: {for: 1m}]\n"
		own    = `{name: app, manifests: "{apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {containers: [{name: app, image: app}]}}"}`
	)
	for name, c := range map[string]struct {
		text    string
		request Request
		bare    bool
	}{
		"the ledger":              {ledger + waits, Request{Unattended: true}, true},
		"under a spec":            {ledger + waits, Request{}, false},
		"kept":                    {ledger + waits, Request{Unattended: true, Keep: true}, false},
		"with a component":        {ledger + waits, Request{Unattended: true, With: []Component{{}}}, false},
		"scaled by a patch":       {ledger + "steps: [patch: {kind: deploy, name: ledger, merge: {spec: {replicas: 0}}}]\n", Request{Unattended: true}, true},
		"changed by a patch":      {ledger + "steps: [patch: {kind: deploy, name: ledger, merge: {spec: {paused: true}}}]\n", Request{Unattended: true}, false},
		"with a role deleted":     {ledger + "steps: [delete: {kind: clusterrole, name: view}]\n", Request{Unattended: true}, false},
		"many of it":              {"workload: {ledger: StatefulSet, replicas: 30}\n" + waits, Request{Unattended: true}, false},
		"another workload":        {"workload: " + own + "\n" + waits, Request{Unattended: true}, false},
		"one that a step deploys": {ledger + "steps: [deploy: " + own + "]\n", Request{Unattended: true}, false},
	} {
		g := NewWithT(t)
		found, err := scenarios.Parse("test", []byte(header+c.text))
		g.Expect(err).NotTo(HaveOccurred())
		c.request.Scenario = found[0]
		g.Expect(c.request.Spec().Bare).To(Equal(c.bare), name)
	}
}
