package binaries

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"golang.org/x/sync/errgroup"

	"github.com/kubewedge/wedge/internal/kube/kubeversion"
)

// releaseHosts are where the projects publish their own builds.
type releaseHosts struct {
	kubernetes, etcd, sidecars, snapshotter, modules string
	// mirror, if set, is the only place to look for what wedge's own release has.
	mirror string
	// idleTimeout is how long a download may go without a byte.
	idleTimeout time.Duration
}

func configuredHosts() releaseHosts {
	base := func(variable string) string { return strings.TrimSuffix(os.Getenv(variable), "/") }
	return releaseHosts{
		kubernetes:  cmp.Or(base("WEDGE_KUBERNETES_URL"), "https://dl.k8s.io/release"),
		etcd:        "https://github.com/etcd-io/etcd/releases/download",
		sidecars:    "registry.k8s.io/sig-storage",
		snapshotter: "https://raw.githubusercontent.com/kubernetes-csi/external-snapshotter",
		modules:     "https://proxy.golang.org",
		mirror:      base("WEDGE_RELEASE_URL"),
		idleTimeout: time.Minute,
	}
}

func (h releaseHosts) kubernetesRelease(v kubeversion.Version, arch string) source {
	return h.downloading(h.kubernetes, func(ctx context.Context, d *downloader, out, _ string) error {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(4)
		for _, program := range kubernetesPrograms {
			group.Go(func() error {
				url := fmt.Sprintf("%s/v%s/bin/linux/%s/%s", h.kubernetes, v, arch, program)
				sum, err := d.publishedSum(ctx, url+".sha256", program)
				if err != nil {
					return err
				}
				return d.save(ctx, url, sum, filepath.Join(out, program))
			})
		}
		return group.Wait()
	})
}

func (h releaseHosts) etcdRelease(version, arch string) source {
	return h.downloading(h.etcd, func(ctx context.Context, d *downloader, out, work string) error {
		base, folder := h.etcd+"/"+version+"/", "etcd-"+version+"-linux-"+arch
		sum, err := d.publishedSum(ctx, base+"SHA256SUMS", folder+".tar.gz")
		if err != nil {
			return err
		}
		return d.saveMember(ctx, base+folder+".tar.gz", sum, folder+"/etcd", out, work)
	})
}

// sidecarRelease takes a CSI sidecar out of its image, the only form in which
// it is published.
func (h releaseHosts) sidecarRelease(program, version, arch string) source {
	return source{kind: fromRelease, doing: "downloading from " + h.sidecars, produce: func(ctx context.Context, out, _ string) error {
		ref, err := name.ParseReference(h.sidecars + "/" + program + ":" + version)
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, 10*h.idleTimeout)
		defer cancel()
		image, err := remote.Image(ref, remote.WithContext(ctx), remote.WithPlatform(v1.Platform{OS: "linux", Architecture: arch}))
		if err != nil {
			return err
		}
		return ExtractFromImage(image, program, filepath.Join(out, program))
	}}
}
