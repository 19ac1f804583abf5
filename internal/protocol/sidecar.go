package protocol

// CacheDir is where the machines of the provider local see the host's cache, from which pods may mount a program.
const CacheDir = "/opt/wedge/cache"

// SidecarCommand is the command of DiskProgram that stands in for one of the sidecars of any CSI driver.
const SidecarCommand = "sidecar"

// The sidecars that it stands in for.
const (
	SidecarAttacher  = "attacher"
	SidecarRegistrar = "registrar"
	SidecarLiveness  = "liveness-probe"
)
