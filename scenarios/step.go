package scenarios

import (
	"context"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/kubewedge/wedge/infra"
)

// A Step has exactly one of its fields set. Each confirms that it took effect.
type Step struct {
	// TerminateNode cuts a machine's power for good.
	TerminateNode *TerminateNode `yaml:"terminateNode,omitempty"`
	// StopNode cuts a machine's power and keeps its storage.
	StopNode *Target `yaml:"stopNode,omitempty"`
	// StartNode boots a stopped machine.
	StartNode *Target `yaml:"startNode,omitempty"`
	// ShutDownNode shuts a machine down in good order, as `shutdown -h` does.
	ShutDownNode *ShutDownNode `yaml:"shutDownNode,omitempty"`
	// RebuildNode puts a new, empty machine in the place of one, under its old Node.
	RebuildNode *RebuildNode `yaml:"rebuildNode,omitempty"`
	// CutOff parts a running machine from the API server.
	CutOff *Target `yaml:"cutOff,omitempty"`
	// ResizeGroup adds nodes to a group, or terminates its oldest.
	ResizeGroup *ResizeGroup `yaml:"resizeGroup,omitempty"`
	// Drain cordons a node, removes the workloads' pods, and waits for their volumes to detach.
	Drain *Target `yaml:"drain,omitempty"`
	// Taint adds a taint to a node, or removes one.
	Taint *Taint `yaml:"taint,omitempty"`
	// Label changes a node's labels through the API.
	Label *Label `yaml:"label,omitempty"`
	// RestartKubelet restarts a kubelet under its running pods.
	RestartKubelet *Target `yaml:"restartKubelet,omitempty"`
	// Upgrade moves the cluster to another version in place: the control plane, then each kubelet.
	Upgrade *Upgrade `yaml:"upgrade,omitempty"`

	// Stop stops one of the cluster's services.
	Stop *Service `yaml:"stop,omitempty"`
	// Start starts one of the cluster's services.
	Start *Service `yaml:"start,omitempty"`
	// Restart ends a service or a component's programs, which then start again.
	Restart *Restart `yaml:"restart,omitempty"`
	// When holds one call of the disk service, to EC2 or to the API, and runs steps at that moment.
	When *When `yaml:"when,omitempty"`
	// Hold delays some API requests of a service while other steps run.
	Hold *Hold `yaml:"hold,omitempty"`
	// FailRequests makes some API requests of a service fail, or loses their replies.
	FailRequests *FailRequests `yaml:"failRequests,omitempty"`

	// CreateVolume publishes a static PersistentVolume.
	CreateVolume *CreateVolume `yaml:"createVolume,omitempty"`
	// FailDisks makes calls of the disk service fail or wait.
	FailDisks *FailDisks `yaml:"failDisks,omitempty"`
	// FailCloud makes calls to the stand-in for EC2 fail, wait, stick or mislead.
	FailCloud *FailCloud `yaml:"failCloud,omitempty"`
	// CallDisks calls the disk service behind Kubernetes' back.
	CallDisks *CallDisks `yaml:"callDisks,omitempty"`
	// LeakMount starts a pod with a recursive bind of the folder that holds a local disk.
	LeakMount *LeakMount `yaml:"leakMount,omitempty"`
	// ObstructDisk makes the unmount of a local disk, or of a claim, fail.
	ObstructDisk *ObstructDisk `yaml:"obstructDisk,omitempty"`
	// ReclaimDisk does a local provisioner's job from now on: once the volume is
	// released, it unmounts the disk, formats it and publishes it again.
	ReclaimDisk *ReclaimDisk `yaml:"reclaimDisk,omitempty"`

	// Deploy adds a workload.
	Deploy *Workload `yaml:"deploy,omitempty"`
	// Scale changes a workload's number of replicas.
	Scale *Scale `yaml:"scale,omitempty"`
	// Move sends a workload's pods away from a node, and does not wait.
	Move *Move `yaml:"move,omitempty"`
	// RollOut gives a Deployment a new pod template.
	RollOut *RollOut `yaml:"rollOut,omitempty"`
	// Delete removes a workload, a claim or any other object.
	Delete *Delete `yaml:"delete,omitempty"`
	// Unpin removes the selected-node annotation from a claim.
	Unpin *Unpin `yaml:"unpin,omitempty"`

	// Apply creates or changes any objects, as `kubectl apply` does.
	Apply *Apply `yaml:"apply,omitempty"`
	// Patch changes a part of any object.
	Patch *Patch `yaml:"patch,omitempty"`
	// Exec runs a command in a pod or on a node.
	Exec *Exec `yaml:"exec,omitempty"`
	// Remember keeps some text, such as a pod's UID, for later steps and conditions.
	Remember *Remember `yaml:"remember,omitempty"`
	// Undo lifts the fault of an earlier step.
	Undo *Undo `yaml:"undo,omitempty"`

	// Trace records the writes to the API that are made while other steps run.
	Trace *Trace `yaml:"trace,omitempty"`
	// Wait lets cluster time pass.
	Wait *Wait `yaml:"wait,omitempty"`
	// Assert checks a condition, now or throughout a wait. The trial is harmed if it does not hold.
	Assert *Assert `yaml:"assert,omitempty"`
}

