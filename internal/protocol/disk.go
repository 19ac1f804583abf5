package protocol

import (
	"slices"
	"time"
)

// DiskDriverName is the CSI driver of the disk service.
const DiskDriverName = "disk.wedge.dev"

// The services that run beside the backend and the provisioner.
const (
	Attacher           = "attacher"
	Resizer            = "resizer"
	Snapshotter        = "snapshotter"
	SnapshotController = "snapshot-controller"
)

// The parameters of a StorageClass. Each is "true" or "false".
const (
	// ParameterMultiAttach makes disks that the service will attach to several nodes at once.
	ParameterMultiAttach = "multiAttach"
	// ParameterOfflineExpansion makes disks that cannot grow while they are attached.
	ParameterOfflineExpansion = "offlineExpansion"
	// ParameterGrowOnStage, set to "false", leaves a filesystem smaller than its disk until the kubelet asks.
	ParameterGrowOnStage = "growOnStage"
)

// MaxDiskBytes is the size of the largest disk.
const MaxDiskBytes = 4 << 40

// The calls of the disk service.
const (
	DiskCreate         = "create"
	DiskDelete         = "delete"
	DiskAttach         = "attach"
	DiskDetach         = "detach"
	DiskExpand         = "expand"
	DiskSnapshot       = "snapshot"
	DiskDeleteSnapshot = "deleteSnapshot"

	DiskStage      = "stage"
	DiskUnstage    = "unstage"
	DiskPublish    = "publish"
	DiskUnpublish  = "unpublish"
	DiskNodeExpand = "nodeExpand"
)

// DiskNodeCalls are those that a kubelet makes, and DiskCalls are all of them.
var (
	DiskNodeCalls = []string{DiskStage, DiskUnstage, DiskPublish, DiskUnpublish, DiskNodeExpand}
	DiskCalls     = append([]string{
		DiskCreate, DiskDelete, DiskAttach, DiskDetach, DiskExpand, DiskSnapshot, DiskDeleteSnapshot,
	}, DiskNodeCalls...)
)

// DiskCallHasNode reports whether calls of that name concern one node.
func DiskCallHasNode(call string) bool {
	return call == DiskAttach || call == DiskDetach || slices.Contains(DiskNodeCalls, call)
}

// A DiskCall is one line of `wedge-disk journal`, which prints every call so
// far and then follows until its standard input closes.
type DiskCall struct {
	Time time.Time `json:"time"`
	Call string    `json:"call"`
	// Disk is the volume handle.
	Disk string `json:"disk"`
	// Claim names the one that the disk was provisioned for.
	Claim    string `json:"claim,omitempty"`
	Node     string `json:"node,omitempty"`
	Zone     string `json:"zone,omitempty"`
	Snapshot string `json:"snapshot,omitempty"`
	// Bytes is the size that a create or an expansion asks for.
	Bytes int64  `json:"bytes,omitempty"`
	Error string `json:"error,omitempty"`
	// Code is the error's gRPC code, by name.
	Code string `json:"code,omitempty"`
	// TookEffect marks a call that did its work, and that a fault then made fail.
	TookEffect bool `json:"tookEffect,omitempty"`
	// Unable marks a failure that is the fault of the machine that wedge runs on.
	Unable bool `json:"unable,omitempty"`
	// Mounted is set on a detach that took the disk from under a live mount.
	Mounted bool `json:"mounted,omitempty"`
	// ByStep marks a call that a scenario made behind Kubernetes' back.
	ByStep bool `json:"byStep,omitempty"`
	// Faults are the numbers of the injected faults that the call ran into.
	Faults []int `json:"faults,omitempty"`
	// Delayed marks an extra line, written when a fault begins to delay the call.
	Delayed bool `json:"delayed,omitempty"`
	// Cloud marks a call to EC2. Call is then its action, and Code is one of EC2's. What it does to a
	// disk has a line of its own, when that takes effect.
	Cloud *CloudCall `json:"cloud,omitempty"`
	// Order marks a line that is no call, but asks for something to be done to a machine.
	Order *Order `json:"order,omitempty"`
}

