package existing

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/infra"
)

func twoContexts(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "kubeconfig")
	NewWithT(t).Expect(os.WriteFile(path, []byte(`
current-context: production
contexts:
  - {name: production, context: {cluster: production, user: admin}}
  - {name: staging, context: {cluster: staging, user: tester}}
clusters:
  - {name: production, cluster: {server: "https://production.invalid"}}
  - {name: staging, cluster: {server: "https://staging.invalid"}}
users:
  - {name: admin, user: {token: admin}}
  - {name: tester, user: {token: tester}}
`), 0o600)).To(Succeed())
	return path
}

func TestNothingIsImplied(t *testing.T) {
	path := twoContexts(t)
	t.Setenv("KUBECONFIG", path)
	for want, options := range map[string]Options{
		"needs --kubeconfig":        {},
		"choose one with --context": {Kubeconfig: path},
		`no context "stage"`:        {Kubeconfig: path, Context: "stage"},
		"reading the kubeconfig":    {Kubeconfig: path + ".absent"},
		"not an image repository":   {Kubeconfig: path, Context: "staging", ImageRepo: "team/wedge"},
	} {
		NewWithT(t).Expect(New(options)).Error().To(MatchError(ContainSubstring(want)))
	}
}

func TestTrialsKubeconfigHasOnlyTheChosenContext(t *testing.T) {
	g := NewWithT(t)
	chosen, config, err := loadContext(twoContexts(t), "staging")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(config.Host).To(Equal("https://staging.invalid"))
	path := filepath.Join(t.TempDir(), "new", "kubeconfig")
	g.Expect(writeKubeconfig(path, chosen, "wedge-one")).To(Succeed())
	g.Expect(os.ReadFile(path)).To(And(ContainSubstring("namespace: wedge-one"), Not(ContainSubstring("production")), Not(ContainSubstring("admin"))))
	g.Expect(os.Stat(path)).To(HaveField("Mode()", os.FileMode(0o600)))
}

func TestWhatOnlyAClustersMakerCanArrangeIsUnsupported(t *testing.T) {
	g := NewWithT(t)
	p, err := New(Options{Kubeconfig: twoContexts(t), Context: "staging", ImageRepo: "registry.invalid"})
	g.Expect(err).NotTo(HaveOccurred())
	for _, spec := range []infra.Spec{
		{Settings: infra.Settings{FeatureGates: map[string]bool{"A": true}}},
		{Disks: &infra.Disks{Provisioner: "mine"}},
		{Groups: []infra.NodeGroup{{Count: 1, AttachLimit: 1}}},
		{Groups: []infra.NodeGroup{{Count: 1, HostnameSuffix: "-x"}}},
		{Groups: []infra.NodeGroup{{Count: 1, DriverStopped: true}}},
	} {
		g.Expect(p.Check(t.Context(), spec)).To(MatchError(errors.ErrUnsupported))
	}
}
