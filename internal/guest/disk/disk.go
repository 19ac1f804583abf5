// Package disk holds what the disk service's programs and their host agree on.
//
// On the hub, one process runs the backend, which plays the cloud's block
// storage, with the CSI controller service and the attacher. On each node,
// another runs the CSI node service and registers it with the kubelet.
package disk

const (
	// StateDir holds the images, the state and the journal on the hub.
	StateDir = "/var/lib/wedge-disk"
	// SocketDir holds the hub's sockets.
	SocketDir = "/run/wedge-disk"
	// ControllerSocket, in SocketDir, serves the CSI controller service.
	ControllerSocket = "csi.sock"
	// Port is where nodes reach the backend.
	Port = "7465"
	// TokenVariable names the environment variable with the secret that nodes present.
	TokenVariable = "WEDGE_DISK_TOKEN"
	// ZoneKey is the driver's only topology key.
	ZoneKey = "topology.kubernetes.io/zone"
)
