// Package history is a trial's ordered record of what it saw and did. A
// history is stored as one JSON record per line.
package history

import (
	"time"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/model/state"
	"github.com/kubewedge/wedge/internal/protocol"
)

// A Record is one entry of a history. Exactly one of the fields after Ahead is set.
type Record struct {
	// Seq counts from 1.
	Seq int `json:"seq"`
	// At is cluster time since the history began, in nanoseconds.
	At time.Duration `json:"at"`
	// Wall is the cluster's time of day, which its objects and logs have too. Ahead is how far that is beyond the host's.
	Wall  time.Time     `json:"wall"`
	Ahead time.Duration `json:"ahead,omitempty"`

	Phase      Phase              `json:"phase,omitempty"`
	Step       *Step              `json:"step,omitempty"`
	Object     *Change            `json:"object,omitempty"`
	Workload   *Workload          `json:"workload,omitempty"`
	Machine    *Machine           `json:"machine,omitempty"`
	Service    *Service           `json:"service,omitempty"`
	Ledger     *Ledger            `json:"ledger,omitempty"`
	Disk       *protocol.DiskCall `json:"disk,omitempty"`
	Backend    *Backend           `json:"backend,omitempty"`
	Reclaim    *Reclaim           `json:"reclaim,omitempty"`
	LocalDisks *LocalDisks        `json:"localDisks,omitempty"`
	Write      *Write             `json:"write,omitempty"`
	Request    *Request           `json:"request,omitempty"`
	Call       *Call              `json:"call,omitempty"`
	Output     *Output            `json:"output,omitempty"`
	Survey     *Survey            `json:"survey,omitempty"`
	Check      *Check             `json:"check,omitempty"`
	Abort      *Abort             `json:"abort,omitempty"`
}

// HostTime is when the record was made, by the host's own clock.
func (r *Record) HostTime() time.Time { return r.Wall.Add(-r.Ahead) }

// A Phase is a part of a trial; its record marks the beginning.
type Phase string

// The phases, in order.
const (
	SettingUp  Phase = "setUp"
	Breaking   Phase = "steps"
	Observing  Phase = "observe"
	CleaningUp Phase = "cleanUp"
)

// A Step is recorded when it starts, and again when it ends.
type Step struct {
	Name   string     `json:"name"`
	Status StepStatus `json:"status"`
	// Detail is the proof that the step landed, or the reason why it did not.
	Detail string `json:"detail,omitempty"`
	// Fault is the number by which the disk service's journal knows the fault of an armed step.
	Fault int `json:"fault,omitempty"`
}

// A StepStatus says how far a step got.
type StepStatus string

// The statuses of a step.
const (
	Started StepStatus = "started"
	Landed  StepStatus = "landed"
	// Armed steps have put a fault in place, which lands when a call runs into it.
	Armed StepStatus = "armed"
	// Refused steps were turned away by admission control.
	Refused StepStatus = "refused"
	Failed  StepStatus = "failed"
)

// LabelWorkload holds, on a pod, the name of its Workload.
const LabelWorkload = "wedge.dev/workload"

// Bystander is the name of the workload that no fault touches.
const Bystander = "bystander"

// A Workload states how many pods are wanted from now on. Health is measured
// against this, so that deleting a sick workload does not cure it.
type Workload struct {
	Name     string `json:"name"`
	Replicas int    `json:"replicas"`
	// Ledger pods are healthy only once they have acknowledged a write.
	Ledger bool `json:"ledger,omitempty"`
	// Writes is set for an app whose writes wedge makes and reads back.
	Writes bool `json:"writes,omitempty"`
}

// A Machine is the state of a node's machine, as the provider reports it.
type Machine struct {
	Node  string        `json:"node"`
	State state.Machine `json:"state"`
}

// A Service says that a step has stopped, started or interfered with one of
// the cluster's own programs.
type Service struct {
	Name string `json:"name"`
	// Node is empty for a service of the control plane.
	Node string `json:"node,omitempty"`
	Up   bool   `json:"up"`
}

// A Ledger is one report of one ledger pod.
type Ledger struct {
	Pod    string `json:"pod"`
	PodUID string `json:"podUID"`
	Node   string `json:"node"`
	protocol.LedgerReport
}

// A Backend lists the disks that exist after clean-up.
type Backend struct {
	Disks []protocol.Disk `json:"disks"`
}

// A Reclaim is one attempt to wipe the disk of a local PersistentVolume.
type Reclaim struct {
	Volume string `json:"volume"`
	Node   string `json:"node"`
	protocol.Reclaim
}

// LocalDisks says which of a node's local disks are mounted, by name.
type LocalDisks struct {
	Node    string          `json:"node"`
	Mounted map[string]bool `json:"mounted"`
}

// A Check is one look at a rule that a scenario or a spec has brought.
type Check struct {
	Rule string `json:"rule"`
	Held bool   `json:"held"`
	// Message says what was wrong.
	Message string `json:"message,omitempty"`
}

// An Abort says why the trial cannot give an answer.
type Abort struct {
	Cause  Cause  `json:"cause"`
	Reason string `json:"reason"`
}

// A Cause is the kind of thing that kept a trial from an answer.
type Cause string

// The causes.
const (
	// Unsupported trials are skipped; the others are inconclusive.
	Unsupported    Cause = "unsupported"
	Infrastructure Cause = "infrastructure"
	Component      Cause = "component"
	Precondition   Cause = "precondition"
	Fault          Cause = "fault"
	Starved        Cause = "starved"
	Interrupted    Cause = "interrupted"
	// Unobserved trials have a gap, during which wedge was paused or could not reach the cluster.
	Unobserved Cause = "unobserved"
)

// A Change is a new version of an object, or its last one.
type Change struct {
	Deleted bool
	Object  state.Object
}

// Changed is the object that a record is about, if it is of this type.
func Changed[T state.Object](r Record) (T, bool) {
	object, ok := lo.FromPtr(r.Object).Object.(T)
	return object, ok
}
