package infra

import (
	"context"
	"io"
	"time"
)

// A Terminator destroys machines.
type Terminator interface {
	// Terminate cuts the machine's power for good and returns once it is off.
	// Its group shrinks by one. The Node object is left alone.
	Terminate(ctx context.Context, node string) error
}

// A PowerSwitch turns machines off and on. Their own storage survives.
type PowerSwitch interface {
	// PowerOff cuts the power, with no shutdown, and returns once it is off.
	PowerOff(ctx context.Context, node string) error
	// PowerOn returns once the machine's kubelet has reported Ready again.
	PowerOn(ctx context.Context, node string) error
}

// A Shutdowner also turns machines off in good order.
type Shutdowner interface {
	PowerSwitch
	// ShutDown lets the kubelet stop its pods if it is set up to, for up to delay or, given zero, for as long as it
	// takes. It then ends the machine's processes, syncs its disks, and returns once it is off.
	ShutDown(ctx context.Context, node string, delay time.Duration) (Shutdown, error)
}

// A Shutdown says how one went.
type Shutdown struct {
	// Inhibited is set if the kubelet held it up to stop its pods.
	Inhibited bool
	// Terminated counts the pods' processes that then got SIGTERM, and Killed those that outlasted it.
	Terminated, Killed int
}

// A Rebuilder makes new machines under the names of terminated ones.
type Rebuilder interface {
	Terminator
	// Rebuild returns once the new machine's kubelet has reported Ready. The machine has empty storage, and every
	// loaded image. With no Group it is in that of the old one, and with no Zone in that of the old one or of Group.
	Rebuild(ctx context.Context, node Node) error
}

// A Scaler grows node groups.
type Scaler interface {
	// AddNode returns once the new node is Ready and has every loaded image.
	AddNode(ctx context.Context, group string) (Node, error)
}

// A Partitioner cuts running machines off from the API server. Their pods and
// disks go on working.
type Partitioner interface {
	CutOff(ctx context.Context, node string) error
	Reconnect(ctx context.Context, node string) error
}

// An Executor runs commands as root on machines. wedge's agent is serving on
// each of them, and is on the PATH.
type Executor interface {
	// Exec returns when the command ends. Its error includes what the command
	// wrote to standard error.
	Exec(ctx context.Context, machine string, cmd Command) error
}

// A Command is a program and its arguments; no shell reads them.
type Command struct {
	Args   []string
	Stdin  io.Reader
	Stdout io.Writer
}

// A ControlPlaneHost runs the control plane and the disk service on a machine
// that it can reach, and can hold its components' API requests.
type ControlPlaneHost interface {
	Executor
	// ControlPlane is that machine's name, for Exec.
	ControlPlane() string
}

// An ImageLoader makes images available to every node, present and future.
type ImageLoader interface {
	// LoadImage takes an archive of one tagged image, as `docker save` writes
	// it, and returns the name under which pods find the image.
	LoadImage(ctx context.Context, archive string) (string, error)
}

// A Platform has nodes whose processors may differ from this host's.
type Platform interface {
	// Architecture is the one to build images for, as GOARCH spells it.
	Architecture() string
}

// A Clock moves the time of a whole cluster ahead of real time.
type Clock interface {
	// Idle reports whether every process of the cluster is waiting, as is the
	// caller's own, and lists those that a jump would leave behind.
	Idle() (bool, []Outsider)
	// Advance jumps ahead and returns how far, which is less than most if a timer falls due
	// before then. It does nothing unless Idle was true, and nothing has run since.
	Advance(most time.Duration) time.Duration
	// Join returns the command, and the extra variables, that start a program on this
	// host as one of the cluster's processes. The command starts with a path.
	Join(owner string, command []string) (joining, env []string)
}

// An Outsider is a process that is not on the cluster's clock.
type Outsider struct {
	PID     int
	Program string
	// Pod is the UID of the pod that it is in, if any. Owner is what Join was told, if it is
	// on the host, or "provisioner" for the one that the spec has given.
	Pod, Owner string
}

// An Upgrader changes the version of a running cluster in place.
type Upgrader interface {
	UpgradeControlPlane(ctx context.Context, version string) error
	// UpgradeKubelet restarts the kubelet as the new version; containers keep running.
	UpgradeKubelet(ctx context.Context, node, version string) error
}

// A Tenant has a share of a cluster that is not its own, or that outlives it.
// A trial there keeps to the namespace, and to the nodes that Nodes lists.
type Tenant interface {
	// Namespace exists, and Delete removes it.
	Namespace() string
	// StorageClass is the class that claims are to use, or empty if there is none.
	StorageClass() string
	// WillLabel is told before a label of a node is set or removed, so that the
	// change can be undone even after a crash. An error that wraps
	// errors.ErrUnsupported forbids the change, here and in WillDisrupt.
	WillLabel(ctx context.Context, node, key string) error
	// WillDisrupt is told before a node is tainted, cordoned, drained or deleted.
	WillDisrupt(ctx context.Context, node string) error
}

// An Inventory is a Provider that finds its clusters with no help from the
// process that made them.
type Inventory interface {
	List(ctx context.Context) ([]Listing, error)
	// Remove deletes a cluster, or what is left of one.
	Remove(ctx context.Context, name string) error
}

// A Listing describes one cluster of an Inventory.
type Listing struct {
	Name       string    `json:"name"`
	Provider   string    `json:"provider"`
	Run        string    `json:"run"`
	Kubernetes string    `json:"kubernetes"`
	Kubeconfig string    `json:"kubeconfig,omitempty"`
	Created    time.Time `json:"created"`
	// Kept clusters were meant to outlive the process that created them.
	Kept bool `json:"kept"`
	// InUse is true while that process is alive.
	InUse bool `json:"inUse"`
}

// A SoleTenant has its cluster to itself while a trial lasts, so the trial may
// also make StorageClasses and PersistentVolumes. Delete removes them.
type SoleTenant interface {
	Tenant
	Alone() bool
}
