package scenarios

import (
	"reflect"
	"strings"
	"time"
)

// A Step has exactly one of its fields set. Each confirms that it took effect.
type Step struct {
	// TerminateNode cuts a machine's power for good.
	TerminateNode *TerminateNode `yaml:"terminateNode,omitempty"`
	// StopNode cuts a machine's power and keeps its storage.
	StopNode *Target `yaml:"stopNode,omitempty"`
	// StartNode boots a stopped machine.
	StartNode *Target `yaml:"startNode,omitempty"`
	// CutOff parts a running machine from the API server.
	CutOff *Target `yaml:"cutOff,omitempty"`
	// ResizeGroup adds nodes to a group, or terminates its oldest.
	ResizeGroup *ResizeGroup `yaml:"resizeGroup,omitempty"`
	// Drain cordons a node, removes the workloads' pods, and waits for their volumes to detach.
	Drain *Target `yaml:"drain,omitempty"`
	// Taint adds a taint to a node.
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
	// Hold delays some API requests of a service while other steps run.
	Hold *Hold `yaml:"hold,omitempty"`

	// CreateVolume publishes a static PersistentVolume.
	CreateVolume *CreateVolume `yaml:"createVolume,omitempty"`
	// FailDisks makes calls of the disk service fail or wait.
	FailDisks *FailDisks `yaml:"failDisks,omitempty"`
	// LeakMount starts a pod with a recursive bind of the folder that holds a local disk.
	LeakMount *LeakMount `yaml:"leakMount,omitempty"`
	// ObstructDisk makes the unmount of a local disk fail.
	ObstructDisk *ObstructDisk `yaml:"obstructDisk,omitempty"`
	// ReclaimDisk does a local provisioner's job from now on: once the volume is
	// released, it unmounts the disk, formats it and publishes it again.
	ReclaimDisk *ReclaimDisk `yaml:"reclaimDisk,omitempty"`

	// Deploy adds a workload.
	Deploy *Workload `yaml:"deploy,omitempty"`
	// Scale changes a workload's number of replicas.
	Scale *Scale `yaml:"scale,omitempty"`
	// RollOut gives a Deployment a new pod template.
	RollOut *RollOut `yaml:"rollOut,omitempty"`
	// Delete removes a workload, a claim or both.
	Delete *Delete `yaml:"delete,omitempty"`
	// Unpin removes the selected-node annotation from a claim.
	Unpin *Unpin `yaml:"unpin,omitempty"`

	// Wait lets cluster time pass.
	Wait *Wait `yaml:"wait,omitempty"`
}

// Name is the YAML name of the field that is set, such as terminateNode.
func (s Step) Name() string { return strings.Join(s.names(), "+") }

func (s Step) names() []string {
	var names []string
	for field, value := range reflect.ValueOf(s).Fields() {
		if !value.IsNil() {
			name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
			names = append(names, name)
		}
	}
	return names
}

// A Target picks a node in one of three ways.
type Target struct {
	// Hosting is a workload. It means the same node throughout a trial: the one
	// that ran the workload when a step first asked.
	Hosting string `yaml:"hosting,omitempty"`
	// Node is GROUP-N.
	Node string `yaml:"node,omitempty"`
	// SelectedBy is a claim whose selected-node annotation names the node.
	SelectedBy string `yaml:"selectedBy,omitempty"`
}

// TerminateNode cuts a machine's power for good.
type TerminateNode struct {
	Target `yaml:",inline"`
	// DeleteNode also deletes the Node, as a cloud controller would.
	DeleteNode bool `yaml:"deleteNode,omitempty"`
}

// ResizeGroup adds nodes to a group, or terminates its oldest and deletes their Nodes.
type ResizeGroup struct {
	// Group is the group's name.
	Group string `yaml:"group"`
	// To is the new number of nodes.
	To int `yaml:"to"`
	// Drain drains each node before it is terminated.
	Drain bool `yaml:"drain,omitempty"`
}

// Taint adds a taint to a node.
type Taint struct {
	Target `yaml:",inline"`
	// Add is KEY=VALUE:EFFECT, as kubectl takes it.
	Add string `yaml:"add"`
}

// Label changes a node's labels through the API.
type Label struct {
	Target `yaml:",inline"`
	// Set adds or changes labels.
	Set map[string]string `yaml:"set,omitempty"`
	// Remove lists the keys to remove.
	Remove []string `yaml:"remove,omitempty"`
}

// Upgrade moves the cluster to another version in place.
type Upgrade struct {
	// To is the new version.
	To string `yaml:"to"`
	// Drain drains each node before its kubelet is replaced.
	Drain bool `yaml:"drain,omitempty"`
}

// A Service is one of the cluster's own programs. Those of a node need a target.
type Service struct {
	// Service is the program's name.
	Service ServiceName `yaml:"service"`
	Target  `yaml:",inline"`
}

// A ServiceName is the name of one of the cluster's own programs.
type ServiceName string

// Values lists the valid names.
func (ServiceName) Values() []string {
	return []string{"kubelet", "disk-driver", "provisioner", "kube-controller-manager", "kube-scheduler"}
}

// OnNode reports whether each node has a service of this name.
func (n ServiceName) OnNode() bool { return n == "kubelet" || n == "disk-driver" }

// Hold delays some API requests of a service, in real time, and lets the rest
// pass. It has not landed unless it catches one.
type Hold struct {
	Service `yaml:",inline"`
	// Resource is a plural such as nodes, or nodes/status.
	Resource string `yaml:"resource"`
	// Verbs are those to hold. A watch that is already open stalls.
	Verbs []Verb `yaml:"verbs"`
	// Delay is how long each request waits. The default is until the inner steps end.
	Delay time.Duration `yaml:"delay,omitempty"`
	// During are the steps to run meanwhile.
	During []Step `yaml:"during"`
}

// A Verb is one of the API server's.
type Verb string

// Values lists the valid verbs.
func (Verb) Values() []string {
	return []string{"get", "list", "watch", "create", "update", "patch", "delete"}
}

// Wait lets cluster time pass.
type Wait struct {
	// Until ends the wait. With no For, the trial is inconclusive if this takes longer than the deadline.
	Until Condition `yaml:"until,omitempty"`
	// For is the longest that the wait lasts.
	For time.Duration `yaml:"for,omitempty"`
}
