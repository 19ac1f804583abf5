package scenarios

import "github.com/kubewedge/wedge/infra"

// Requirements are reasons to skip a scenario.
type Requirements struct {
	// Kubernetes is a range of versions, such as ">=1.27".
	Kubernetes string `yaml:"kubernetes,omitempty"`
	// Driver lists what the storage driver must be like.
	Driver []Trait `yaml:"driver,omitempty"`
	// With names components that must be installed. A built-in one that was not given is added, at its pinned version.
	With []string `yaml:"with,omitempty"`
	// RealTime is the reason why the clock must not be sped up, if there is one.
	RealTime string `yaml:"realTime,omitempty"`
}

// A Trait is a property of a storage driver.
type Trait string

// The traits of storage drivers.
const (
	// Attaches means that a volume is attached to one node at a time, and can move.
	Attaches Trait = "attaches"
	// Zonal means that a volume is reachable from one zone only.
	Zonal Trait = "zonal"
	// Injectable means that wedge can stop the driver's parts, limit it and make it fail.
	Injectable Trait = "injectable"
	// Expands means that a claim can grow. With wedge's own driver it starts the resizer.
	Expands Trait = "expands"
	// Snapshots means that a claim can be snapshotted and restored. With wedge's own driver it starts their controllers.
	Snapshots Trait = "snapshots"
)

// Values lists the valid traits.
func (Trait) Values() []string {
	return []string{string(Attaches), string(Zonal), string(Injectable), string(Expands), string(Snapshots)}
}

// A NodeGroup is a set of identical nodes, which steps call GROUP-1, GROUP-2 and so on.
type NodeGroup struct {
	// Group is the group's name. The default is that of its zone.
	Group string `yaml:"group,omitempty"`
	// Zone is any short name. A provider with real zones maps it to one of them.
	Zone string `yaml:"zone"`
	// Count is how many nodes the group starts with.
	Count int `yaml:"count"`
	// Labels are given to each kubelet, so the Node has them from its birth.
	Labels map[string]string `yaml:"labels,omitempty"`
	// HostnameSuffix makes the hostname label differ from the node's name.
	HostnameSuffix string `yaml:"hostnameSuffix,omitempty"`
	// AttachLimit is how many disks a node takes.
	AttachLimit int `yaml:"attachLimit,omitempty"`
	// DriverStopped leaves the disk driver for a start step to start.
	DriverStopped bool `yaml:"driverStopped,omitempty"`
	// DriverPod runs the disk driver as the DaemonSet disk-driver-GROUP in kube-system, and not as a service.
	DriverPod bool `yaml:"driverPod,omitempty"`
}

func (g NodeGroup) check(v *validator, at string) {
	if g.DriverPod && g.DriverStopped {
		v.fail(at, "a driver that is a pod cannot be left stopped; patch its DaemonSet in a step")
	}
}

func (g NodeGroup) spec() infra.NodeGroup {
	return infra.NodeGroup{
		Name: g.Group, Zone: g.Zone, Count: g.Count, Labels: g.Labels,
		HostnameSuffix: g.HostnameSuffix, AttachLimit: g.AttachLimit,
		DriverStopped: g.DriverStopped, DriverPod: g.DriverPod,
	}
}
