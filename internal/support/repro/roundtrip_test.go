//go:build catalogue

package repro_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/internal/support/causes"
	"github.com/kubewedge/wedge/internal/support/diagnose"
	"github.com/kubewedge/wedge/internal/testkit/clitest"
	"github.com/kubewedge/wedge/scenarios"
)

// A snapshot is a trial that was run with --snapshot.
type snapshot struct {
	results.Trial
	dir string
}

func (s snapshot) showsSymptom() bool { return s.Outcome != scenarios.Unaffected }

// input is one form of the dump, with the node's mounts if there are any.
func (s snapshot) input(form string) []string {
	paths := []string{filepath.Join(s.dir, form)}
	if _, err := os.Stat(filepath.Join(s.dir, "mountinfo")); err == nil {
		paths = append(paths, filepath.Join(s.dir, "mountinfo"))
	}
	return paths
}

var forms = []string{"objects.yaml", "describe.txt"}

func snapshotsIn(t *testing.T, out string) []snapshot {
	run, err := results.Read(out)
	if err != nil {
		t.Fatal(err)
	}
	var all []snapshot
	for _, trial := range run.Trials {
		if trial.Outcome.Conclusive() {
			all = append(all, snapshot{trial, filepath.Join(out, trial.Dir, "symptom")})
		} else if trial.Outcome == scenarios.Inconclusive && !trial.Superseded {
			t.Errorf("%s was inconclusive: %s", trial.Title(), trial.Reason)
		}
	}
	return all
}

// snapshots come from the output folders listed in $WEDGE_SNAPSHOTS, or else from new runs.
func snapshots(t *testing.T) []snapshot {
	outs := filepath.SplitList(os.Getenv("WEDGE_SNAPSHOTS"))
	if len(outs) == 0 {
		for _, noFault := range []bool{false, true} {
			out := clitest.Folder(t)
			_ = wedge(t, &results.Results{}, "run", "--k8s", "1.22.4,1.34.3", "--snapshot", fmt.Sprint("--no-fault=", noFault), "--out", out)
			outs = append(outs, out)
		}
		// These show their symptom on neither of those versions.
		for version, names := range map[string][]string{"1.17.5": {"labels/startup-race", "labels/startup-race-long"}, "1.30.3": {"topology/hostname-label"}} {
			out := clitest.Folder(t)
			_ = wedge(t, &results.Results{}, append([]string{"run", "--k8s", version, "--snapshot", "--out", out}, names...)...)
			outs = append(outs, out)
		}
	}
	var all []snapshot
	for _, out := range outs {
		all = append(all, snapshotsIn(t, out)...)
	}
	if len(all) == 0 {
		t.Fatal("no trial was conclusive")
	}
	return all
}

// lookAlikes has the scenarios whose objects can be just those of another, which is then named first.
var lookAlikes = map[string]string{
	"node-loss/partition":                 "node-loss/node-kept",
	"node-loss/out-of-service":            "node-loss/statefulset",
	"node-loss/annotation-on-bound-claim": "node-loss/node-deleted",
	"scale/replace-nodes":                 "node-loss/node-deleted",
	"labels/startup-race-long":            "labels/startup-race",
}

// leftOver has the scenarios that leave something to report although they are unaffected, with what that is.
var leftOver = map[string]string{
	"upstream/shutdown-before-unmount":            "node is shutting down",
	"upstream/shutdown-before-unmount (no fault)": "node is shutting down",
	"upstream/terminating-claim-unmounted":        "stays Terminating",
	"upstream/unsaved-volume (no fault)":          "PersistentVolumeClaim/wedge/data", // the events of a claim that is gone
}

// onlyInLogs has a cause that the kubelet logs, and that no object shows.
const onlyInLogs = "upstream/empty-vol-data"

func isUpstream(scenario string) bool { return strings.HasPrefix(scenario, "upstream/") }

func hasKnownCause(scenario string) bool {
	return slices.ContainsFunc(causes.Builtin(), func(c *causes.Cause) bool {
		return slices.Contains(c.Scenarios, scenario)
	})
}

func comesFirst(scenario string, named []string) bool {
	return slices.Contains(named, scenario) && (named[0] == scenario || named[0] == lookAlikes[scenario])
}