// An action is what a step does. The type of each field of Step implements it, in a file step_*.go.
type action interface {
	// check reports mistakes when the scenario is loaded. The step is at that path in the file.
	check(v *validator, at string)
	// inject makes the change. Before one that would obstruct the clean-up, it calls in.onHeal.
	inject(ctx context.Context, in *Injector) (confirm, error)
}

// A confirm waits for proof that a step has landed, and returns it.
type confirm func(ctx context.Context) (proof string, err error)

// An action may have these methods too.
type (
	// needs says which ability the cluster lacks. The cluster may not exist yet.
	needer interface{ needs(in *Injector) error }
	// setDefaults fills in what the file left out.
	defaulter interface{ setDefaults() }
	// configure asks for what the cluster must have from its start.
	configurer interface{ configure(spec *infra.Spec) }
	// prepare runs before there is a workload to disturb.
	preparer interface {
		prepare(ctx context.Context, in *Injector) error
	}
	// inner lists the steps that this one runs.
	parent interface{ inner() []Step }
	// grow counts the nodes, pods and disks that the step adds.
	grower interface{ grow(size *size) }
	// openEnded marks a step that takes as long as the scenario says, so inject gets no timeout.
	openEnded interface{ openEnded() }
	// undoable marks a step that calls in.onUndo, so that a later undo step can lift its fault.
	undoable interface{ undoable() }
	// journalNumber marks a fault that lands only when a call runs into it, which may be many
	// steps later. The judge looks for that number, from in.traps, in the history. Zero means that it has landed.
	trap interface{ journalNumber(in *Injector) int }
)

// sharedType has the actions of the steps that share their type with others, by name. Their files add them.
var sharedType = map[string]func(Step) action{}

// Name is the YAML name of the field that is set, such as terminateNode.
func (s Step) Name() string { return strings.Join(slices.Sorted(maps.Keys(s.actions())), "+") }

// actions has those of the fields that are set, by name. A valid step has one.
func (s Step) actions() map[string]action {
	actions := map[string]action{}
	for field, value := range reflect.ValueOf(s).Fields() {
		if value.IsNil() {
			continue
		}
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if actionOf, shared := sharedType[name]; shared {
			actions[name] = actionOf(s)
		} else {
			actions[name] = value.Interface().(action)
		}
	}
	return actions
}

// AllSteps yields the set-up steps and then the steps, with those inside holds.
func (s *Scenario) AllSteps() iter.Seq[Step] {
	return slices.Values(flatten(slices.Concat(s.Setup, s.Steps)))
}

func flatten(steps []Step) (all []Step) {
	for _, step := range steps {
		all = append(all, step)
		if p, ok := step.actions()[step.Name()].(parent); ok {
			all = append(all, flatten(p.inner())...)
		}
	}
	return all
}

// actionsOf lists those of a scenario's actions that are a T, in the order of AllSteps.
func actionsOf[T any](s *Scenario) (found []T) {
	for step := range s.AllSteps() {
		if a, ok := step.actions()[step.Name()].(T); ok {
			found = append(found, a)
		}
	}
	return found
}

// Workloads yields the first workload and each one that a step deploys.
func (s *Scenario) Workloads() iter.Seq[*Workload] {
	return slices.Values(append([]*Workload{&s.Workload}, actionsOf[*Workload](s)...))
}
