package binaries

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"
	gomodule "golang.org/x/mod/module"
	"golang.org/x/mod/sumdb/dirhash"
	modzip "golang.org/x/mod/zip"
)

// A Project is somebody else's program, whose Go module also has its Helm chart.
type Project struct {
	// Program is the name of the program's file.
	Program string
	Module  string
	// Main and Chart are folders of the module.
	Main, Chart string
	// CRDs is the folder that the chart's crds/ links to, if it does: a published module has no links.
	CRDs string
	// VersionSymbols are the variables that the project's own build sets to its version.
	VersionSymbols []string
}

// quickCompile leaves out inlining and debug data, which are slow to make for the AWS SDK and change no behaviour.
// The standard library is compiled as usual, so that Go's cache has it already.
var quickCompile = []string{"-gcflags=all=-l -dwarf=false", "-gcflags=std="}

// Build returns the project's program at a version of its module, for Linux.
func (c *Cache) Build(ctx context.Context, p Project, version, arch string) (string, error) {
	if err := checkArch(arch); err != nil {
		return "", err
	}
	build := moduleBuild{
		module: module{p.Module, version}, arch: arch, programs: map[string]string{p.Program: p.Module + "/" + p.Main},
		symbols: map[string]string{}, flags: quickCompile,
	}
	for _, symbol := range p.VersionSymbols {
		build.symbols[symbol] = version
	}
	entry := Entry{Key: p.Program + "/" + version + "-" + arch, Title: p.Program + " " + version}
	entry.Files = []string{p.Program}
	return c.program(ctx, entry, build.source("about 5 minutes"))
}

// CheckCheckout says why a folder is not a copy of the project's source.
func (p Project) CheckCheckout(dir string) error {
	text, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil {
		return fmt.Errorf("%s is not a checkout of %s: %w", dir, p.Module, err)
	}
	if found := modfile.ModulePath(text); found != p.Module {
		return fmt.Errorf("%s is a checkout of %q, not of %s", dir, found, p.Module)
	}
	return nil
}

// BuildCheckout compiles the project as it stands in a folder, into file.
func (c *Cache) BuildCheckout(ctx context.Context, p Project, dir, arch, file string) error {
	return c.Step(p.Program+": building in "+dir, func() error {
		return goBuild(ctx, dir, arch, "./"+p.Main, file, append([]string{"-mod=readonly"}, quickCompile...))
	})
}

// Chart returns a folder with the project's chart, as a version of its module has it.
func (c *Cache) Chart(ctx context.Context, p Project, version string) (string, error) {
	m := module{p.Module, version}
	entry := Entry{Key: "charts/" + p.Program + "-" + version, Title: "the chart of " + p.Program + " " + version}
	entry.Files = []string{"Chart.yaml"}
	withGo := goSource("taking it from its module", func(ctx context.Context, out, work string) error {
		code, err := m.download(ctx, work)
		if err != nil {
			return err
		}
		return p.copyChart(code.Dir, out)
	})
	withoutGo := c.hosts.downloading(c.hosts.modules, func(ctx context.Context, d *downloader, out, work string) error {
		dir := filepath.Join(work, "module")
		if err := m.unzip(ctx, d, c.hosts.modules, dir); err != nil {
			return err
		}
		return p.copyChart(dir, out)
	})
	return c.obtain(ctx, entry, withGo, withoutGo)
}

func (p Project) copyChart(from, to string) error {
	err := os.CopyFS(to, os.DirFS(filepath.Join(from, p.Chart)))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("this version of %s has no %s", p.Module, p.Chart)
	}
	if _, absent := os.Stat(filepath.Join(to, "crds")); err != nil || p.CRDs == "" || absent == nil {
		return err
	}
	return os.CopyFS(filepath.Join(to, "crds"), os.DirFS(filepath.Join(from, p.CRDs)))
}

// unzip fetches the module from a proxy, for a host that has no go command.
func (m module) unzip(ctx context.Context, d *downloader, proxy, dir string) error {
	path, badPath := gomodule.EscapePath(m.Path)
	version, badVersion := gomodule.EscapeVersion(m.Version)
	if err := errors.Join(badPath, badVersion); err != nil {
		return err
	}
	file := dir + ".zip"
	save := func(body io.Reader) error { return writeProgram(file, body) }
	if err := d.get(ctx, proxy+"/"+path+"/@v/"+version+".zip", save); err != nil {
		return err
	}
	if pinned := moduleSums[m]; pinned != "" {
		sum, err := dirhash.HashZip(file, dirhash.DefaultHash)
		if err != nil {
			return err
		}
		if err := compareSums(m.Path, sum, pinned); err != nil {
			return err
		}
	}
	return modzip.Unzip(dir, gomodule.Version{Path: m.Path, Version: m.Version}, file)
}
