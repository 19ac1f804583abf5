package binaries

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/samber/lo"
)

type sourceKind string

const (
	fromConda   sourceKind = "conda"
	fromRelease sourceKind = "release"
	fromBuild   sourceKind = "build"
)

// A source is one way to get an entry.
type source struct {
	kind sourceKind
	// doing completes a progress line.
	doing string
	// unusable says why it is not worth trying.
	unusable error
	produce  Producer
	// received counts the bytes of a download. It may be nil.
	received *atomic.Int64
}

func parseSources(list string) (kinds []sourceKind, err error) {
	all := []sourceKind{fromConda, fromRelease, fromBuild}
	for name := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		if !slices.Contains(all, sourceKind(name)) {
			return nil, fmt.Errorf("WEDGE_SOURCES has %q: list some of conda, release and build, with commas between", name)
		}
		kinds = append(kinds, sourceKind(name))
	}
	if kinds == nil {
		return all, nil
	}
	return kinds, nil
}

// AvoidBuilding keeps to the sources that take seconds, unless building is the only one allowed.
func (c *Cache) AvoidBuilding() {
	if quick := lo.Without(c.allowed, fromBuild); len(quick) > 0 {
		c.allowed = quick
	}
}

// MayDownload reports whether WEDGE_SOURCES allows what projects publish.
func (c *Cache) MayDownload() bool { return slices.Contains(c.allowed, fromRelease) }

// errChecksum ends the search for a source: someone should look at it.
var errChecksum = errors.New("checksum mismatch")

// obtain fills the entry from the first source that works.
func (c *Cache) obtain(ctx context.Context, entry Entry, sources ...source) (string, error) {
	return c.Fill(ctx, entry, func(ctx context.Context, out, work string) error {
		var failures []error
		for _, s := range sources {
			err := c.try(ctx, entry, s, out, work)
			if err == nil || ctx.Err() != nil || errors.Is(err, errChecksum) {
				return err
			}
			failures = append(failures, fmt.Errorf("- %s: %w", s.kind, err))
		}
		return fmt.Errorf("no source worked; mend one of these and run again:\n%w", errors.Join(failures...))
	})
}

func (c *Cache) try(ctx context.Context, entry Entry, s source, out, work string) error {
	if !slices.Contains(c.allowed, s.kind) {
		return errors.New("WEDGE_SOURCES leaves it out")
	}
	if s.unusable != nil {
		return s.unusable
	}
	// Nothing of a source that failed half way may end up in the entry.
	for _, dir := range []string{out, work} {
		if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o755)); err != nil {
			return err
		}
	}
	return c.step(entry.Title+": "+s.doing, s.received, func() error {
		if err := s.produce(ctx, out, work); err != nil {
			return err
		}
		return entry.check(out)
	})
}

func checkArch(arch string) error {
	if arch != "amd64" && arch != "arm64" {
		return fmt.Errorf("wedge has programs for amd64 and arm64, not for %q: %w", arch, errors.ErrUnsupported)
	}
	return nil
}
