//go:build linux

package preflight

import (
	"cmp"
	"strings"

	"github.com/samber/lo"
)

// cniPlugins stands for neededPlugins in a list of what is missing.
const cniPlugins = "the CNI plugins"

const gnuTar = "GNU tar"

// packageOf has the names that most distributions use, where they differ from the program's.
var packageOf = map[string]string{
	"containerd-shim-runc-v2": "containerd",
	"ctr":                     "containerd",
	"mkfs.ext4":               "e2fsprogs",
	gnuTar:                    "tar",
	cniPlugins:                "containernetworking-plugins",
}

type installer struct {
	program, command string
	packageOf        map[string]string
}

var installers = []installer{
	{"apt-get", "sudo apt-get update && sudo apt-get install", nil},
	{"dnf", "sudo dnf install", map[string]string{"iptables": "iptables-nft", "mount": "util-linux"}},
	{"zypper", "sudo zypper install", map[string]string{cniPlugins: "cni-plugins", "ctr": "containerd-ctr", "mount": "util-linux"}},
	{"pacman", "sudo pacman -S", map[string]string{cniPlugins: "cni-plugins", "mount": "util-linux"}},
}

func findInstaller() string {
	found, _ := lo.Find(installers, func(i installer) bool { return SystemProgram(i.program) != "" })
	return found.program
}

// installCommand names only what is missing: a distribution's containerd would evict Docker's.
func installCommand(program string, missing []string) string {
	with, found := lo.Find(installers, func(i installer) bool { return i.program == program })
	if !found {
		return ""
	}
	packages := lo.Map(missing, func(name string, _ int) string {
		return cmp.Or(with.packageOf[name], packageOf[name], name)
	})
	return with.command + " " + strings.Join(lo.Uniq(packages), " ")
}
