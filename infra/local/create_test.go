//go:build cluster && linux

package local

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/cache/image"
)

func TestAnImageThatCannotBeLoadedIsNamedAsTheCause(t *testing.T) {
	g := patient(t)
	// Only containerd finds out that this one lacks its files.
	var hollow bytes.Buffer
	archive := tar.NewWriter(&hollow)
	manifest := &fstest.MapFile{Data: []byte(`[{"Config": "absent.json", "RepoTags": ["hollow:1"]}]`)}
	g.Expect(errors.Join(archive.AddFS(fstest.MapFS{"manifest.json": manifest}), archive.Close())).To(Succeed())

	for _, content := range [][]byte{[]byte("no image"), hollow.Bytes()} {
		spec := testSpec(1)
		spec.Images = []string{filepath.Join(t.TempDir(), "broken.tar")}
		g.Expect(os.WriteFile(spec.Images[0], content, 0o644)).To(Succeed())
		g.Expect(New().Create(t.Context(), spec)).Error().To(
			And(MatchError(image.ErrNotLoaded), MatchError(ContainSubstring("broken.tar"))))
	}
}

// BenchmarkCreate brings up three nodes, and reports the CPU time that the cluster took.
func BenchmarkCreate(b *testing.B) {
	g := patient(b)
	g.Expect(New().Prepare(b.Context(), testSpec(2))).To(Succeed())
	var cpu time.Duration
	for b.Loop() {
		made, err := New().Create(b.Context(), testSpec(2))
		g.Expect(err).NotTo(HaveOccurred())
		b.StopTimer()
		cpu += cpuTime(made.(*cluster))
		g.Expect(made.Delete(context.Background())).To(Succeed())
		b.StartTimer()
	}
	b.ReportMetric(cpu.Seconds()/float64(b.N), "cpu-s/op")
}

func cpuTime(c *cluster) time.Duration {
	for _, dir := range c.Record.Cgroup {
		var used time.Duration
		v1, _ := os.ReadFile(filepath.Join(dir, "cpuacct.usage"))
		if _, err := fmt.Sscan(string(v1), &used); err == nil {
			return used
		}
		v2, _ := os.ReadFile(filepath.Join(dir, "cpu.stat"))
		if _, err := fmt.Sscanf(string(v2), "usage_usec %d", &used); err == nil {
			return used * time.Microsecond
		}
	}
	return 0
}
