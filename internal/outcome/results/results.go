// Package results is what a run leaves in its output folder.
package results

import (
	"time"

	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/scenarios"
)

// Results is the content of results.json. Scripts read it: add fields, never change one.
type Results struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Run is the id on everything that the run made.
	Run     string    `json:"run,omitempty"`
	Wedge   string    `json:"wedge,omitempty"`
	Started time.Time `json:"started,omitzero"`
	// WallSeconds is how long the whole run took.
	WallSeconds float64 `json:"wallSeconds,omitempty"`
	// PeakMiB is the most memory that wedge itself held, apart from its workers.
	PeakMiB int `json:"peakMiB,omitempty"`
	// Unfinished is set while the run goes on, and stays so if it is interrupted.
	Unfinished bool   `json:"unfinished,omitempty"`
	Shard      *Shard `json:"shard,omitempty"`
	// Merged has the ids of the runs that `wedge report` made these results from.
	Merged []string `json:"merged,omitempty"`
	// Missing names the shards that it did not find. Unfinished is then set too.
	Missing []string `json:"missing,omitempty"`
	Trials  []Trial  `json:"trials"`
	// Given is the answer of the command that wrote the file. It decides nothing
	// later, since a command that reads results has a question of its own.
	Given *Answer `json:"answer,omitempty"`
}

// A Shard is one of several runs that share a plan.
type Shard struct {
	// Index counts from 1.
	Index int `json:"index"`
	Of    int `json:"of"`
	// Plan is a digest of the whole plan, the same in each shard.
	Plan string `json:"plan"`
}

// A Trial is one scenario, once, on one cluster with one set of components.
type Trial struct {
	Scenario   string   `json:"scenario"`
	Provider   string   `json:"provider"`
	Kubernetes string   `json:"kubernetes"`
	With       []string `json:"with"`
	// Clock is the highest rate at which cluster time could pass; 1 is real time.
	Clock   int               `json:"clock"`
	Seed    int64             `json:"seed"`
	Outcome scenarios.Outcome `json:"outcome"`
	Verdict Verdict           `json:"verdict"`
	// RecoverySeconds is cluster time from the fault to health. It is zero
	// unless the outcome is recovered.
	RecoverySeconds float64 `json:"recoverySeconds"`
	// SetupSeconds is wall time until every node was Ready.
	SetupSeconds float64     `json:"setupSeconds"`
	WallSeconds  float64     `json:"wallSeconds"`
	Violations   []Violation `json:"violations"`
	// Evidence is what Kubernetes or the kernel said, verbatim.
	Evidence []string `json:"evidence"`

	// Symptom says whether the scenario's symptom showed in the trouble that outlasted its grace.
	// Every conclusive trial has it, unless a wedge that judged by the symptom alone stored it.
	Symptom *bool `json:"symptom,omitempty"`
	// Workload names the user's app, if one took the ledger's place.
	Workload string `json:"workload,omitempty"`
	// DowntimeSeconds is the cluster time, from the first step on, in which a workload could not take a write.
	// It is missing if no workload's writes were watched.
	DowntimeSeconds *float64 `json:"downtimeSeconds,omitempty"`
	// NoFault marks a trial of the scenario's control.
	NoFault bool `json:"noFault,omitempty"`
	// Reference marks a trial that was run without the components, for the scorecard.
	Reference bool `json:"reference,omitempty"`
	// Variant tells apart builds of a component that share its name.
	Variant string `json:"variant,omitempty"`
	// Superseded marks an inconclusive trial that was run once more.
	Superseded bool `json:"superseded,omitempty"`
	// Cause is set on inconclusive and skipped trials.
	Cause history.Cause `json:"cause,omitempty"`
	// Reason explains such a trial, or why the verdict is fail.
	Reason   string    `json:"reason,omitempty"`
	Expected *Expected `json:"expected,omitempty"`
	// Accepted is the config file's reason for letting this failure pass.
	Accepted string `json:"accepted,omitempty"`
	// Rules has every rule's name.
	Rules map[string]RuleStatus `json:"rules,omitempty"`
	// Unchecked says why, for each rule that was not checked.
	Unchecked map[string]string `json:"unchecked,omitempty"`
	// ReadBack counts the acknowledged records that a later pod found on its volume.
	ReadBack int `json:"readBack,omitempty"`
	// ClusterSeconds is cluster time from the first step to the end of observation.
	ClusterSeconds float64 `json:"clusterSeconds,omitempty"`
	// RealTime is the reason why the clock was not sped up, for the whole trial or while a program ran.
	RealTime string `json:"realTime,omitempty"`
	// Uncovered is set if the trial had to run in real time because of what it holds, and would on any host.
	Uncovered *Uncovered `json:"uncovered,omitempty"`
	// Warnings are failures that left the outcome as it is, such as logs that could not be saved.
	Warnings []string `json:"warnings,omitempty"`
	// HarnessError is set if the trial's worker was killed, its disk filled up or its clean-up failed. The
	// run then does not end with 0, whatever a second attempt gives.
	HarnessError string `json:"mishap,omitempty"`
	// Restarts counts those of each component.
	Restarts map[string]int `json:"restarts,omitempty"`
	// Versions has that of each built-in component with versions, or the path of the user's own build.
	Versions map[string]string `json:"componentVersions,omitempty"`
	// Images says what ran in the pods of those components.
	Images []Image `json:"images,omitempty"`
	// Writes counts each component's writes to the API, from the first step to the end of
	// observation. A component is missing if wedge cannot tell.
	Writes map[string]int `json:"componentWrites,omitempty"`
	// WorkerMiB is the peak memory of wedge's own process for this trial.
	WorkerMiB int `json:"workerMiB,omitempty"`
	// Dir is the trial's folder, relative to results.json, with forward slashes.
	Dir string `json:"dir,omitempty"`
	// Command runs this trial again.
	Command string `json:"command,omitempty"`
	// Cluster and Kubeconfig are set when the cluster was kept.
	Cluster    string `json:"cluster,omitempty"`
	Kubeconfig string `json:"kubeconfig,omitempty"`
}

