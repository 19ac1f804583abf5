// Package patient is a remedy that knows nothing of wedge's clock. With the parameter age it acts once a
// Node's lastTransitionTime is that old, and with poll it looks at the Nodes only that often.
package patient

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed files
var files embed.FS

// Components are the files of the one remedy, run in two ways.
type Components struct{ InPod, OnHost string }

// Build fills a new folder. It must be called from within wedge's module.
func Build(ctx context.Context, dir string) (Components, error) {
	inside, err := fs.Sub(files, "files")
	if err == nil {
		err = os.CopyFS(dir, inside)
	}
	if err != nil {
		return Components{}, err
	}
	const source = "github.com/kubewedge/wedge/internal/testkit/patient/remedy"
	build := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", filepath.Join(dir, "remedy"), source)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return Components{}, fmt.Errorf("building the patient remedy: %w\n%s", err, output)
	}
	return Components{InPod: filepath.Join(dir, "pod.yaml"), OnHost: filepath.Join(dir, "host.yaml")}, nil
}
