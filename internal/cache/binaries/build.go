package binaries

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/build"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/kubewedge/wedge/internal/kube/kubeversion"
)

type module struct{ Path, Version string }

// A moduleBuild compiles programs of a published module. `go install` refuses
// modules with replace directives, so it works in a scratch module that requires
// this one and repeats them.
type moduleBuild struct {
	module module
	arch   string
	// programs maps each file to its main package.
	programs map[string]string
	// siblings is the version at which the modules that this one takes from its
	// own repository are published. If empty, the required versions are real.
	siblings string
	// symbols are variables for the linker to set.
	symbols map[string]string
	// flags are more of go build's.
	flags []string
}

func buildKubernetes(v kubeversion.Version, arch string) source {
	build := moduleBuild{
		module:   module{"k8s.io/kubernetes", "v" + v.String()},
		arch:     arch,
		siblings: fmt.Sprintf("v0.%d.%d", v.Minor, v.Patch),
		programs: map[string]string{},
		symbols:  map[string]string{},
	}
	for _, name := range kubernetesPrograms {
		build.programs[name] = "k8s.io/kubernetes/cmd/" + name
	}
	// Without these the programs take themselves for v0.0.0.
	for _, pkg := range []string{"k8s.io/component-base/version", "k8s.io/client-go/pkg/version"} {
		build.symbols[pkg+".gitVersion"] = "v" + v.String()
		build.symbols[pkg+".gitMajor"] = strconv.Itoa(v.Major)
		build.symbols[pkg+".gitMinor"] = strconv.Itoa(v.Minor)
		build.symbols[pkg+".gitTreeState"] = "archive"
	}
	s := build.source("about 10 minutes")
	if !v.AtLeast(26) {
		s.unusable = errors.New("wedge builds only 1.26 and later; older modules may lack their generated code")
	}
	return s
}

func (b moduleBuild) source(estimate string) source {
	return goSource("building from source, "+estimate+" on two cores", b.produce)
}

func goSource(doing string, produce Producer) source {
	_, err := goCommand()
	return source{kind: fromBuild, doing: doing, unusable: err, produce: produce}
}

func (b moduleBuild) produce(ctx context.Context, out, work string) error {
	if err := b.writeScratchModule(ctx, work); err != nil {
		return err
	}
	var flags []string
	for _, symbol := range slices.Sorted(maps.Keys(b.symbols)) {
		flags = append(flags, "-X", symbol+"="+b.symbols[symbol])
	}
	for _, name := range slices.Sorted(maps.Keys(b.programs)) {
		file := filepath.Join(out, name)
		err := goBuild(ctx, work, b.arch, b.programs[name], file, append([]string{"-mod=mod"}, b.flags...), flags...)
		if err != nil {
			return err
		}
	}
	return nil
}

