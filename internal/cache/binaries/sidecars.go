package binaries

import (
	"context"
	"os"
	"path"
	"path/filepath"
)

// The CSI sidecars, by the names of their programs.
const (
	Provisioner        = "csi-provisioner"
	Resizer            = "csi-resizer"
	Snapshotter        = "csi-snapshotter"
	SnapshotController = "snapshot-controller"
)

var (
	provisionerModule    = module{"github.com/kubernetes-csi/external-provisioner/v6", "v6.4.1"}
	resizerModule        = module{"github.com/kubernetes-csi/external-resizer/v2", "v2.3.1"}
	snapshotterModule    = module{"github.com/kubernetes-csi/external-snapshotter/v8", "v8.7.1"}
	snapshotClientModule = module{"github.com/kubernetes-csi/external-snapshotter/client/v8", "v8.7.0"}
)

var sidecars = map[string]moduleBuild{
	Provisioner:        {module: provisionerModule},
	Resizer:            {module: resizerModule},
	Snapshotter:        {module: snapshotterModule, siblings: snapshotClientModule.Version},
	SnapshotController: {module: snapshotterModule, siblings: snapshotClientModule.Version},
}

// SidecarVersion is that of the program which [Cache.Sidecar] returns.
func SidecarVersion(name string) string { return sidecars[name].module.Version }

// Provisioner returns the CSI external-provisioner for Linux.
func (c *Cache) Provisioner(ctx context.Context, arch string) (string, error) {
	return c.Sidecar(ctx, Provisioner, arch)
}

// Sidecar returns one of the CSI sidecars for Linux.
func (c *Cache) Sidecar(ctx context.Context, name, arch string) (string, error) {
	build := sidecars[name]
	version := build.module.Version
	build.arch, build.symbols = arch, map[string]string{"main.version": version}
	build.programs = map[string]string{name: build.module.Path + "/cmd/" + name}
	official := c.hosts.sidecarRelease(name, version, arch)
	return c.thirdParty(ctx, name, version, arch, official, build.source("about 4 minutes"))
}

const (
	snapshotCRDs = "snapshot-crds"
	crdPrefix    = "snapshot.storage.k8s.io_"
)

// crdFiles are in the client module's config/crd.
var crdFiles = []struct{ name, sha256 string }{
	{crdPrefix + "volumesnapshotclasses.yaml", "75e6565aac2c0f2949ed13ea884bbaa388cb7be576b558b709cf1168e011828d"},
	{crdPrefix + "volumesnapshotcontents.yaml", "895a3c1e73b60f06a0deb566dd123d01bdf1b2efc5d5ff5231ff8bbcf42dafc7"},
	{crdPrefix + "volumesnapshots.yaml", "b032116e987fb1d7d93cec7d942833adeb9d95c9bdc7e00c10b280c2fe4a6c33"},
}

// SnapshotCRDs returns one YAML file with the definitions of the snapshot kinds.
// It is the same for each architecture, but a release publishes it as it does the programs.
func (c *Cache) SnapshotCRDs(ctx context.Context, arch string) (string, error) {
	version := snapshotClientModule.Version
	base := c.hosts.snapshotter
	official := c.hosts.downloading(base, func(ctx context.Context, d *downloader, out, work string) error {
		for _, file := range crdFiles {
			address := base + path.Join("/client", version, "client/config/crd", file.name)
			if err := d.save(ctx, address, file.sha256, filepath.Join(work, file.name)); err != nil {
				return err
			}
		}
		return joinCRDs(work, out)
	})
	fromModule := goSource("taking them from their module", func(ctx context.Context, out, work string) error {
		code, err := snapshotClientModule.download(ctx, work)
		if err != nil {
			return err
		}
		return joinCRDs(filepath.Join(code.Dir, "config", "crd"), out)
	})
	return c.thirdParty(ctx, snapshotCRDs, version, arch, official, fromModule)
}

func joinCRDs(dir, out string) error {
	var all []byte
	for _, file := range crdFiles {
		text, err := os.ReadFile(filepath.Join(dir, file.name))
		if err != nil {
			return err
		}
		all = append(append(all, "\n---\n"...), text...)
	}
	return os.WriteFile(filepath.Join(out, snapshotCRDs), all, 0o644)
}
