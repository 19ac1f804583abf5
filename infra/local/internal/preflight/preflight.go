//go:build linux

// Package preflight says why this host cannot run a local cluster, and how to fix that.
package preflight

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/internal/guest/boot"
	"github.com/kubewedge/wedge/internal/guest/cgroup"
	"github.com/kubewedge/wedge/internal/guest/clock"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/machine/diskservice"
)

var (
	neededPrograms = []string{"containerd", "containerd-shim-runc-v2", "ctr", "runc", "iptables", "mkfs.ext4", "mount"}
	neededPlugins  = []string{"ptp", "host-local", "loopback"}
	pluginDirs     = []string{"/usr/lib/cni", "/usr/libexec/cni", "/opt/cni/bin"}
)

// A host is what Check needs to know of this machine.
type host struct {
	root       bool
	missing    []string
	installer  string // such as apt-get
	kernel     error
	cgroupV2   bool
	cgroups    error
	containerd string // what `containerd --version` prints
	clock      func() error
}

// Check starts nothing, and leaves the host as it is.
func Check(ctx context.Context, spec infra.Spec, version kubeversion.Version) error {
	h := host{root: os.Geteuid() == 0, cgroupV2: cgroup.IsV2(), clock: clock.Available}
	if h.root {
		_, h.cgroups = cgroup.Plan("wedge")
		h.kernel = probeKernel()
	}
	h.installer = findInstaller()
	for _, program := range neededPrograms {
		if SystemProgram(program) == "" {
			h.missing = append(h.missing, program)
		}
	}
	// BusyBox's does not keep extended attributes.
	if said, _ := exec.CommandContext(ctx, SystemProgram("tar"), "--version").Output(); !strings.Contains(string(said), gnuTar) {
		h.missing = append(h.missing, gnuTar)
	}
	if PluginDir() == "" {
		h.missing = append(h.missing, cniPlugins)
	}
	if containerd := SystemProgram("containerd"); containerd != "" && !version.AtLeast(firstWithCRIv1) {
		said, err := exec.CommandContext(ctx, containerd, "--version").Output()
		if err != nil {
			return fmt.Errorf("running %s --version: %w", containerd, err)
		}
		h.containerd = string(said)
	}
	return h.supports(spec, version)
}

// The first minor versions of Kubernetes that run on cgroup v2, and that speak
// the only version of the CRI that containerd 2 has.
const (
	firstWithCgroupV2 = 19
	firstWithCRIv1    = 23
)

var containerd1 = regexp.MustCompile(`\sv?1\.\d+\.`)

// problems lists all that keeps any cluster from starting, so that one command can fix it.
func (h host) problems() error {
	var missing, notRoot error
	if len(h.missing) > 0 {
		command := installCommand(h.installer, h.missing)
		advice := "install them in the system's folders"
		if command != "" {
			advice = "run: " + command
		}
		err := fmt.Errorf("the local provider cannot find %s; %s", strings.Join(h.missing, ", "), advice)
		missing = exit.WithFix(err, command)
	}
	if disabled, ok := errors.AsType[cgroup.NotEnabledError](h.cgroups); ok {
		h.cgroups = exit.WithFix(h.cgroups, disabled.Command())
	}
	if !h.root {
		notRoot = errors.New("the local provider needs root, to make namespaces and mounts; use sudo, or --provider kind")
	}
	return errors.Join(missing, notRoot, h.cgroups, h.kernel)
}

func (h host) supports(spec infra.Spec, version kubeversion.Version) error {
	if err := h.problems(); err != nil {
		return err
	}
	switch {
	case h.cgroupV2 && !version.AtLeast(firstWithCgroupV2):
		return fmt.Errorf("the kubelet of %s needs cgroup v1, and this host has v2; "+
			"use 1.%d or later, or boot with systemd.unified_cgroup_hierarchy=0", version, firstWithCgroupV2)
	case !version.AtLeast(firstWithCRIv1) && !containerd1.MatchString(h.containerd):
		return fmt.Errorf("the kubelet of %s needs containerd 1.x, and this host has %q; use 1.%d or later",
			version, strings.TrimSpace(h.containerd), firstWithCRIv1)
	case spec.Disks != nil && !version.AtLeast(diskservice.MinKubernetesMinor):
		return unsupported(fmt.Sprintf("the disk service needs Kubernetes 1.%d or later, and this is %s",
			diskservice.MinKubernetesMinor, version))
	}
	if spec.Clock > 1 {
		if err := h.clock(); err != nil {
			return unsupported(fmt.Sprintf("the faster clock does not work here: %v; use --clock 1", err))
		}
	}
	return nil
}

// unsupported is an errors.ErrUnsupported whose text is the reason alone.
type unsupported string

func (u unsupported) Error() string { return string(u) }
func (u unsupported) Unwrap() error { return errors.ErrUnsupported }

// SystemProgram is the file that a machine runs by that name, or empty.
// It ignores the caller's PATH: machines see the system's folders only.
func SystemProgram(name string) string {
	for _, dir := range filepath.SplitList(boot.SystemPath) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	return ""
}

// PluginDir is the folder that has all the CNI plugins that nodes need, or empty.
func PluginDir() string {
	for _, dir := range pluginDirs {
		absent := func(plugin string) bool {
			_, err := exec.LookPath(filepath.Join(dir, plugin))
			return err != nil
		}
		if !slices.ContainsFunc(neededPlugins, absent) {
			return dir
		}
	}
	return ""
}
