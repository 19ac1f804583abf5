package binaries

import (
	"archive/zip"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"
)

// withModules has a proxy on loopback, at which every version of Karpenter has the same few files.
func withModules(t *testing.T) *Cache {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		root := strings.TrimSuffix(strings.Replace(r.URL.Path[1:], "/@v/", "@", 1), ".zip")
		archive := zip.NewWriter(w)
		for _, name := range []string{"charts/karpenter/Chart.yaml", "pkg/apis/crds/nodepools.yaml"} {
			lo.Must(archive.Create(root + "/" + name))
		}
		lo.Must0(archive.Close())
	}))
	t.Cleanup(proxy.Close)
	cache, _ := emptyCache(t, "release")
	cache.hosts.modules = proxy.URL
	return cache
}

func TestAChartComesWithItsDefinitionsAndNeedsNoCompiler(t *testing.T) {
	g, cache := NewWithT(t), withModules(t)
	dir, err := cache.Chart(t.Context(), Karpenter, "v1.0.0")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(filepath.Join(dir, "crds", "nodepools.yaml")).To(BeARegularFile())
	g.Expect(cache.Chart(t.Context(), EBSDriver, "v1.0.0")).Error().To(
		MatchError(ContainSubstring("has no charts/aws-ebs-csi-driver")))
}

func TestAPinnedChartIsChecked(t *testing.T) {
	NewWithT(t).Expect(withModules(t).Chart(t.Context(), Karpenter, "v1.8.2")).Error().To(MatchError(errChecksum))
}
