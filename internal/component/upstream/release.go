// Package upstream supplies the charts and images of the built-in components that other projects publish.
package upstream

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	gomodule "golang.org/x/mod/module"

	"github.com/kubewedge/wedge/internal/cache/binaries"
)

// A project says what a published image has, so that one like it can be made.
type project struct {
	binaries.Project
	pinned string
	// repository is that of the published image, and entrypoint is where that has the program.
	repository, entrypoint string
	// tools are the programs that it runs. One of optionalTools is left out if this host lacks it.
	tools, optionalTools []string
}

var projects = map[string]project{
	"aws-ebs-csi-driver": {
		Project: binaries.EBSDriver, pinned: "v1.56.0",
		repository: "public.ecr.aws/ebs-csi-driver/aws-ebs-csi-driver", entrypoint: "/bin/aws-ebs-csi-driver",
		tools:         []string{"mount", "umount", "blkid", "blockdev", "fsck", "fsck.ext4", "mkfs.ext4", "resize2fs", "dumpe2fs"},
		optionalTools: []string{"lsblk", "mkfs.ext3", "fsck.ext3", "mkfs.xfs", "xfs_growfs", "xfs_io"},
	},
	"cloud-provider-aws": {
		Project: binaries.CloudController, pinned: "v1.34.3",
		repository: "registry.k8s.io/provider-aws/cloud-controller-manager", entrypoint: "/bin/aws-cloud-controller-manager",
	},
	"karpenter": {
		Project: binaries.Karpenter, pinned: "v1.14.0",
		repository: "public.ecr.aws/karpenter/controller", entrypoint: "/ko-app/controller",
	},
}

// A Release is one version of a project, or the user's own build of it.
type Release struct {
	project
	// version is that of the module. With an own program or image, it is only the chart's.
	version string
	// own is the full path of the user's program, image archive or checkout.
	own        string
	isCheckout bool
}

// Has reports whether a built-in component is another project's, and so has versions.
func Has(name string) bool {
	_, found := projects[name]
	return found
}

// Choose reads what follows the @ in NAME@VERSION: a version, a path with a slash in it, or nothing for the pinned one.
func Choose(name, choice string) (*Release, error) {
	r := &Release{project: projects[name], version: projects[name].pinned}
	switch {
	case choice == "":
		return r, nil
	case strings.Contains(choice, "/") || choice == "." || choice == "..":
		return r, r.chooseOwn(choice)
	}
	if r.version = "v" + strings.TrimPrefix(choice, "v"); gomodule.CanonicalVersion(r.version) != r.version {
		return nil, fmt.Errorf("want a full version such as %s, or the path of your own build such as ./%s, found %q",
			r.pinned[1:], r.Program, choice)
	}
	return r, nil
}

func (r *Release) chooseOwn(path string) (err error) {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if r.own, err = filepath.Abs(path); err != nil || !info.IsDir() {
		return err
	}
	r.isCheckout = true
	return r.CheckCheckout(r.own)
}

// Version has no leading v.
func (r *Release) Version() string { return r.version[1:] }

// IsOwn reports whether the release is the user's own build.
func (r *Release) IsOwn() bool { return r.own != "" }

// String is the choice that gives this release again.
func (r *Release) String() string {
	if r.own != "" {
		return r.own
	}
	return r.Version()
}

// ChartDir returns the folder of the release's chart.
func (r *Release) ChartDir(ctx context.Context, cache *binaries.Cache) (string, error) {
	if r.isCheckout {
		return filepath.Join(r.own, r.Chart), nil
	}
	return cache.Chart(ctx, r.Project, r.version)
}
