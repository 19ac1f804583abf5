package upstream

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/cache/binaries"
	"github.com/kubewedge/wedge/internal/component/images"
)

// A fixture is a project whose registry, on loopback, has the tag 1.0.0. The cache has its program, ready built.
type fixture struct {
	*WithT
	*Release
	t        *testing.T
	store    images.Store
	requests atomic.Int32
}

func newFixture(t *testing.T, sources string) *fixture {
	t.Setenv("WEDGE_CACHE", t.TempDir())
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	t.Setenv("WEDGE_SOURCES", sources)
	f := &fixture{WithT: NewWithT(t), t: t, store: images.Store{Cache: lo.Must(binaries.Open(nil)), Arch: runtime.GOARCH}}
	serve := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.requests.Add(1)
		serve.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	f.Release = &Release{version: "v1.0.0", project: project{
		Project:    binaries.Project{Program: "app", Module: "example.com/app", Main: "cmd"},
		repository: server.Listener.Addr().String() + "/app", entrypoint: "/bin/app",
	}}
	f.Expect(remote.Write(lo.Must(name.NewTag(f.repository+":1.0.0")), lo.Must(random.Image(16, 1)))).To(Succeed())
	f.requests.Store(0)
	f.write(filepath.Join(f.store.Cache.Dir, "app", "v1.0.0-"+runtime.GOARCH, "app"), "built")
	return f
}

func (f *fixture) write(file, content string) {
	f.Expect(os.MkdirAll(filepath.Dir(file), 0o755)).To(Succeed())
	f.Expect(os.WriteFile(file, []byte(content), 0o755)).To(Succeed())
}

func (f *fixture) get(tag string, askedFor bool) (images.Image, error) {
	return f.Image(f.t.Context(), f.store, f.repository+":"+tag, askedFor)
}

func (f *fixture) program(found images.Image) string {
	file := filepath.Join(f.t.TempDir(), "program")
	f.Expect(binaries.ExtractFromImage(lo.Must(tarball.ImageFromPath(found.Path, nil)), f.entrypoint, file)).To(Succeed())
	return string(lo.Must(os.ReadFile(file)))
}

func TestThePublishedImageComesFirst(t *testing.T) {
	f := newFixture(t, "release,build")
	f.Expect(f.get("1.0.0", false)).To(And(HaveField("Ran", images.Published), HaveField("Name", f.repository+":1.0.0")))
}

func TestAnImageThatCannotBePulledIsBuiltAndTheRunKeepsToThat(t *testing.T) {
	f := newFixture(t, "release,build")
	found, err := f.get("unpublished", false)
	f.Expect(found, err).To(HaveField("Ran", "built from example.com/app@v1.0.0"))
	f.Expect(os.ReadFile(found.Program)).To(BeEquivalentTo("built"))
	f.Expect(f.requests.Swap(0)).To(BeNumerically(">", 0))
	f.Expect(f.get("unpublished", false)).To(Equal(found))
	f.Expect(f.requests.Load()).To(BeZero())
}

func TestNoRegistryIsAskedUnlessReleasesAreAllowed(t *testing.T) {
	f := newFixture(t, "build")
	f.Expect(f.get("1.0.0", false)).To(HaveField("Ran", HavePrefix("built from")))
	f.Expect(f.requests.Load()).To(BeZero())
}

func TestAnImageThatWasAskedForIsNeverReplaced(t *testing.T) {
	f := newFixture(t, "release,build")
	f.Expect(f.get("unpublished", true)).Error().To(MatchError(ContainSubstring("MANIFEST_UNKNOWN")))
}

func TestAMissingToolIsNamed(t *testing.T) {
	f := newFixture(t, "build")
	f.tools = []string{"no-such-tool"}
	f.Expect(f.get("1.0.0", false)).Error().To(MatchError(ContainSubstring("this host has no no-such-tool")))
}

func TestAnOwnBuildTakesThePlaceOfThePublishedImage(t *testing.T) {
	f, checkout := newFixture(t, "release,build"), t.TempDir()
	f.write(filepath.Join(checkout, "go.mod"), "module example.com/app\n\ngo 1.21\n")
	f.write(filepath.Join(checkout, "cmd", "main.go"), `package main; func main() { println("my own change") }`)
	own := func(path string) images.Image {
		f.isCheckout = false
		f.Expect(f.chooseOwn(path)).To(Succeed())
		f.Expect(f.store.Forget()).To(Succeed())
		found, err := f.get("1.0.0", false)
		f.Expect(found, err).To(HaveField("Ran", "your build, "+path))
		f.Expect(strings.Contains(f.program(found), "my own change")).To(BeTrue(), path)
		return found
	}
	fromCheckout := own(checkout)
	f.Expect(f.ChartDir(t.Context(), nil)).To(Equal(checkout))
	own(fromCheckout.Path)
	program := filepath.Join(t.TempDir(), "program")
	f.write(program, f.program(fromCheckout))
	own(program)
	f.Expect(f.requests.Load()).To(BeZero())
}
