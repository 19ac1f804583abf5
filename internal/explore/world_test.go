package explore

import (
	"context"
	"iter"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/internal/protocol"
	"github.com/kubewedge/wedge/scenarios"
)

const (
	toRun = "kcm create volumeattachments, attacher patch volumeattachments, attach, " +
		"attacher patch volumeattachments/status, kcm patch nodes/status, kubelet patch nodes/status, " +
		"stage, publish, kubelet patch pods/status, kcm update deployments/status"
	toStop = "kubelet patch pods/status, unpublish, kubelet delete pods, unstage, kubelet patch nodes/status, " +
		"kcm patch nodes/status, kcm delete volumeattachments, detach, attacher patch volumeattachments"
)

// usualCalls are much like those of a real cluster. One word is a call of the disk service or to EC2.
var usualCalls = map[Stage]string{
	Create: "kcm create replicasets, kcm create pods, scheduler update persistentvolumeclaims, " +
		"kcm update persistentvolumeclaims, create, provisioner create persistentvolumes, " +
		"kcm update persistentvolumes/status, kcm update persistentvolumeclaims, scheduler create pods/binding, " +
		toRun,
	Move:      "kcm create pods, scheduler create pods/binding, " + toStop + ", " + toRun,
	ScaleDown: "kcm update replicasets, kcm delete pods, " + toStop,
	ScaleUp:   "kcm update replicasets, kcm create pods, scheduler create pods/binding, " + toRun,
	Delete: "kcm delete pods, " + toStop + ", kcm update persistentvolumeclaims, " +
		"kcm update persistentvolumes/status, delete, provisioner delete persistentvolumes",
}

// mishaps are the steps that can keep a trial from its end.
var mishaps = map[string][]history.Step{
	"missed":   {{Name: "when", Status: history.Failed, Detail: "no call was made"}},
	"unlifted": {{Name: "undo", Status: history.Failed, Detail: "the node is not back"}},
	"refused":  {{Name: "delete", Status: history.Refused, Detail: "a webhook denied it"}},
	"no node":  {{Name: "cutOff", Status: history.Failed, Detail: "no node"}, {Name: "wait", Status: history.Failed}},
}

// A bug says which rule a trial breaks, or names a mishap, "stuck", "starved", "unlisted" or "".
type bug func(Job) string

// A world stands in for clusters. It gives a trial the history that its bugs decide.
type world struct {
	// component has the bugs of what is under test, and stock those of Kubernetes.
	component, stock []bug
	// extra has more calls for a stage of a trial.
	extra func(Trial, Stage) string
	cloud bool
	// stuckFrom is the first stage that can be stuck.
	stuckFrom Stage

	mu   sync.Mutex
	jobs []Job
}

var remedy = Subject{Components: []Component{{Name: "mine", Runs: true}}, Moves: true}

func (w *world) search(subject Subject, seed int64, trials int) *Search {
	return &Search{Subject: subject, Seed: seed, Trials: trials, Parallel: 2, Run: w.run}
}

func (w *world) explore(t *testing.T, subject Subject, seed int64, trials int) *Result {
	found, err := w.search(subject, seed, trials).Explore(t.Context())
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return found
}

