package binaries

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	gomodule "golang.org/x/mod/module"

	"github.com/kubewedge/wedge/internal/kube/kubeversion"
)

var kubernetesPrograms = []string{
	"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet", "kube-proxy", "kubeadm", "kubectl",
}

var etcdModule = module{Path: "go.etcd.io/etcd/server/v3", Version: "v3.6.17"}

// moduleSums pin the modules that wedge chooses by itself. The go command
// checks any other against its checksum database.
var moduleSums = map[module]string{
	etcdModule:                        "h1:GjEARlvI9ZRwJb3sg2/BoYR7rAMxH0vFx18EcaZYujE=",
	provisionerModule:                 "h1:aQTAcC7ko4zKcetzWh6fnvfS1tmEkgHWOOEHAqDFcSQ=",
	resizerModule:                     "h1:wmXW9hFj4MVSbwc9UizgfRCYqBSHhh2SUzz5fB2Xtyk=",
	snapshotterModule:                 "h1:aNY/MTjHKDuxpdDyIYlu+9wF/9s84dl59Ry5nlj8NIE=",
	snapshotClientModule:              "h1:HVaSUeRRHPu49aSiL8eXOjS9Re9G6pM0NzdTGI7mM14=",
	{"k8s.io/kubernetes", "v1.35.12"}: "h1:RqJR5q/RFgbdPf5P1vPrueTz62vWds4OeB8QUmbKcLY=",
	{"k8s.io/kubernetes", "v1.36.8"}:  "h1:qDZI4QYc3t2Uzh7VvNDrTanpG2lw+P6MwpWVZMU8WaA=",
	{"k8s.io/kubernetes", "v1.37.2"}:  "h1:A2VDEiObzkYqFTKhSsn0ZEb0RlLEXpHWj93gi2HqEwE=",

	{ebsDriverModule, "v1.44.0"}:       "h1:BETHuC7vLYnNZXYe4T0zj/IuPx40s7yvpULm4EJO0PQ=",
	{ebsDriverModule, "v1.56.0"}:       "h1:cyWPIOed4u+4VXRaOsB1emnL31FkzcOzC5/xbtnGYq8=",
	{cloudControllerModule, "v1.34.3"}: "h1:f75aFfSfymeCpd0B8/NjW7Y5IjMZ6pDt0QteWbfCXuE=",
	{karpenterModule, "v1.8.2"}:        "h1:oSx4o/7myDNRGXL6YxfielfczQ/8lOYqL03LzfmdqW8=",
	{karpenterModule, "v1.12.0"}:       "h1:i85sVPjpZ0kfUCGZEbg5h1c5FF4M7UrdsQIKYwZHIJA=",
	{karpenterModule, "v1.14.0"}:       "h1:QVQ947vQKzxM87aDbpZBtUnlVRVcU75c/RMlgVyX7nc=",
}

// Kubernetes returns a folder with kube-apiserver, kube-controller-manager,
// kube-scheduler, kubelet, kube-proxy, kubeadm and kubectl, for Linux on this
// host's architecture. Some may need the system's C library.
func (c *Cache) Kubernetes(ctx context.Context, v kubeversion.Version) (string, error) {
	arch := runtime.GOARCH
	entry := Entry{Key: "kubernetes/" + v.String() + "-" + arch, Title: "Kubernetes " + v.String(), Files: kubernetesPrograms}
	return c.obtain(ctx, entry, condaKubernetes(v, arch), c.hosts.kubernetesRelease(v, arch), buildKubernetes(v, arch))
}

// Etcd returns an etcd that serves the given Kubernetes, for Linux on this
// host's architecture. At present one release serves them all.
func (c *Cache) Etcd(ctx context.Context, _ kubeversion.Version) (string, error) {
	return c.etcd(ctx, runtime.GOARCH)
}

func (c *Cache) etcd(ctx context.Context, arch string) (string, error) {
	const name = "etcd"
	version := etcdModule.Version
	build := moduleBuild{module: etcdModule, arch: arch, programs: map[string]string{name: etcdModule.Path}}
	return c.thirdParty(ctx, name, version, arch, c.hosts.etcdRelease(version, arch), build.source("about 2 minutes"))
}

// GoTool builds a Go program, named as package@version, for Linux. Unlike
// `go install`, it honours the module's replace directives.
func (c *Cache) GoTool(ctx context.Context, tool, arch string) (string, error) {
	pkg, version, _ := strings.Cut(tool, "@")
	escaped, err := gomodule.EscapePath(pkg)
	if err != nil {
		return "", fmt.Errorf("%q is not a Go package@version: %w", tool, err)
	}
	if version == "" || gomodule.CanonicalVersion(version) != version {
		return "", fmt.Errorf("%q needs an exact version, as in %s@v1.2.3, so that every run tests the same program", tool, pkg)
	}
	if err := checkArch(arch); err != nil {
		return "", err
	}
	withoutMajor, _, _ := gomodule.SplitPathVersion(pkg)
	name := path.Base(withoutMajor)
	entry := Entry{Key: "tools/" + escaped + "@" + version + "-" + arch, Title: tool, Files: []string{name}}
	return c.program(ctx, entry, goSource("building from source", func(ctx context.Context, out, work string) error {
		owner, err := findModule(ctx, filepath.Join(work, "find"), pkg, version)
		if err != nil {
			return err
		}
		return moduleBuild{module: owner, arch: arch, programs: map[string]string{name: pkg}}.produce(ctx, out, work)
	}))
}

// thirdParty obtains another project's program, which wedge's own release may have ready built.
func (c *Cache) thirdParty(ctx context.Context, name, version, arch string, official, build source) (string, error) {
	if err := checkArch(arch); err != nil {
		return "", err
	}
	entry := Entry{Key: name + "/" + version + "-" + arch, Title: name + " " + version, Files: []string{name}}
	switch own, published := c.asset(name, arch); {
	case !published:
		return c.program(ctx, entry, official, build)
	case c.hosts.mirror != "":
		return c.program(ctx, entry, own, build)
	default:
		return c.program(ctx, entry, own, official, build)
	}
}

// program obtains an entry of one file, and returns that file.
func (c *Cache) program(ctx context.Context, entry Entry, sources ...source) (string, error) {
	dir, err := c.obtain(ctx, entry, sources...)
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, entry.Files[0]), nil
}
