package images

import (
	"bytes"
	"compress/gzip"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/cache/binaries"
	"github.com/kubewedge/wedge/internal/cache/image"
)

type fixture struct {
	*WithT
	Store
	t *testing.T
}

func newFixture(t *testing.T) fixture {
	t.Setenv("WEDGE_CACHE", t.TempDir())
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	cache, err := binaries.Open(nil)
	f := fixture{NewWithT(t), Store{Cache: cache, Dir: t.TempDir(), Arch: "amd64"}, t}
	f.Expect(err).NotTo(HaveOccurred())
	return f
}

// save writes CONTENT.tar, an image whose entrypoint is a file with that content.
func (f fixture) save(content string) v1.Image {
	file := f.path(content)
	f.Expect(os.WriteFile(file, []byte(content), 0o755)).To(Succeed())
	f.Expect(image.Recipe{Arch: "amd64", Files: image.Files{"/app": file}, Entrypoint: []string{"/app"}}.Write(file+".tar", "saved:1")).To(Succeed())
	saved, err := tarball.ImageFromPath(file+".tar", nil)
	f.Expect(err).NotTo(HaveOccurred())
	return saved
}

func (f fixture) content(origin Origin) string {
	file, err := f.Program(f.t.Context(), origin, "")
	f.Expect(err).NotTo(HaveOccurred())
	data, err := os.ReadFile(file)
	f.Expect(err).NotTo(HaveOccurred())
	return string(data)
}

func (f fixture) tag(text string) name.Tag {
	tag, err := name.NewTag(text)
	f.Expect(err).NotTo(HaveOccurred())
	return tag
}

func (f fixture) path(name string) string { return filepath.Join(f.Dir, name) }

func newRegistry() http.Handler { return registry.New(registry.Logger(log.New(io.Discard, "", 0))) }

func TestATagThatMovesIsFollowedOnlyBetweenRuns(t *testing.T) {
	f := newFixture(t)
	server := httptest.NewServer(newRegistry())
	defer server.Close()
	nightly := Origin{Registry: server.Listener.Addr().String() + "/app:nightly"}

	f.Expect(remote.Write(f.tag(nightly.Registry), f.save("monday"))).To(Succeed())
	f.Expect(f.content(nightly)).To(Equal("monday"))
	f.Expect(remote.Write(f.tag(nightly.Registry), f.save("tuesday"))).To(Succeed())
	f.Expect(f.content(nightly)).To(Equal("monday"))
	f.Expect(f.Forget()).To(Succeed())
	f.Expect(f.content(nightly)).To(Equal("tuesday"))
	f.Expect(f.Archives()).To(BeEmpty(), "no node needs an image that only lends a program")
	f.Expect(f.Get(t.Context(), "app", nightly)).Error().NotTo(HaveOccurred())
	f.Expect(f.Archives()).To(HaveLen(1))
	f.Expect(f.content(Origin{Archive: f.Archives()[0]})).To(Equal("tuesday"))

	digest, err := f.save("monday").Digest()
	f.Expect(err).NotTo(HaveOccurred())
	pinned, err := f.Get(t.Context(), nightly.Registry+"@"+digest.String(), Origin{})
	f.Expect(err).NotTo(HaveOccurred())
	f.Expect(pinned.Name).To(MatchRegexp(`/app:[0-9a-f]{16}$`))
	f.Expect(f.content(Origin{Archive: pinned.Path})).To(Equal("monday"))
}

func TestAPrivateRegistryTakesDockersLogin(t *testing.T) {
	f := newFixture(t)
	images := newRegistry()
	open := httptest.NewServer(images)
	defer open.Close()
	private := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "secret" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		images.ServeHTTP(w, r)
	}))
	defer private.Close()
	f.Expect(remote.Write(f.tag(open.Listener.Addr().String()+"/app:1"), f.save("private"))).To(Succeed())
	host := private.Listener.Addr().String()

	_, err := f.Get(t.Context(), host+"/app:1", Origin{})
	f.Expect(err).To(MatchError(And(ContainSubstring("401"), ContainSubstring("docker login"))))
	login := `{"auths": {"` + host + `": {"username": "me", "password": "secret"}}}`
	f.Expect(os.WriteFile(filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json"), []byte(login), 0o600)).To(Succeed())
	f.Expect(f.content(Origin{Registry: host + "/app:1"})).To(Equal("private"))
}

func TestArchives(t *testing.T) {
	f := newFixture(t)
	one, two := f.save("one"), f.save("two")
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	f.Expect(tarball.MultiWrite(map[name.Tag]v1.Image{f.tag("one:1"): one, f.tag("two:1"): two}, zipper)).To(Succeed())
	f.Expect(zipper.Close()).To(Succeed())
	f.Expect(os.WriteFile(f.path("both.tgz"), zipped.Bytes(), 0o644)).To(Succeed())

	picked, err := f.Get(t.Context(), "two:1", Origin{Archive: "both.tgz"})
	f.Expect(err).NotTo(HaveOccurred())
	f.Expect(f.content(Origin{Archive: picked.Path})).To(Equal("two"))
	f.Expect(f.Get(t.Context(), "example.com/renamed", Origin{Archive: "one.tar"})).To(HaveField("Name", "example.com/renamed:latest"))

	_, err = f.Get(t.Context(), "three:1", Origin{Archive: "both.tgz"})
	f.Expect(err).To(MatchError(ContainSubstring("not found")))
	_, err = f.Get(t.Context(), "app", Origin{Archive: "one"})
	f.Expect(err).To(MatchError(ContainSubstring("as `docker save` writes it")))
	_, err = f.Program(t.Context(), Origin{Archive: "one.tar"}, "/other")
	f.Expect(err).To(MatchError(ContainSubstring(`no regular file "/other"`)))
	f.Arch = "arm64"
	_, err = f.Get(t.Context(), "app", Origin{Archive: "one.tar"})
	f.Expect(err).To(MatchError(ContainSubstring("built for amd64, and the nodes are arm64")))
}

func TestAnEngineIsAskedToSave(t *testing.T) {
	f := newFixture(t)
	f.save("local")
	script := "#!/bin/sh\n[ \"$5\" = app:dev ] || { echo \"no such image: $5\" >&2; exit 1; }\ncp \"$SAVED\" \"$3\"\n"
	f.Expect(os.WriteFile(f.path("docker"), []byte(script), 0o755)).To(Succeed())
	t.Setenv("SAVED", f.path("local.tar"))
	t.Setenv("PATH", f.Dir+":"+os.Getenv("PATH"))

	f.Expect(f.content(Origin{Engine: "docker", Registry: "app:dev"})).To(Equal("local"))
	_, err := f.Get(t.Context(), "app:other", Origin{Engine: "docker"})
	f.Expect(err).To(MatchError(ContainSubstring("no such image: app:other")))
}

func TestMatches(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("a", 64)
	for pair, want := range map[[2]string]bool{
		{"app", "docker.io/library/app:1"}:    true,
		{"host:5000/app", "host:5000/app:1"}:  true,
		{"r.io/app", "r.io/app:1" + digest}:   true,
		{"r.io/app:latest", "r.io/app"}:       true,
		{"r.io/app:1", "r.io/app:2"}:          false,
		{"r.io/app", "r.io/app-sidecar:1"}:    false,
		{"r.io/app", "other.example.com/app"}: false,
	} {
		NewWithT(t).Expect(Matches(pair[0], pair[1])).To(Equal(want), "%v", pair)
	}
}
