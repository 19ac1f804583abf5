package binaries

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"golang.org/x/sync/errgroup"

	"github.com/kubewedge/wedge/internal/kubeversion"
)

// releaseHosts are where the projects publish their own builds.
type releaseHosts struct {
	kubernetes, etcd, sidecars string
	// patience is how long a download may go without a byte.
	patience time.Duration
}

var officialHosts = releaseHosts{
	kubernetes: "https://dl.k8s.io/release",
	etcd:       "https://github.com/etcd-io/etcd/releases/download",
	sidecars:   "registry.k8s.io/sig-storage",
	patience:   time.Minute,
}

func (h releaseHosts) kubernetesRelease(v kubeversion.Version, arch string) source {
	return source{kind: fromRelease, doing: "downloading from " + h.kubernetes, produce: func(ctx context.Context, out, _ string) error {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(4)
		for _, program := range kubernetesPrograms {
			url := fmt.Sprintf("%s/v%s/bin/linux/%s/%s", h.kubernetes, v, arch, program)
			group.Go(func() error { return h.download(ctx, url, url+".sha256", filepath.Join(out, program)) })
		}
		return group.Wait()
	}}
}

func (h releaseHosts) etcdRelease(version, arch string) source {
	return source{kind: fromRelease, doing: "downloading from " + h.etcd, produce: func(ctx context.Context, out, work string) error {
		base, folder := h.etcd+"/"+version+"/", "etcd-"+version+"-linux-"+arch
		archive := filepath.Join(work, "etcd.tar.gz")
		if err := h.download(ctx, base+folder+".tar.gz", base+"SHA256SUMS", archive); err != nil {
			return err
		}
		f, err := os.Open(archive)
		if err != nil {
			return err
		}
		defer f.Close()
		unzipped, err := gzip.NewReader(f)
		if err != nil {
			return err
		}
		return extract(unzipped, folder+"/etcd", out)
	}}
}

// sidecarRelease takes a CSI sidecar out of its image, the only form in which
// it is published.
func (h releaseHosts) sidecarRelease(program, version, arch string) source {
	return source{kind: fromRelease, doing: "downloading from " + h.sidecars, produce: func(ctx context.Context, out, _ string) error {
		ref, err := name.ParseReference(h.sidecars + "/" + program + ":" + version)
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, 10*h.patience)
		defer cancel()
		image, err := remote.Image(ref, remote.WithContext(ctx), remote.WithPlatform(v1.Platform{OS: "linux", Architecture: arch}))
		if err != nil {
			return err
		}
		layers, err := image.Layers()
		if err != nil {
			return err
		}
		for _, layer := range slices.Backward(layers) {
			if err := extractFromLayer(layer, program, out); !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		return fmt.Errorf("%s has no file /%s", ref, program)
	}}
}

func extractFromLayer(layer v1.Layer, member, out string) error {
	files, err := layer.Uncompressed()
	if err != nil {
		return err
	}
	defer files.Close()
	if err := extract(files, member, out); err != nil {
		return err
	}
	// A layer's digest is checked only once it has been read to its end.
	_, err = io.Copy(io.Discard, files)
	return err
}

func extract(archive io.Reader, member, out string) error {
	files := tar.NewReader(archive)
	for {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("%s in the release: %w", member, fs.ErrNotExist)
		}
		if err != nil {
			return err
		}
		if header.Typeflag == tar.TypeReg && path.Join("/", header.Name) == "/"+member {
			return writeProgram(filepath.Join(out, path.Base(member)), files)
		}
	}
}

// download saves url as a file, and checks it against the list at sumsURL.
func (h releaseHosts) download(ctx context.Context, url, sumsURL, file string) error {
	var sums []byte
	err := h.get(ctx, sumsURL, func(body io.Reader) (err error) {
		sums, err = io.ReadAll(io.LimitReader(body, 1<<20))
		return err
	})
	if err != nil {
		return err
	}
	want, ok := findSum(string(sums), path.Base(url))
	if !ok {
		return fmt.Errorf("%s has no SHA-256 for %s", sumsURL, path.Base(url))
	}
	hash := sha256.New()
	if err := h.get(ctx, url, func(body io.Reader) error { return writeProgram(file, io.TeeReader(body, hash)) }); err != nil {
		return err
	}
	return compareSums(url, hex.EncodeToString(hash.Sum(nil)), want)
}

func (h releaseHosts) get(ctx context.Context, url string, read func(io.Reader) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(h.patience, func() { cancel(fmt.Errorf("nothing came for %s", h.patience)) })
	defer watchdog.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", url, response.Status)
	}
	if err := read(io.TeeReader(response.Body, onWrite(func() { watchdog.Reset(h.patience) }))); err != nil {
		return fmt.Errorf("downloading %s: %w", url, err)
	}
	return nil
}

type onWrite func()

func (f onWrite) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}

// findSum reads sha256sum's format, or a sum by itself.
func findSum(list, file string) (string, bool) {
	for line := range strings.Lines(list) {
		fields := strings.Fields(line)
		if len(fields) == 0 || len(fields) > 1 && strings.TrimPrefix(fields[1], "*") != file {
			continue
		}
		if sum, err := hex.DecodeString(fields[0]); err == nil && len(sum) == sha256.Size {
			return hex.EncodeToString(sum), true
		}
	}
	return "", false
}

func compareSums(what, got, want string) error {
	if got != want {
		return fmt.Errorf("%w: %s has %s, not %s; check what stands between this host and the publisher, or leave that source out of WEDGE_SOURCES",
			errChecksum, what, got, want)
	}
	return nil
}