func (w *world) run(_ context.Context, j Job) (results.Trial, iter.Seq2[history.Record, error], error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.jobs = append(w.jobs, j)
	if j.Control {
		j.Trial.Faults = nil
	}
	result := results.Trial{Scenario: j.Scenario.Name, Kubernetes: "1.34.3", Outcome: scenarios.Unaffected}
	bugs, stuck := w.stock, false
	if !j.Stock {
		bugs = slices.Concat(w.component, w.stock)
	}
	records := []history.Record{{Phase: history.Breaking}}
	traced := j.Scenario.Steps[0].Trace != nil
	var mishap []history.Step
	for _, bug := range bugs {
		switch what := bug(j); {
		case what == "stuck":
			stuck = true
			records = append(records, history.Record{Workload: &history.Workload{Name: ledger, Replicas: 1}})
		case what == "starved":
			result.Outcome, result.Cause, result.Reason = scenarios.Inconclusive, history.Starved, "the host is slow"
		case what == "unlisted":
			result.Rules = map[string]results.RuleStatus{"no-leaked-disks": results.NotChecked}
			result.Warnings = []string{"looking for leaked disks: no reply"}
		case mishaps[what] != nil:
			mishap = mishaps[what]
		case what != "":
			result.Violations = append(result.Violations,
				results.Violation{Rule: what, Message: "it broke", Records: []int{1 << 20}})
		}
	}
	step := func(name string, status history.StepStatus) {
		records = append(records, history.Record{Step: &history.Step{Name: name, Status: status}})
	}
	for i := 0; traced && i < len(j.Trial.Stages) && result.Cause == ""; i++ {
		stage := j.Trial.Stages[i]
		step("trace", history.Started)
		records = append(records, w.callsOf(j.Trial, stage)...)
		if stuck && stage >= max(lastFaulted(j.Trial), w.stuckFrom) {
			step("wait", history.Failed)
			result.Outcome, result.Cause = scenarios.Inconclusive, history.Fault
		} else if mishap == nil {
			step("trace", history.Landed)
		}
	}
	for _, step := range mishap {
		if records = append(records, history.Record{Step: &step}); step.Status == history.Failed {
			result.Outcome, result.Cause, result.Reason = scenarios.Inconclusive, history.Fault, mishap[0].Detail
		}
	}
	if result.Cause == "" {
		records = append(records, history.Record{Phase: history.Observing})
	} else {
		// A trial that ends early is not searched for leaks.
		result.Violations = lo.Reject(result.Violations, func(v results.Violation, _ int) bool {
			return v.Rule == "no-leaked-disks"
		})
	}
	end := history.Record{Phase: history.CleaningUp, At: deadline}
	if len(result.Violations) > 0 {
		result.Outcome, result.Cause = scenarios.Harmed, ""
		end.At = lo.Ternary(result.Violations[0].Rule == "no-leaked-disks", deadline, time.Second)
	} else if stuck && !traced {
		result.Outcome = scenarios.Stuck
	}
	return result, numbered(append(records, end)), nil
}

func lastFaulted(t Trial) (last Stage) {
	for _, f := range t.Faults {
		last = max(last, f.At.Stage)
	}
	return last
}

func numbered(records []history.Record) iter.Seq2[history.Record, error] {
	return func(yield func(history.Record, error) bool) {
		for i, r := range records {
			if r.Seq = i + 1; !yield(r, nil) {
				return
			}
		}
	}
}

func (w *world) callsOf(t Trial, stage Stage) (records []history.Record) {
	text := usualCalls[stage]
	if w.extra != nil {
		text += ", " + w.extra(t, stage)
	}
	services := map[string]string{"kcm": protocol.ControllerManager, "scheduler": protocol.Scheduler}
	actions := map[string]string{"create": "CreateVolume", "attach": "AttachVolume", "detach": "DetachVolume",
		"delete": "DeleteVolume"}
	for i, line := range strings.Split(text, ",") {
		at := time.Unix(int64(i), 0)
		switch words := strings.Fields(line); {
		case len(words) == 1 && w.cloud && actions[words[0]] != "":
			records = append(records, history.Record{Disk: &protocol.DiskCall{Time: at, Call: actions[words[0]],
				Cloud: &protocol.CloudCall{}}})
		case len(words) == 1:
			records = append(records, history.Record{Disk: &protocol.DiskCall{Time: at, Call: words[0]}})
		case len(words) == 3 && words[0] == "mine":
			records = append(records, history.Record{Call: &history.Call{Time: at, Component: "mine", Verb: words[1],
				Resource: words[2]}})
		case len(words) == 3:
			call := &history.Call{Time: at, Service: words[0], Verb: words[1], Resource: words[2]}
			if full := services[words[0]]; full != "" {
				call.Service = full
			}
			records = append(records, history.Record{Call: call})
		}
	}
	return records
}

// when is a bug that takes a fault of each of those descriptions.
func when(result string, takes ...func(Fault) bool) bug {
	return func(j Job) string {
		for _, is := range takes {
			if !slices.ContainsFunc(j.Trial.Faults, is) {
				return ""
			}
		}
		return result
	}
}

// onlyOnStock is a bug that what is under test keeps away.
func onlyOnStock(b bug) bug { return func(j Job) string { return lo.Ternary(j.Stock, b(j), "") } }

func is(kinds ...Kind) func(Fault) bool {
	return func(f Fault) bool { return slices.Contains(kinds, f.Kind) }
}

func atCreate(kinds ...Kind) func(Fault) bool {
	return func(f Fault) bool { return f.At.Call.Disks == protocol.DiskCreate && is(kinds...)(f) }
}

// stockLeak is external-provisioner's.
var stockLeak = when("no-leaked-disks", atCreate(DeleteClaim), atCreate(Restart))
