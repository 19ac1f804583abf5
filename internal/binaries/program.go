package binaries

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kubewedge/wedge/internal/guest/api"
)

// GuestPrograms are wedge's own programs that run inside machines.
var GuestPrograms = []string{api.AgentProgram, api.DiskProgram, api.RemedyProgram}

// Program returns one of GuestPrograms, for Linux, exactly as this build of
// wedge knows it. The name of the file's folder changes with its content.
func (c *Cache) Program(ctx context.Context, name, arch string) (string, error) {
	if !slices.Contains(GuestPrograms, name) {
		return "", fmt.Errorf("wedge has no program %q, only %s", name, strings.Join(GuestPrograms, ", "))
	}
	if err := checkArch(arch); err != nil {
		return "", err
	}
	if prebuilt != nil {
		return c.unpackProgram(ctx, name, arch)
	}
	return c.buildProgram(ctx, name, arch)
}

func guestEntry(name, arch string, digest []byte) Entry {
	return Entry{Key: fmt.Sprintf("%s/%x-%s", name, digest[:8], arch), Title: name + " for linux/" + arch, Files: []string{name}}
}
