//go:build catalogue && linux

package examples_test

import (
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/scenarios"
)

// debianImage returns the setting that gives an example an image of this package.
func debianImage(t *testing.T, name string) string {
	archive := filepath.Join(t.TempDir(), name+".tar")
	output, err := exec.CommandContext(t.Context(), "./debian-image", archive, name).CombinedOutput()
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), string(output))
	return "archive=" + archive
}

func TestAppsUnderNodeLoss(t *testing.T) {
	const repeats = 5
	redis, postgres := debianImage(t, "redis-server"), debianImage(t, "postgresql-15")
	for _, app := range []struct {
		name, folder, log string
		set               []string
		loses             bool
	}{
		{"PostgreSQL", "postgres", "automatic recovery in progress", []string{postgres}, false},
		{"Redis that syncs each write", "redis", "DB loaded from append only file", []string{redis}, false},
		{"Redis with no persistence", "redis", "Ready to accept connections", []string{redis, "persistence=none"}, true},
		{"an app that does not sync", "testdata/unsynced", "started", nil, true},
		{"the same app when it does", "testdata/unsynced", "started", []string{"then=sync"}, false},
	} {
		t.Run(app.name, func(t *testing.T) {
			args := []string{
				"run", "node-loss/node-deleted", "--workload", "workload.yaml", "--repeat", strconv.Itoa(repeats),
			}
			for _, set := range app.set {
				args = append(args, "--set", set)
			}
			code, word, want := exit.OK, "kept 5/5", And(
				HaveField("Outcome", scenarios.Recovered), HaveField("ReadBack", BeNumerically(">=", 5)),
				HaveField("Rules", HaveKeyWithValue("durable-writes", results.Held)))
			if app.loses {
				code, word, want = exit.Failed, "LOST 5/5", And(
					HaveField("Outcome", scenarios.Harmed), HaveField("BrokenRules()", ConsistOf("durable-writes")))
			}
			g, run := NewWithT(t), enter(t, app.folder).Run(args...).Expect(code, word)
			g.Expect(run.Results().Counted()).To(And(HaveLen(repeats), HaveEach(want)))
			for _, trial := range run.Results().Counted() {
				g.Expect(trial.DowntimeSeconds).To(HaveValue(BeNumerically(">", 6*60)), "the forced detach takes six minutes")
				logs := filepath.Join(run.Out(), trial.Dir, results.LogsDirName, "workload")
				g.Expect(filesWith(t, logs, app.log)).NotTo(BeEmpty())
			}
		})
	}
}