// Succeeded reports whether the call has taken effect.
func (c DiskCall) Succeeded() bool { return (c.Error == "" || c.TookEffect) && !c.Delayed }

// OnNode reports whether a kubelet made the call.
func (c DiskCall) OnNode() bool { return slices.Contains(DiskNodeCalls, c.Call) }

// A Disk is one element of the array that `wedge-disk list` prints.
type Disk struct {
	ID   string `json:"id"`
	Zone string `json:"zone"`
	// Size is in bytes.
	Size       int64    `json:"size,omitempty"`
	AttachedTo []string `json:"attachedTo,omitempty"`
	// ByStep marks a disk that a scenario made behind Kubernetes' back.
	ByStep bool `json:"byStep,omitempty"`
}

// A DiskRequest is what `wedge-disk call` reads. It meets no fault, and the reply lists the calls that it led to.
type DiskRequest struct {
	// Call is a create, a delete, an attach or a detach.
	Call string `json:"call"`
	// Disk is the volume handle, which a create chooses. A detach with none takes all of the node's disks.
	Disk string `json:"disk,omitempty"`
	// Node may be left out of a detach, which then takes the disk from all of its nodes.
	Node  string `json:"node,omitempty"`
	Zone  string `json:"zone,omitempty"`
	Bytes int64  `json:"bytes,omitempty"`
}

// A DiskFault makes calls fail or wait. `wedge-disk inject` reads an array of
// them, which replaces those in force.
type DiskFault struct {
	// Number names the fault in the journal. The default is its place in the array, from 1.
	Number int    `json:"number,omitempty"`
	Call   string `json:"call"`
	// Node limits the fault to the calls that concern one node.
	Node string `json:"node,omitempty"`
	// Claim and Disk limit it to the disks that either of them names.
	Claim string `json:"claim,omitempty"`
	Disk  string `json:"disk,omitempty"`
	Error string `json:"error,omitempty"`
	// Code is the error's gRPC code, by name. The default is Internal.
	Code string `json:"code,omitempty"`
	// AfterEffect lets the call do its work before it fails.
	AfterEffect bool          `json:"afterEffect,omitempty"`
	Delay       time.Duration `json:"delay,omitempty"`
	// Times is how many calls the fault catches. Zero means all.
	Times int `json:"times,omitempty"`
	// For is how long the fault goes on catching calls after its first. Zero means until it is lifted.
	For   time.Duration `json:"for,omitempty"`
	Cloud CloudFault    `json:"cloud,omitzero"`
}

// DiskErrorCodes names gRPC's error codes, in order from 1.
var DiskErrorCodes = []string{
	"Canceled", "Unknown", "InvalidArgument", "DeadlineExceeded", "NotFound", "AlreadyExists", "PermissionDenied",
	"ResourceExhausted", "FailedPrecondition", "Aborted", "OutOfRange", "Unimplemented", "Internal", "Unavailable",
	"DataLoss", "Unauthenticated",
}

const (
	// DiskStateDir holds the images, the state and the journal on the hub.
	DiskStateDir = "/var/lib/wedge-disk"
	// DiskSocketDir holds the hub's sockets.
	DiskSocketDir = "/run/wedge-disk"
	// DiskControllerSocket, in DiskSocketDir, serves the CSI controller service.
	DiskControllerSocket = "csi.sock"
	// DiskPort is where nodes reach the backend.
	DiskPort = "7465"
	// DiskTokenVariable names the environment variable with the secret that nodes present.
	DiskTokenVariable = "WEDGE_DISK_TOKEN"
	// KubeletDir has the sockets and the mounts that a driver shares with its kubelet.
	KubeletDir = "/var/lib/kubelet"
	// DiskZoneKey is the driver's only topology key.
	DiskZoneKey = "topology.kubernetes.io/zone"
)
