package binaries

import (
	"context"
	"encoding/hex"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/kubewedge/wedge"
	"github.com/kubewedge/wedge/internal/protocol"
)

// GuestPrograms are wedge's own programs that run inside machines.
var GuestPrograms = []string{protocol.AgentProgram, protocol.DiskProgram, protocol.RemedyProgram}

// Program returns one of GuestPrograms, for Linux, exactly as this build of
// wedge knows it. The name of the file's folder changes with its content.
func (c *Cache) Program(ctx context.Context, name, arch string) (string, error) {
	if !slices.Contains(GuestPrograms, name) {
		return "", fmt.Errorf("wedge has no program %q, only %s", name, strings.Join(GuestPrograms, ", "))
	}
	if err := checkArch(arch); err != nil {
		return "", err
	}
	download, published := c.asset(name, arch)
	if !published {
		return c.buildProgram(ctx, name, arch)
	}
	asset := AssetName(name, arch)
	entry := guestEntry(name, arch, c.assets.SHA256[asset])
	_, cached := c.Find(entry)
	if _, err := fs.Stat(c.assets.bundled, asset); cached || err == nil {
		return c.FillFile(ctx, entry, func(_ context.Context, file, _ string) error {
			return extractZipped(c.assets.bundled, asset, name, file)
		})
	}
	if !c.MayDownload() {
		return c.buildProgram(ctx, name, arch)
	}
	return c.program(ctx, entry, download)
}

func guestEntry(name, arch, digest string) Entry {
	return Entry{Key: fmt.Sprintf("%s/%.16s-%s", name, digest, arch), Title: name + " for linux/" + arch, Files: []string{name}}
}

func (c *Cache) buildProgram(ctx context.Context, name, arch string) (string, error) {
	main := "tools/" + name
	tree, err := readTree(wedge.GuestSource, main)
	if err != nil {
		return "", err
	}
	entry := guestEntry(name, arch, hex.EncodeToString(tree.digest()))
	// There is no other source, so WEDGE_SOURCES has no say.
	return c.FillFile(ctx, entry, func(ctx context.Context, file, work string) error {
		if err := tree.write(work); err != nil {
			return err
		}
		return c.Step(entry.Title+": building", func() error {
			return goBuild(ctx, work, arch, "./"+main, file, []string{"-mod=readonly"})
		})
	})
}
