//go:build cluster && linux

package e2eframework_test

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/e2e-framework/pkg/envconf"
	"sigs.k8s.io/e2e-framework/pkg/envfuncs"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/infra/e2eframework"
	"github.com/kubewedge/wedge/infra/local"
)

func TestTheFrameworkCreatesAndDestroysACluster(t *testing.T) {
	g, name, config := NewWithT(t), envconf.RandomName("test", 12), envconf.New()
	adapter := e2eframework.New(local.New(), infra.Spec{})
	t.Cleanup(func() { g.Expect(adapter.Destroy(context.Background())).To(Succeed()) })

	ctx, err := envfuncs.CreateCluster(adapter, name)(t.Context(), config)
	g.Expect(err).NotTo(HaveOccurred())
	var nodes corev1.NodeList
	g.Expect(config.Client().Resources().List(ctx, &nodes)).To(Succeed())
	g.Expect(nodes.Items).To(ConsistOf(HaveField("Name", adapter.Cluster().Nodes()[0].Name)))
	g.Expect(adapter.GetKubectlContext()).NotTo(BeEmpty())

	g.Expect(envfuncs.DestroyCluster(name)(ctx, config)).Error().NotTo(HaveOccurred())
	g.Expect(config.KubeconfigFile()).NotTo(BeAnExistingFile())
}
