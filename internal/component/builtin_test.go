package component

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/protocol"
	"github.com/kubewedge/wedge/scenarios"
)

func namesOf(all []*Component) []string {
	return lo.Map(all, func(c *Component, _ int) string { return c.Name })
}

func TestAVersionIsPinnedAndReachesTheChart(t *testing.T) {
	g := NewWithT(t)
	for source, version := range map[string]string{
		"aws-ebs-csi-driver": "1.56.0", "aws-ebs-csi-driver@1.44.0": "1.44.0", "aws-ebs-csi-driver@v1.44.0": "1.44.0",
	} {
		c, err := Load(source, []string{"controller.batching=false"})
		g.Expect(c, err).To(And(HaveField("Source", "aws-ebs-csi-driver@"+version), HaveField("Version()", version)))
		g.Expect(c.Helm.Values["image"]).To(HaveKeyWithValue("tag", "v"+version))
		g.Expect(Load(c.Source, c.Set)).To(Equal(c))
	}
}

func TestBadVersionsAreRefused(t *testing.T) {
	other := t.TempDir()
	NewWithT(t).Expect(os.WriteFile(filepath.Join(other, "go.mod"), []byte("module example.com/x"), 0o644)).To(Succeed())
	for source, want := range map[string]string{
		"karpenter@1.8":       "want a full version",
		"karpenter@latest":    "want a full version",
		"karpenter@":          "a version must follow",
		"karpenter@./missing": "no such file",
		"karpenter@" + other:  `a checkout of "example.com/x"`,
		"karpentr@1.8.2":      "karpenter",
		"guard-rwo@1.0.0":     "has no versions",
	} {
		NewWithT(t).Expect(Load(source, nil)).Error().To(MatchError(ContainSubstring(want)), source)
	}
}

func TestAnOwnBuildCannotBeGivenAnotherImageToo(t *testing.T) {
	g, source := NewWithT(t), "aws-ebs-csi-driver@./builtin.go"
	g.Expect(Load(source, []string{"image.repository=other"})).Error().To(MatchError(ContainSubstring("not both")))
	g.Expect(Load(source, []string{"sidecars.attacher.image.tag=v4.9.0"})).Error().To(Succeed())
}

func TestRequiredComponentsAreAddedAfterTheCloudController(t *testing.T) {
	g := NewWithT(t)
	given := lo.Must(LoadAll([]string{"karpenter@1.12.0"}, nil))
	all := Complete(given, []string{"karpenter", "mine", "aws-ebs-csi-driver", "cloud-provider-aws"})
	g.Expect(namesOf(all)).To(Equal([]string{"cloud-provider-aws", "karpenter", "aws-ebs-csi-driver"}))
	g.Expect(all[1]).To(BeIdenticalTo(given[0]))
	g.Expect(Missing(all, []string{"karpenter", "mine"})).To(ConsistOf("mine"))
	for _, s := range scenarios.All() {
		g.Expect(Missing(Complete(nil, s.Requires.With), s.Requires.With)).To(BeEmpty(), s.Name)
	}

	var spec infra.Spec
	for _, c := range all {
		g.Expect(c.Configure(t.Context(), nil, &spec)).To(Succeed())
	}
	g.Expect(spec.Cloud).To(HaveField("Controller", true))
}

func TestAContainerCannotKeepItsOwnEndpointOrTheMetadataService(t *testing.T) {
	container := corev1.Container{Env: []corev1.EnvVar{
		{Name: "AWS_ENDPOINT_URL", Value: "http://elsewhere"}, {Name: "AWS_EC2_METADATA_DISABLED", Value: "false"},
		{Name: "AWS_ACCESS_KEY_ID", ValueFrom: &corev1.EnvVarSource{}}, {Name: "OWN", Value: "kept"},
		{Name: "AWS_ENDPOINT_URL_EC2", Value: "http://elsewhere"}, {Name: "AWS_SESSION_TOKEN", Value: "real"},
	}}
	leadToCloud(&container)
	variables := lo.Map(container.Env, func(v corev1.EnvVar, _ int) string { return v.Name + "=" + v.Value })
	NewWithT(t).Expect(variables).To(And(
		ConsistOf(append(protocol.CloudEnv(), "OWN=kept")), ContainElement("AWS_EC2_METADATA_DISABLED=true")))
}

func TestAnImageThatAnOverrideNamesIsAskedFor(t *testing.T) {
	for override, want := range map[string]bool{
		"image.tag=v1.2.3": true, "a=b,sidecars.x.image.repository=example.com/x": true, "image.tag=v1": false,
		"image.pullPolicy=Always": false, "userAgent=v1.2.3": false, "image.digest=": false,
	} {
		NewWithT(t).Expect((&Component{Set: []string{override}}).asksFor("example.com/x:v1.2.3")).To(Equal(want), override)
	}
}
