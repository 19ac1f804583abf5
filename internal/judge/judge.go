// Package judge turns a history into an outcome, and an outcome into a
// verdict. The outcome depends on the history and on the scenario's conditions
// and times; never on its name or on what it expects.
package judge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubewedge/wedge/internal/condition"
	"github.com/kubewedge/wedge/internal/history"
	"github.com/kubewedge/wedge/scenarios"
)

const (
	maxEvidence = 10
	// aftermath is watched after harm is seen, in case a starved node turns out to be its cause.
	aftermath = 5 * time.Second
)

// A Judge reads one history, a record at a time.
type Judge struct {
	scenario                                 *scenarios.Scenario
	precondition, symptom, health, workloads *condition.Condition

	view  *history.View
	rules []rule
	abort *history.Abort
	flaps flaps

	preconditionWhy string
	// began holds when each phase that was reached began.
	began        map[history.Phase]time.Duration
	stepsPending int
	stepsEnded   int
	// faultAt is when the last step began before the trial was first troubled.
	faultAt       time.Duration
	troubled      bool
	refusal       string
	sick, healthy streak
	harmed        streak
	unhealthyWhy  string
	outlasted     bool
	evidence      []string
}

// A streak is an unbroken time during which something has held.
type streak struct {
	on    bool
	since time.Duration
}

func (s *streak) update(holds bool, now time.Duration) {
	if holds != s.on {
		*s = streak{on: holds, since: now}
	}
}

// New returns a judge for a history of this scenario.
func New(s *scenarios.Scenario) (*Judge, error) {
	precondition, err1 := condition.Compile(fmt.Sprintf("healthy && (%s\n)", cmp.Or(s.Precondition, "true")))
	symptom, err2 := condition.Compile(string(s.Symptom))
	health, err3 := condition.Compile(string(s.Health))
	workloads, err4 := condition.Compile("healthy")
	return &Judge{
		scenario: s, precondition: precondition, symptom: symptom, health: health, workloads: workloads,
		view: history.NewView(), rules: newRules(), flaps: newFlaps(),
		preconditionWhy: "the workload was not deployed", began: map[history.Phase]time.Duration{},
	}, errors.Join(err1, err2, err3, err4)
}

// Apply takes the next record into account.
func (j *Judge) Apply(r history.Record) {
	if j.watching() {
		j.outlasted = j.outlastedAt(r.At)
	}
	j.view.Apply(r)
	if r.Phase != "" {
		j.began[r.Phase] = r.At
	}
	for _, rule := range j.rules {
		// Clean-up is rough on purpose, so only the rule about its result looks at it.
		if j.view.Phase != history.CleaningUp || r.Backend != nil {
			rule.apply(r, j.view)
		}
	}
	j.harmed.update(len(j.violations()) > 0, r.At)
	switch {
	case j.view.Phase == history.CleaningUp:
	case r.Abort != nil:
		j.abort = cmp.Or(j.abort, r.Abort)
	case j.view.Phase == history.SettingUp:
		j.abort = cmp.Or(j.abort, j.flaps.find(r, j.view))
		j.checkPrecondition()
	case j.watching():
		j.abort = cmp.Or(j.abort, j.flaps.find(r, j.view))
		j.timeFault(r)
		j.countStep(r.Step)
		j.checkConditions(r.At)
	}
}

func (j *Judge) watching() bool {
	return j.view.Phase == history.Breaking || j.view.Phase == history.Observing
}

// Once the precondition has held, it is met. A cluster with no workload yet is not healthy, only empty.
func (j *Judge) checkPrecondition() {
	if _, deployed := j.view.Workloads[j.scenario.Workload.Name]; deployed && j.preconditionWhy != "" {
		j.preconditionWhy = j.precondition.Eval(j.view).Why
	}
}

// PreconditionPending says why the steps cannot begin yet, or returns "".
func (j *Judge) PreconditionPending() string { return j.preconditionWhy }

// timeFault keeps steps that only prepare, such as adding a node, out of the recovery time.
func (j *Judge) timeFault(r history.Record) {
	acting := r.Step != nil && r.Step.Status == history.Started && r.Step.Name != "wait"
	if r.Phase == history.Breaking || acting && !j.troubled {
		j.faultAt = r.At
	}
}

func (j *Judge) countStep(step *history.Step) {
	switch {
	case step == nil:
	case step.Status == history.Started:
		j.stepsPending++
	case step.Status == history.Failed:
		j.abort = cmp.Or(j.abort, &history.Abort{Cause: history.Fault, Reason: fmt.Sprintf("%s did not land: %s", step.Name, step.Detail)})
	default:
		j.stepsPending--
		j.stepsEnded++
		if step.Status == history.Refused {
			// The scenario's own idea of health may assume that the trigger went through.
			j.refusal, j.health = step.Detail, j.workloads
		}
	}
}

func (j *Judge) checkConditions(now time.Duration) {
	health := j.health.Eval(j.view)
	j.healthy.update(health.Holds, now)
	j.unhealthyWhy = health.Why

	symptom := j.symptom.Eval(j.view)
	j.sick.update(symptom.Holds, now)
	j.troubled = j.troubled || symptom.Holds || !health.Holds
	if symptom.Holds && len(symptom.Evidence) == 0 {
		symptom.Evidence = warnings(j.view)
	}
	j.evidence = distinct(append(symptom.Evidence, j.evidence...))
}

func (j *Judge) outlastedAt(now time.Duration) bool {
	return j.outlasted || j.Showing(now)
}

// Showing reports whether the symptom holds, and has for longer than its grace.
func (j *Judge) Showing(now time.Duration) bool {
	return j.sick.on && now-j.sick.since > j.scenario.Grace
}

// Deadline is the cluster time by which health must have returned. It is known once observation has begun.
func (j *Judge) Deadline() time.Duration { return j.began[history.Observing] + j.scenario.Deadline }

// settled reports whether health came in time and has held for long enough.
func (j *Judge) settled(now time.Duration) bool {
	since := max(j.healthy.since, j.began[history.Observing])
	return j.healthy.on && since <= j.Deadline() && now-since >= j.scenario.Settle
}

// Final reports whether more observation could not change the outcome.
func (j *Judge) Final(now time.Duration) bool {
	switch {
	case j.abort != nil:
		return true
	case j.harmed.on:
		return now-j.harmed.since >= aftermath
	case j.settled(now):
		return !j.sick.on || j.outlastedAt(now)
	}
	return j.overdue(now)
}

func (j *Judge) overdue(now time.Duration) bool {
	return now >= j.Deadline() && (!j.healthy.on || j.healthy.since > j.Deadline())
}

// warnings stand in as evidence for a symptom that is not one of the named failure modes.
func warnings(v *history.View) []string {
	var messages []string
	for _, event := range v.Events.Sorted() {
		if event.Type == corev1.EventTypeWarning {
			messages = append(messages, event.Message)
		}
	}
	return messages
}

func distinct(lines []string) []string {
	var kept []string
	for _, line := range lines {
		if len(kept) < maxEvidence && !slices.Contains(kept, line) {
			kept = append(kept, line)
		}
	}
	return kept
}
