// Package infra says what wedge needs from a cluster. A [Provider] makes a
// [Cluster]; whatever else can be done to that cluster is a small optional
// interface, such as [Terminator] or [Executor], that it may also implement.
package infra

import (
	"cmp"
	"context"
	"io"

	"github.com/kubewedge/wedge/internal/kube/kubeversion"
)

// Labels that providers put on what they make.
const (
	// LabelRun holds the id of the run that owns a thing.
	LabelRun = "wedge.dev/run"
	// LabelCluster holds the Spec's name, on what a trial adds to a [Tenant]'s
	// cluster outside its namespace. Delete removes what has both labels.
	LabelCluster = "wedge.dev/cluster"
	// LabelGroup holds the name of a node's group.
	LabelGroup = "wedge.dev/group"
	// LabelRole is RoleWorker or RoleSystem on every node that a trial may use.
	LabelRole = "wedge.dev/role"
	// LabelZone is Kubernetes' own zone label.
	LabelZone = "topology.kubernetes.io/zone"
)

// Values of LabelRole.
const (
	// RoleWorker nodes run the scenario's workloads and suffer its faults.
	RoleWorker = "worker"
	// RoleSystem nodes run components and the bystander. No fault touches them.
	RoleSystem = "system"
)

// A Provider is where clusters come from.
type Provider interface {
	Name() string
	// Check says at once, and without starting anything, why such a cluster
	// cannot be made here and what to do about it.
	Check(ctx context.Context, spec Spec) error
	// Prepare fetches or builds whatever Create would have to, so that trials
	// which start together do not wait on one another's downloads.
	Prepare(ctx context.Context, spec Spec) error
	// Create returns once every node is Ready. It leaves nothing behind when it
	// fails. The context bounds the creation, not the cluster's life. An error
	// that wraps errors.ErrUnsupported means that the provider lacks something
	// that the spec asks for.
	Create(ctx context.Context, spec Spec) (Cluster, error)
}

// A Cluster is a running Kubernetes cluster. Its methods, and those of its
// abilities, are safe for concurrent use.
type Cluster interface {
	Name() string
	// Kubeconfig is the path of a file that gives this host administrator access.
	Kubeconfig() string
	// Nodes lists the machines that exist, running or not, oldest first.
	Nodes() []Node
	// SaveLogs writes the logs of Kubernetes' own parts under dir.
	SaveLogs(ctx context.Context, dir string) error
	// Delete removes all that Create and the abilities made. It may be called twice.
	Delete(ctx context.Context) error
}

// A Node is one machine. Its name is also that of its Node object.
type Node struct {
	Name  string `json:"name"`
	Role  string `json:"role"`
	Group string `json:"group,omitempty"`
	Zone  string `json:"zone,omitempty"`
}

// A Spec describes the cluster to make. Besides the nodes of its groups, the
// cluster has one untainted node of RoleSystem, in no zone, where it can.
type Spec struct {
	// Name is a DNS label that no other cluster of the provider has.
	Name string `json:"name"`
	// Run is the id of the run that owns the cluster.
	Run string `json:"run"`
	// Kubernetes is a full version, such as 1.34.3.
	Kubernetes string      `json:"kubernetes"`
	Groups     []NodeGroup `json:"groups"`
	// Disks asks for wedge's disk service. A provider with storage of its own ignores it.
	Disks *Disks `json:"disks,omitempty"`
	// Cloud asks for a stand-in for EC2, whose instances are the cluster's nodes.
	Cloud *Cloud `json:"cloud,omitempty"`
	// Settings change Kubernetes' own parts.
	Settings Settings `json:"settings,omitzero"`
	// Images are archives that are going to be loaded, and that outlast the cluster. A provider may use that to save time.
	Images []string `json:"images,omitempty"`
	// Clock, when above 1, asks for the Clock ability.
	Clock int `json:"clock,omitempty"`
	// Bare is set if only a few of wedge's own pods will run. The cluster may then leave out what
	// only others use: Services, DNS, RBAC, fair queuing of requests and frequent statistics.
	Bare bool `json:"bare,omitempty"`
	// Keep lets the cluster outlive the process that created it.
	Keep bool `json:"keep,omitempty"`
	// Progress receives a line for each slow step. It may be nil.
	Progress io.Writer `json:"-"`
}

// A NodeGroup is a set of identical nodes of RoleWorker.
type NodeGroup struct {
	Name string `json:"name"`
	Zone string `json:"zone"`
	// Count may be zero: the group then has nodes only once some are added.
	Count int `json:"count"`
	// Labels are given to the kubelet, so the Node has them from its birth.
	Labels map[string]string `json:"labels,omitempty"`
	// HostnameSuffix makes the kubernetes.io/hostname label differ from the node's name.
	HostnameSuffix string `json:"hostnameSuffix,omitempty"`
	// AttachLimit is how many disks a node takes. Zero means no limit.
	AttachLimit int `json:"attachLimit,omitempty"`
	// DriverStopped boots the nodes with the disk driver installed but not started.
	DriverStopped bool `json:"driverStopped,omitempty"`
	// DriverPod runs the disk driver as a DaemonSet of the group, and not as a service of the agent.
	DriverPod bool `json:"driverPod,omitempty"`
}

// Disks configures the disk service.
type Disks struct {
	// Provisioner is a Linux program on this host that takes the place, and the
	// flags, of external-provisioner. Empty means the real one.
	Provisioner string `json:"provisioner,omitempty"`
	// ProvisionerArgs follow the usual flags.
	ProvisionerArgs []string `json:"provisionerArgs,omitempty"`
	// Expand and Snapshots start the sidecars that grow disks and take snapshots of them.
	Expand    bool `json:"expand,omitempty"`
	Snapshots bool `json:"snapshots,omitempty"`
}

// Cloud configures the stand-in for EC2.
type Cloud struct {
	// Controller says that a cloud controller will be installed. Nodes wait for it to
	// initialise them, and it is left to taint and delete them.
	Controller bool `json:"controller,omitempty"`
}

// Settings change Kubernetes' own parts from their stock behaviour.
type Settings struct {
	// Flags maps kube-apiserver, kube-controller-manager, kube-scheduler or
	// kubelet to more flags, each as --name=value.
	Flags map[string][]string `json:"flags,omitempty"`
	// FeatureGates apply to all four.
	FeatureGates map[string]bool `json:"featureGates,omitempty"`
	// Kubelet holds JSON merge patches for the KubeletConfiguration, applied in order.
	Kubelet []string `json:"kubelet,omitempty"`
}

// A VersionResolver is a Provider that has a patch release of its own for each minor version.
type VersionResolver interface {
	ResolveVersion(asked string) (string, error)
}

// ResolveVersion returns the release that a provider runs when asked for that version, or for none.
func ResolveVersion(p Provider, asked string) (string, error) {
	if resolver, ok := p.(VersionResolver); ok {
		return resolver.ResolveVersion(asked)
	}
	version, err := kubeversion.Resolve(cmp.Or(asked, kubeversion.Default))
	return version.String(), err
}
