package kube

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/features"
)

func TestConfigReadsOnlyTheNamedFile(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	good, empty := filepath.Join(dir, "good"), filepath.Join(dir, "empty")
	g.Expect(os.WriteFile(empty, nil, 0o600)).To(Succeed())
	g.Expect(os.WriteFile(good, []byte(`{"apiVersion": "v1", "kind": "Config", "current-context": "c",
		"contexts": [{"name": "c", "context": {"cluster": "c"}}],
		"clusters": [{"name": "c", "cluster": {"server": "https://cluster.invalid"}}]}`), 0o600)).To(Succeed())
	t.Setenv("KUBECONFIG", good)

	g.Expect(Config(good)).To(And(HaveField("Host", "https://cluster.invalid"), HaveField("QPS", BeNumerically(">", 5))))
	for _, path := range []string{"", empty, filepath.Join(dir, "absent")} {
		g.Expect(Client(path)).Error().To(MatchError(ContainSubstring("kubeconfig")), "path %q", path)
	}
}

func TestInformersDoNotStreamLists(t *testing.T) {
	NewWithT(t).Expect(features.FeatureGates().Enabled(features.WatchListClient)).To(BeFalse())
}
