//go:build catalogue && linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/clitest"
	"github.com/kubewedge/wedge/internal/exit"
	"github.com/kubewedge/wedge/internal/results"
	"github.com/kubewedge/wedge/scenarios"
)

func TestAnInstalledWedgeRunsWhatInitWrites(t *testing.T) {
	g, sh, bin := NewWithT(t), clitest.New(t), t.TempDir()
	install := exec.CommandContext(t.Context(), "go", "install", "./tools/wedge")
	install.Dir, install.Env = clitest.Checkout(t), append(os.Environ(), "GOBIN="+bin)
	said, err := install.CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), "%s", said)
	sh.Program = []string{filepath.Join(bin, "wedge")}

	sh.Run("init").Expect(exit.OK)
	trials := sh.Run("run", "--config", "wedge.yaml", "--scorecard").Expect(exit.OK).Results().Trials
	g.Expect(trials).To(HaveEach(HaveField("Verdict", results.Pass)))
	g.Expect(trials).To(HaveExactElements(
		And(HaveField("With", BeEmpty()), HaveField("Outcome", scenarios.Stuck)),
		And(HaveField("With", ConsistOf("my-remedy")), HaveField("Outcome", Not(Equal(scenarios.Stuck))))))
}

func TestAReleaseArchiveRunsAScenario(t *testing.T) {
	g, sh, dist := NewWithT(t), clitest.New(t), t.TempDir()
	in := func(dir, program string, args ...string) {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir = dir
		said, err := cmd.CombinedOutput()
		g.Expect(err).NotTo(HaveOccurred(), "%s: %s", program, said)
	}
	const version = "v0.0.0-test"
	archive := "wedge-" + version + "-linux-" + runtime.GOARCH + ".tar.gz"
	in(clitest.Checkout(t), "go", "run", "./hack/dist", "-platforms", "linux/"+runtime.GOARCH, "-out", dist,
		"-version", version, "-ldflags", "-X github.com/kubewedge/wedge/internal/buildinfo.release="+version)
	g.Expect(os.ReadFile(filepath.Join(dist, "SHA256SUMS"))).To(HaveSuffix("  " + archive + "\n"))
	in(dist, "sha256sum", "--check", "--strict", "SHA256SUMS")
	in(dist, "tar", "-xzf", archive)
	sh.Program = []string{filepath.Join(dist, "wedge")}

	sh.Run("version").Expect(exit.OK, version)
	// A scenario with a disk runs the programs that the archive embeds.
	trials := sh.Run("run", "rwo/replicas").Expect(exit.OK).Results().Trials
	g.Expect(trials).To(ContainElement(And(HaveField("Outcome", scenarios.Stuck), HaveField("Verdict", results.Pass))))
}