func expectDiagnosis(t *testing.T, s snapshot, form, scenario string) {
	diagnosis, code := diagnosisOf(t, s.input(form)...)
	left := leftOver[scenario+lo.Ternary(s.NoFault, " (no fault)", "")]
	switch findings := diagnosis.Findings; {
	case len(diagnosis.Warnings) > 0:
		t.Errorf("warnings: %q", diagnosis.Warnings)
	case !s.showsSymptom() && left != "" && code != exit.OK:
		if len(findings)+len(diagnosis.Doubts) != 1 || !strings.Contains(fmt.Sprintf("%+v", diagnosis), left) {
			t.Errorf("want only %q, got exit %d and %+v", left, code, diagnosis)
		}
	case !s.showsSymptom() && (len(findings) > 0 || code != exit.OK):
		t.Errorf("a healthy dump gave exit %d and %+v", code, diagnosis)
	case s.showsSymptom() && isUpstream(scenario):
		// A public bug may look like a commoner failure, which then comes first.
		offers := func(f diagnose.Finding) bool { return slices.Contains(f.Scenarios, scenario) }
		if hasKnownCause(scenario) && scenario != onlyInLogs && !slices.ContainsFunc(findings, offers) {
			t.Errorf("want %s to be offered, got exit %d and %+v", scenario, code, diagnosis)
		}
	case s.showsSymptom() && (code != exit.Failed || !comesFirst(scenario, findings[0].Scenarios)):
		t.Errorf("want %s first, got exit %d and %+v", scenario, code, diagnosis)
	}
}

func TestRoundTrip(t *testing.T) {
	all := snapshots(t)
	t.Run("diagnose", func(t *testing.T) {
		for _, s := range all {
			for _, form := range forms {
				t.Run(s.Title()+"/"+form, func(t *testing.T) { expectDiagnosis(t, s, form, s.Scenario) })
			}
		}
	})
	t.Run("repro", func(t *testing.T) {
		byVersion := map[string][]snapshot{}
		for _, s := range all {
			if s.showsSymptom() && !isUpstream(s.Scenario) {
				byVersion[s.Kubernetes] = append(byVersion[s.Kubernetes], s)
			}
		}
		for version, sick := range byVersion {
			t.Run(version, func(t *testing.T) { reproduce(t, version, sick) })
		}
	})
}

// reproduce runs each distinct scenario that the dumps give once, and expects its dump to be diagnosed as theirs.
func reproduce(t *testing.T, version string, sick []snapshot) {
	dir, out := clitest.Folder(t), clitest.Folder(t)
	nameOf, origins := map[string]string{}, map[string][]string{}
	for _, s := range sick {
		for _, form := range forms {
			var written struct{ File, Scenario, Kubernetes string }
			_ = wedge(t, &written, append([]string{"repro", "--write", filepath.Join(t.TempDir(), "repro.yaml")}, s.input(form)...)...)
			text, err := os.ReadFile(written.File)
			if err != nil || written.Kubernetes != version {
				t.Fatalf("%s gave a scenario for %s: %v", s.Title(), written.Kubernetes, err)
			}
			_, body, _ := strings.Cut(string(text), "\napiVersion")
			if nameOf[body] == "" {
				nameOf[body] = fmt.Sprint(written.Scenario, "-", len(nameOf))
				renamed := strings.Replace(string(text), "name: "+written.Scenario, "name: "+nameOf[body], 1)
				if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(len(nameOf), ".yaml")), []byte(renamed), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			origins[nameOf[body]] = append(origins[nameOf[body]], s.Scenario)
		}
	}
	args := []string{"run", dir, "--k8s", version, "--snapshot", "--out", out}
	if parallel := os.Getenv("WEDGE_PARALLEL"); parallel != "" {
		args = append(args, "--parallel", parallel)
	}
	_ = wedge(t, &results.Results{}, args...)
	again := snapshotsIn(t, out)
	if len(again) != len(origins) {
		t.Errorf("%d of %d scenarios were conclusive", len(again), len(origins))
	}
	for _, s := range again {
		t.Run(s.Scenario, func(t *testing.T) {
			if !s.showsSymptom() || s.Verdict == results.Fail {
				t.Fatalf("%s, %s: %s", s.Outcome, s.Verdict, s.Reason)
			}
			for _, origin := range slices.Compact(origins[s.Scenario]) {
				expectDiagnosis(t, s, forms[0], origin)
			}
		})
	}
}
