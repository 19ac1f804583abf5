// Package buildinfo says which wedge this is.
package buildinfo

import "runtime/debug"

const module = "github.com/kubewedge/wedge"

// release is set by the linker, in release archives.
var release string

// Version is the release, or else the module's version as the Go toolchain stamped it.
func Version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}
