package e2eframework_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/infra/e2eframework"
)

var errRefused = errors.New("refused")

// refusing notes the spec that it was asked for.
type refusing struct {
	infra.Provider
	asked infra.Spec
}

func (r *refusing) Check(_ context.Context, spec infra.Spec) error {
	r.asked = spec
	return errRefused
}

func TestTheSpecThatReachesTheProvider(t *testing.T) {
	g, provider := NewWithT(t), &refusing{}
	file := filepath.Join(t.TempDir(), "cluster.yaml")
	g.Expect(os.WriteFile(file, []byte("groups: [{name: b, zone: z, count: 2}]\n"), 0o600)).To(Succeed())
	adapter := e2eframework.New(provider, infra.Spec{}).WithName("mine").WithVersion("v1.22")

	g.Expect(adapter.CreateWithConfig(t.Context(), file)).Error().To(MatchError(errRefused))
	g.Expect(provider.asked).To(Equal(infra.Spec{
		Name: "mine", Run: "mine", Kubernetes: "1.22.4", Groups: []infra.NodeGroup{{Name: "b", Zone: "z", Count: 2}},
	}))

	g.Expect(os.WriteFile(file, []byte("kind: Cluster\n"), 0o600)).To(Succeed())
	g.Expect(adapter.CreateWithConfig(t.Context(), file)).Error().To(MatchError(ContainSubstring(`unknown field "kind"`)))
	g.Expect(adapter.Create(t.Context(), "--wait=1m")).Error().To(MatchError(ContainSubstring("--wait=1m")))
}

func TestWithNoCluster(t *testing.T) {
	g, adapter := NewWithT(t), e2eframework.New(&refusing{}, infra.Spec{})
	g.Expect(adapter.GetKubeconfig() + adapter.GetKubectlContext()).To(BeEmpty())
	g.Expect(adapter.ExportLogs(t.Context(), t.TempDir())).To(MatchError(ContainSubstring("call Create first")))
	g.Expect(adapter.Destroy(t.Context())).To(Succeed())
}
