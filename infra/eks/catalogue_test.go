//go:build catalogue

package eks_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/aws/awstest"
	"github.com/kubewedge/wedge/internal/results"
)

// EKS has no fast clock, so two of these wait out a forced detach: about eight minutes, nearly idle.
func TestScenariosEndAsOnLocal(t *testing.T) {
	wedge := filepath.Join(t.TempDir(), "wedge")
	said, err := exec.CommandContext(t.Context(), "go", "build", "-o", wedge, "../../tools/wedge").CombinedOutput()
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), "%s", said)

	for _, scenario := range []string{"scale/replace-nodes", "node-loss/node-deleted", "labels/removed-then-restart"} {
		t.Run(scenario, func(t *testing.T) {
			t.Parallel()
			g := NewWithT(t)
			server, _ := awstest.StartWithCluster(t, awstest.Options{Paged: true, Slow: true})
			run := func(flags ...string) results.Trial {
				cmd := exec.CommandContext(t.Context(), wedge, append([]string{"run", scenario, "-o=json", "--out=" + filepath.Join(t.ArtifactDir(), flags[1])}, flags...)...)
				cmd.Env, cmd.Stderr = append(os.Environ(), "AWS_ENDPOINT_URL="+server.URL), t.Output()
				printed, err := cmd.Output()
				g.Expect(err).NotTo(HaveOccurred())
				var all results.Results
				g.Expect(json.Unmarshal(printed, &all)).To(Succeed())
				g.Expect(all.Trials).To(HaveExactElements(HaveField("Verdict", results.Pass)))
				return all.Trials[0]
			}
			onEKS := run("--provider", "eks", "--region", awstest.Region, "--storage-class", awstest.StorageClass, "--yes")
			g.Expect(server.Things()).To(BeEmpty())
			g.Expect(server.Calls("ec2:TerminateInstances", "ssm:SendCommand")).NotTo(BeEmpty())
			g.Expect(onEKS.Outcome).To(Equal(run("--provider", "local").Outcome))
		})
	}
}
