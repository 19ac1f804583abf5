// dist builds the release archives, and their checksums. Run it from the top of
// the checkout:
//
//	go run ./hack/dist -version v1.2.3
//
// Each wedge carries its Linux programs ready built, so it needs no Go.
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing/fstest"

	"github.com/kubewedge/wedge/internal/binaries"
)

type release struct {
	version, ldflags string
	platforms        []string
	out, work        string
}

func main() {
	log.SetFlags(0)
	var r release
	flag.StringVar(&r.version, "version", "dev", "the version in the archives' names")
	flag.StringVar(&r.ldflags, "ldflags", "", "more linker flags for wedge, such as one that sets its version")
	flag.StringVar(&r.out, "out", "dist", "the folder for the archives")
	platforms := flag.String("platforms", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64", "the hosts to build for")
	flag.Parse()
	r.platforms = strings.Split(*platforms, ",")
	if err := r.build(); err != nil {
		log.Fatal(err)
	}
}

func (r release) build() (err error) {
	if !regexp.MustCompile(`^[\w.+-]+$`).MatchString(r.version) {
		return fmt.Errorf("the version %q cannot be part of a file's name", r.version)
	}
	if r.work, err = os.MkdirTemp("", "wedge-dist-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(r.work)) }()
	overlay, err := r.buildGuests()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(r.out, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, platform := range r.platforms {
		program, err := r.compile("wedge", platform, "-tags=dist", "-overlay="+overlay, "-ldflags=-s -w "+r.ldflags)
		if err != nil {
			return err
		}
		archive, err := pack(program)
		if err != nil {
			return err
		}
		name := "wedge-" + r.version + "-" + strings.ReplaceAll(platform, "/", "-") + ".tar.gz"
		if err := os.WriteFile(filepath.Join(r.out, name), archive, 0o644); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return os.WriteFile(filepath.Join(r.out, "SHA256SUMS"), sums, 0o644)
}

// buildGuests returns an overlay, which shows the compiler the programs where
// package binaries embeds them and leaves the checkout as it is. Every host
// gets both architectures, since its cluster's may differ from its own.
func (r release) buildGuests() (string, error) {
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for _, arch := range []string{"amd64", "arm64"} {
		for _, name := range binaries.GuestPrograms {
			program, err := r.compile(name, "linux/"+arch, "-ldflags=-s -w")
			if err != nil {
				return "", err
			}
			file := name + "-" + arch + ".gz"
			if err := os.WriteFile(filepath.Join(r.work, file), compress(program), 0o644); err != nil {
				return "", err
			}
			overlay.Replace["internal/binaries/prebuilt/"+file] = filepath.Join(r.work, file)
		}
	}
	data, err := json.Marshal(overlay)
	if err != nil {
		return "", err
	}
	file := filepath.Join(r.work, "overlay.json")
	return file, os.WriteFile(file, data, 0o644)
}

func (r release) compile(tool, platform string, flags ...string) ([]byte, error) {
	goos, goarch, ok := strings.Cut(platform, "/")
	if !ok {
		return nil, fmt.Errorf("%q is not a platform such as linux/amd64", platform)
	}
	log.Printf("building %s for %s", tool, platform)
	file := filepath.Join(r.work, tool)
	cmd := exec.Command("go", append(append([]string{"build", "-trimpath", "-o", file}, flags...), "./tools/"+tool)...)
	cmd.Env = append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0")
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("building %s for %s: %w", tool, platform, err)
	}
	return os.ReadFile(file)
}

// pack leaves out times and owners, so the same source gives the same archive.
func pack(program []byte) ([]byte, error) {
	files := fstest.MapFS{"wedge": {Data: program, Mode: 0o755}}
	for _, name := range []string{"LICENSE", "README.md"} {
		data, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		files[name] = &fstest.MapFile{Data: data, Mode: 0o644}
	}
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	err := errors.Join(archive.AddFS(files), archive.Close())
	return compress(packed.Bytes()), err
}

func compress(data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(data) // A buffer takes everything.
	w.Close()
	return packed.Bytes()
}
