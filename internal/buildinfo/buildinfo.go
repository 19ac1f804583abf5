// Package buildinfo says which wedge this is.
package buildinfo

import "runtime/debug"

const module = "github.com/kubewedge/wedge"

// Version is the module's version as the Go toolchain stamped it, or "(devel)".
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}