func (b moduleBuild) writeScratchModule(ctx context.Context, dir string) error {
	downloaded, err := b.module.download(ctx, dir)
	if err != nil {
		return err
	}
	theirs, err := os.ReadFile(downloaded.GoMod)
	if err != nil {
		return err
	}
	ours, err := b.scratchGoMod(theirs)
	if err != nil {
		return err
	}
	// The module's own sums extend the pin to its dependencies.
	sums, err := os.ReadFile(filepath.Join(downloaded.Dir, "go.sum"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return errors.Join(os.WriteFile(filepath.Join(dir, "go.mod"), ours, 0o644),
		os.WriteFile(filepath.Join(dir, "go.sum"), sums, 0o644))
}

// A downloadedModule is in Go's own cache.
type downloadedModule struct{ Dir, GoMod, Sum, Error string }

func (m module) download(ctx context.Context, scratch string) (got downloadedModule, err error) {
	if err := startModule(scratch); err != nil {
		return got, err
	}
	reply, err := runGo(ctx, scratch, "", "mod", "download", "-json", m.Path+"@"+m.Version)
	unread := json.Unmarshal(reply, &got)
	switch {
	case strings.Contains(got.Error, "GOTOOLCHAIN=local"):
		return got, fmt.Errorf("%s: install that Go, or set GOTOOLCHAIN=auto", got.Error)
	case got.Error != "":
		return got, errors.New(got.Error)
	case err != nil:
		return got, err
	case unread != nil:
		return got, fmt.Errorf("reading the reply of go mod download: %w", unread)
	}
	return got, compareSums(m.Path, got.Sum, cmp.Or(moduleSums[m], got.Sum))
}

// scratchGoMod repeats all that counts only in a main module's go.mod.
func (b moduleBuild) scratchGoMod(data []byte) ([]byte, error) {
	theirs, err := modfile.Parse(b.module.Path+"/go.mod", data, nil)
	if err != nil {
		return nil, err
	}
	ours := new(modfile.File)
	errs := []error{ours.AddModuleStmt("scratch"), ours.AddRequire(b.module.Path, b.module.Version)}
	if theirs.Go != nil {
		errs = append(errs, ours.AddGoStmt(theirs.Go.Version))
	}
	for _, setting := range theirs.Godebug {
		errs = append(errs, ours.AddGodebug(setting.Key, setting.Value))
	}
	for _, exclude := range theirs.Exclude {
		errs = append(errs, ours.AddExclude(exclude.Mod.Path, exclude.Mod.Version))
	}
	for _, r := range theirs.Replace {
		switch isFolder := r.New.Version == ""; {
		case !isFolder:
			errs = append(errs, ours.AddReplace(r.Old.Path, r.Old.Version, r.New.Path, r.New.Version))
		case b.siblings != "":
			errs = append(errs, ours.AddReplace(r.Old.Path, "", r.Old.Path, b.siblings))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return ours.Format()
}

// findModule finds the module that has the package, trying the longest path
// first as the go command does. `go get` would also fetch the package's imports,
// at versions that the module's own replace directives may have ruled out.
func findModule(ctx context.Context, dir, pkg, version string) (module, error) {
	var failures []error
	for prefix := pkg; strings.Contains(prefix, "/") || prefix == pkg; prefix = path.Dir(prefix) {
		downloaded, err := module{prefix, version}.download(ctx, dir)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		linux := build.Default
		linux.GOOS = "linux"
		found, err := linux.ImportDir(filepath.Join(downloaded.Dir, strings.TrimPrefix(pkg, prefix)), 0)
		if err != nil {
			return module{}, fmt.Errorf("%s@%s does not contain package %s: %w", prefix, version, pkg, err)
		}
		if !found.IsCommand() {
			return module{}, fmt.Errorf("%s is a library: name a main package, often one under cmd/", pkg)
		}
		return module{prefix, version}, nil
	}
	return module{}, errors.Join(failures...)
}

// startModule keeps the go command from finding a module further up.
func startModule(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module scratch\n\ngo 1.21\n"), 0o644)
}

// goBuild makes a static program. With -trimpath the result does not depend on
// dir, and neither do the entries of Go's own cache.
func goBuild(ctx context.Context, dir, arch, pkg, file string, flags []string, linkerFlags ...string) error {
	ldflags := strings.Join(append([]string{"-s", "-w"}, linkerFlags...), " ")
	args := slices.Concat([]string{"build", "-trimpath", "-ldflags=" + ldflags, "-o", file}, flags, []string{pkg})
	if _, err := runGo(ctx, dir, arch, args...); err != nil {
		return err
	}
	// Pods run these as other users, whatever the umask here.
	return os.Chmod(file, 0o755)
}

func runGo(ctx context.Context, dir, arch string, args ...string) ([]byte, error) {
	program, err := goCommand()
	if err != nil {
		return nil, err
	}
	env := []string{"GOOS=linux", "GOARCH=" + arch, "CGO_ENABLED=0", "GOWORK=off", "GO111MODULE=on", "GOFLAGS=-buildvcs=false"}
	return Run(ctx, dir, env, program, args...)
}

// goCommand also looks where Go is usually installed, since sudo resets the PATH.
func goCommand() (string, error) {
	for _, candidate := range []string{"go", "/usr/local/go/bin/go"} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", errors.New("the go command is not on the PATH: install it from https://go.dev/dl")
}
