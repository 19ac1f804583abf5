package diskservice

import (
	"context"
	"fmt"
	"path"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/cache/binaries"
	"github.com/kubewedge/wedge/internal/cache/image"
	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/protocol"
)

// Extras are the files on this host that only some clusters' disk services need.
type Extras struct {
	// Sidecars has programs, by name. The provider puts them on the PATH of the control plane's machine.
	Sidecars map[string]string
	// SnapshotCRDs is a file of YAML documents.
	SnapshotCRDs string
	// DriverImage is for the groups whose driver is a pod.
	DriverImage image.Archive

	stockProvisioner bool
}

// FetchExtras fills the cache with those that a spec with disks asks for.
func FetchExtras(ctx context.Context, cache *binaries.Cache, spec infra.Spec, arch string) (e Extras, err error) {
	e.Sidecars, e.stockProvisioner = map[string]string{}, spec.Disks.Provisioner == ""
	var programs []string
	if spec.Disks.Expand {
		programs = append(programs, binaries.Resizer)
	}
	if spec.Disks.Snapshots {
		programs = append(programs, binaries.Snapshotter, binaries.SnapshotController)
		if e.SnapshotCRDs, err = cache.SnapshotCRDs(ctx, arch); err != nil {
			return e, err
		}
	}
	for _, name := range programs {
		if e.Sidecars[name], err = cache.Sidecar(ctx, name, arch); err != nil {
			return e, err
		}
	}
	for _, group := range spec.Groups {
		if group.DriverPod {
			e.DriverImage, err = image.OfProgram(ctx, cache, protocol.DiskProgram, arch)
			break
		}
	}
	return e, err
}

var (
	csiAddress = "--csi-address=" + path.Join(protocol.DiskSocketDir, protocol.DiskControllerSocket)
	// Informers that ask an older API server to stream a list may never sync.
	sidecarEnv = []string{"KUBE_FEATURE_WatchListClient=false"}
)

func (s *Service) startProvisioner(ctx context.Context) error {
	filesystem, err := s.defaultFilesystem(ctx)
	if err != nil {
		return err
	}
	command := []string{
		s.config.Provisioner, csiAddress,
		"--feature-gates=Topology=true", // off by default before release 5
		"--default-fstype=" + filesystem,
		"--kube-api-qps=50", "--kube-api-burst=100",
		"--v=2",
	}
	// This tells the backend whose disk it makes. A stand-in may not know the flag.
	if s.config.stockProvisioner {
		command = append(command, "--extra-create-metadata")
	}
	service := protocol.Service{Name: protocol.Provisioner, Command: command, Env: sidecarEnv}
	return s.define(ctx, service, s.config.ProvisionerArgs...)
}

// defaultFilesystem is ext4, unless disks are to grow and only another kind can do so while it is mounted.
func (s *Service) defaultFilesystem(ctx context.Context) (string, error) {
	if s.config.Sidecars[binaries.Resizer] == "" {
		return "ext4", nil
	}
	return machine.Exchange[string](ctx, s.host, s.host.ControlPlane(), nil, protocol.DiskProgram, "filesystem")
}

func (s *Service) startSidecars(ctx context.Context) error {
	commands := map[string][]string{protocol.Attacher: {protocol.DiskProgram, "attacher"}}
	if s.config.Sidecars[binaries.Resizer] != "" {
		commands[protocol.Resizer] = []string{binaries.Resizer, csiAddress, "--v=2"}
	}
	if s.config.SnapshotCRDs != "" {
		const noGroups = "--feature-gates=CSIVolumeGroupSnapshot=false"
		commands[protocol.Snapshotter] = []string{binaries.Snapshotter, csiAddress, noGroups, "--v=2"}
		commands[protocol.SnapshotController] = []string{binaries.SnapshotController, noGroups, "--v=2"}
	}
	for name, command := range commands {
		service := protocol.Service{Name: name, Command: command, Env: sidecarEnv}
		if err := s.define(ctx, service); err != nil {
			return fmt.Errorf("starting the %s: %w", name, err)
		}
	}
	return nil
}
