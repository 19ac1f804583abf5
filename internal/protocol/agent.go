// Package protocol holds the messages that pass between wedge and its programs
// inside a cluster's machines. It depends on the standard library alone.
package protocol

// The programs that run inside machines.
const (
	AgentProgram  = "wedge-agent"
	DiskProgram   = "wedge-disk"
	RemedyProgram = "wedge-remedy"
)

// A Method is one thing that the agent does, with the types that go in and
// come out. `wedge-agent call NAME` reads In as JSON and prints Out.
type Method[In, Out any] struct{ Name string }

// None is the input or output of a method that has none.
type None struct{}

// The agent's methods.
var (
	// DefineService adds a service, or replaces and restarts one of the same name.
	DefineService = Method[Service, ServiceStatus]{"define-service"}
	// StopService, StartService and DescribeService also know the services
	// that the machine runs without the agent: systemd units and static pods.
	StopService     = Method[Named, ServiceStatus]{"stop-service"}
	StartService    = Method[Named, ServiceStatus]{"start-service"}
	DescribeService = Method[Named, ServiceStatus]{"describe-service"}

	// CutOff drops the machine's packets to the API server, and returns once it
	// has seen that a connection fails.
	CutOff    = Method[Endpoints, None]{"cut-off"}
	Reconnect = Method[None, None]{"reconnect"}

	CreateLocalDisks  = Method[LocalDiskNames, []LocalDisk]{"create-local-disks"}
	ListLocalDisks    = Method[None, []LocalDisk]{"list-local-disks"}
	ObstructLocalDisk = Method[Obstruction, None]{"obstruct-local-disk"}
	// ReclaimLocalDisk does what an operator does with a released disk: unmount
	// it, format it and mount it again. A refusal is a result, not an error.
	ReclaimLocalDisk = Method[Named, Reclaim]{"reclaim-local-disk"}
)

// Named picks a service, hold or disk.
type Named struct {
	Name string `json:"name"`
}

// Names of the services that faults stop, start and intercept.
const (
	Kubelet           = "kubelet"
	DiskDriver        = "disk-driver"
	Etcd              = "etcd"
	APIServer         = "kube-apiserver"
	ControllerManager = "kube-controller-manager"
	Scheduler         = "kube-scheduler"
	DiskBackend       = "disk-backend"
	Provisioner       = "provisioner"
)

// LogDir holds a NAME.log for each service that the agent runs.
const LogDir = "/var/log/wedge"

// A Service is a program that the agent keeps running.
type Service struct {
	Name    string   `json:"name"`
	Command []string `json:"command"`
	Env     []string `json:"env,omitempty"`
	// Kubeconfig is the file from which the program learns of the API server.
	// Intercept rewrites it, so no two services share one.
	Kubeconfig string `json:"kubeconfig,omitempty"`
	// Stopped services wait for StartService.
	Stopped bool `json:"stopped,omitempty"`
}

// ServiceStatus has the process of a service; PID is zero while it is stopped.
type ServiceStatus struct {
	PID int `json:"pid"`
	// Crashes counts the times in a row that the agent's own service has ended
	// soon after it started.
	Crashes int `json:"crashes,omitempty"`
}

// Endpoints are the API server's addresses as the machine dials them, each as host:port.
type Endpoints struct {
	Addresses []string `json:"addresses"`
}
