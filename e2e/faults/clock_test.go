//go:build cluster && catalogue && linux

package faults_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"

	"github.com/kubewedge/wedge/e2e"
	"github.com/kubewedge/wedge/internal/cache/binaries"
	"github.com/kubewedge/wedge/internal/cache/image"
	"github.com/kubewedge/wedge/internal/testkit/patient"
	"github.com/kubewedge/wedge/scenarios"
)

var _ = Describe("The clock", func() {
	// Each scenario's expectation has the bounds of real time, and so must hold at both rates.
	for _, rate := range []int{1, 0} {
		Context(map[int]string{1: "in real time", 0: "by default"}[rate], func() {
			at := e2e.Options{Clock: rate}
			spedUp := HaveField("RealTime", BeEmpty())
			e2e.It("keeps the attacher's timers", at, "testdata/attacher/late-driver.yaml", pass, spedUp)
			e2e.It("keeps the attacher's timers", at, "testdata/attacher/slow-attach.yaml", pass, spedUp)
			e2e.It("keeps timers that follow timestamps", at, "testdata/timers/min-ready.yaml", pass, spedUp)
			for _, name := range []string{"probes", "crash-loop", "grace"} {
				It("keeps the timers of "+name, func(ctx SpecContext) {
					Expect(e2e.Start(ctx, at, withImage(ctx, name)).Observe(ctx)).To(And(pass, spedUp))
				})
			}
			It("waits for a shell script", func(ctx SpecContext) {
				result := e2e.Start(ctx, at, load("testdata/timers/script.yaml")).Observe(ctx)
				Expect(result).To(pass)
				Expect(strings.Contains(result.RealTime, "in pod wedge/script")).To(Equal(rate != 1), result.RealTime)
			})
		})
	}

	// A node is given up 40 to 55 s after its end, and its pod moves within 30 s of the taint.
	DescribeTable("gives a Go remedy its time", func(ctx SpecContext, inPod bool, set string, least, most time.Duration) {
		files, err := patient.Build(ctx, filepath.Join(GinkgoT().TempDir(), "patient"))
		Expect(err).NotTo(HaveOccurred())
		with := e2e.Options{With: []string{lo.Ternary(inPod, files.InPod, files.OnHost)}, Set: []string{set}}
		Expect(e2e.Start(ctx, with, load("node-loss/node-kept")).Observe(ctx)).To(And(
			HaveField("Recovery", And(BeNumerically(">=", least), BeNumerically("<=", most))), HaveField("RealTime", BeEmpty())))
	},
		Entry("by a timestamp, in a pod", true, "age=2m", 160*time.Second, 205*time.Second),
		Entry("by a timestamp, on the host", false, "age=2m", 160*time.Second, 205*time.Second),
		Entry("by polling, in a pod", true, "poll=45s", 40*time.Second, 130*time.Second),
		Entry("by polling, on the host", false, "poll=45s", 40*time.Second, 130*time.Second),
	)
})

// withImage builds the image that a scenario in testdata/timers runs.
func withImage(ctx context.Context, name string) scenarios.Scenario {
	dir := GinkgoT().TempDir()
	program, file := filepath.Join(dir, "slow"), filepath.Join(dir, "slow.yaml")
	build := exec.CommandContext(ctx, "go", "build", "-o", program, "./testdata/timers")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), GinkgoWriter
	Expect(build.Run()).To(Succeed())
	cache, err := binaries.Open(GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	archive, err := image.Assemble(ctx, cache, "slow", runtime.GOARCH, image.Files{"/slow": program}, []string{"/slow"})
	Expect(err).NotTo(HaveOccurred())

	text, err := os.ReadFile("testdata/timers/" + name + ".yaml")
	Expect(err).NotTo(HaveOccurred())
	filled := strings.NewReplacer("ARCHIVE", archive.Path, "IMAGE", archive.Name).Replace(string(text))
	Expect(os.WriteFile(file, []byte(filled), 0o644)).To(Succeed())
	return load(file)
}
