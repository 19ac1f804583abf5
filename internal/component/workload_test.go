package component

import (
	"os"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/scenarios"
)

// writeApp saves a Workload whose text starts on line 5, and its manifests.
func writeApp(t *testing.T, text, manifests string) string {
	file := write(t, "", "app.yaml", manifests)
	text = "apiVersion: wedge/v1\nkind: Workload\nname: db\nmanifests: [app.yaml]\n" + text
	NewWithT(t).Expect(os.WriteFile(file, []byte(text), 0o644)).To(Succeed())
	return file
}

func describe(t *testing.T, text, manifests string, set ...string) (*scenarios.App, error) {
	app, err := LoadApp(writeApp(t, text, manifests), set)
	if err != nil {
		return nil, err
	}
	return app.Describe(t.Context(), nil, kubeversion.DefaultVersion)
}

const (
	web = `---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{image: web}]}}}}
`
	database = `---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: pg}
spec:
  replicas: 3
  template:
    metadata: {labels: {app: pg}}
    spec:
      affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: pg}}}]}}
      containers: [{image: pg}]
      volumes: [{name: backup, persistentVolumeClaim: {claimName: backup}}]
  volumeClaimTemplates: [{metadata: {name: data}, spec: {}}]
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: backup}, spec: {storageClassName: gp3}}
`
	migration = `---
{apiVersion: batch/v1, kind: Job, metadata: {name: migrate}, spec: {template: {spec: {restartPolicy: Never, containers: [{image: pg}]}}}}
`
	customResource = "---\n{apiVersion: example.com/v1, kind: Cluster, metadata: {name: pg}, spec: {instances: 3}}\n"
	operatorRole   = `---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: a}, rules: [{verbs: ["*"], resources: [statefulsets]}]}
`
)

func budget(spec string) string {
	return "---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: pg}, spec: {selector: {matchLabels: {app: pg}}, " + spec + "}}\n"
}

func TestTheControllerWithClaimsIsTheMainOne(t *testing.T) {
	g := NewWithT(t)
	const writes = `parameters: {table: a}
writes: {write: [sh, -c, 'put ${table} ${HOME} "$1"', sh, $(RECORD)], read: [get]}`
	g.Expect(describe(t, writes, migration+web+database+budget("minAvailable: 2"), "table=b")).To(Equal(&scenarios.App{
		Name: "db", Kind: "StatefulSet", Object: "pg", Replicas: 3, RollsOut: true, Disks: 4, Nodes: 3, Startup: 2 * time.Minute,
		Claims: []scenarios.AppClaim{{Name: "data-pg-0", Template: "data"}, {Name: "backup"}},
		Writes: &scenarios.Writes{Write: []string{"sh", "-c", `put b ${HOME} "$1"`, "sh", "$(RECORD)"}, Read: []string{"get"}},
	}))
	g.Expect(describe(t, "main: web", web+database)).To(And(HaveField("Object", "web"), HaveField("Claims", BeEmpty())))
	for _, spec := range []string{"minAvailable: 3", "minAvailable: 80%", "maxUnavailable: 0"} {
		g.Expect(describe(t, "", database+budget(spec))).To(HaveField("Undrainable", "PodDisruptionBudget pg"), spec)
	}
}

func TestAnAppThatCannotBeTestedIsRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"main: pq", database, `did you mean "pg"`},
		{"", migration, "no Deployment, StatefulSet or Pod that keeps running"},
		{"", customResource, "an operator would make the pods of Cluster pg"},
		{"", customResource + web + operatorRole, "an operator would make the pods of Cluster pg"},
		{"storage: {class: a}", web, ":5: "},
	} {
		NewWithT(t).Expect(describe(t, c[0], c[1])).Error().To(MatchError(ContainSubstring(c[2])))
	}
}

func TestEachKindOfFileIsSentToItsFlag(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Load(writeApp(t, "", web), nil)).Error().To(MatchError(HaveSuffix("give a workload to --workload")))
	g.Expect(LoadApp(write(t, "name: mine"), nil)).Error().To(MatchError(HaveSuffix("give a component to --with")))
}

func TestOnlyAComponentWithClaimsOfNoClassNeedsOne(t *testing.T) {
	const claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, spec: "
	for manifests, want := range map[string]bool{
		web: false, database: true, claim + "{}}": true, claim + "{storageClassName: ''}}": false, claim + "{volumeName: a}}": false,
		web + operatorRole: false, web + customResource: false, customResource + operatorRole: true,
	} {
		c := load(t, write(t, "name: mine\nmanifests: [a.yaml]", "a.yaml", manifests))
		NewWithT(t).Expect(c.NeedsClass(t.Context(), nil, kubeversion.DefaultVersion)).To(Equal(want), manifests)
	}
	for _, c := range remedies() {
		NewWithT(t).Expect(c.NeedsClass(t.Context(), nil, kubeversion.DefaultVersion)).To(BeFalse(), c.Name)
	}
}