// Uncovered is the parts of a trial whose timers the faster clock leaves behind.
type Uncovered struct {
	Scenario   bool     `json:"scenario,omitempty"`
	Components []string `json:"components,omitempty"`
}

// An Image is one that a component's chart names.
type Image struct {
	Component string `json:"component"`
	Name      string `json:"name"`
	// Ran is "the published image", or else says what took its place.
	Ran string `json:"ran"`
}

// A Verdict says whether the outcome was expected.
type Verdict string

// The verdicts.
const (
	Pass Verdict = "pass"
	Fail Verdict = "fail"
	None Verdict = "none"
)

// Expected is the expectation that decided a verdict.
type Expected struct {
	Outcome       scenarios.Outcome `json:"outcome"`
	AfterSeconds  float64           `json:"afterSeconds,omitempty"`
	WithinSeconds float64           `json:"withinSeconds,omitempty"`
	Evidence      string            `json:"evidence,omitempty"`
	// Rule is the one that expected harm breaks, and Also is another that it may.
	Rule string `json:"rule,omitempty"`
	Also string `json:"also,omitempty"`
	// MarginSeconds is what a slow machine may have added. A recovery that is late by no more has no verdict.
	MarginSeconds float64 `json:"marginSeconds,omitempty"`
	// AtLeast means that a better outcome passes too.
	AtLeast bool `json:"floor,omitempty"`
}

// A Violation is a broken rule.
type Violation struct {
	Rule    string `json:"rule"`
	Message string `json:"message"`
	// Records are the numbers of the history's records that show it.
	Records []int `json:"records"`
}

// DurableWrites is the rule that no acknowledged write is lost.
const DurableWrites = "durable-writes"

// A RuleStatus says what became of a rule in one trial.
type RuleStatus string

// The statuses of a rule.
const (
	Held       RuleStatus = "held"
	Broken     RuleStatus = "broken"
	NotChecked RuleStatus = "not checked"
)
