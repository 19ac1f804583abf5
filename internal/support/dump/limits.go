package dump

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime/debug"
)

// The limits on input. docs/reference/diagnose.md states them.
const (
	maxBytes     = 16 << 30
	maxFiles     = 500_000
	maxObjects   = 2_000_000
	maxObject    = 16 << 20
	maxDepth     = 200
	maxArchives  = 3
	maxZipBuffer = 256 << 20
	maxMounts    = 2_000_000
	maxWarnings  = 20

	// Archives may expand to expansionGrace plus maxExpansion times their size.
	// Real dumps shrink some tens of times, and deflate can do a thousand.
	maxExpansion   = 500
	expansionGrace = 32 << 20

	// Aliases may expand YAML to aliasGrace plus maxAliasing times its size.
	maxAliasing = 20
	aliasGrace  = 64 << 10
)

// ErrLimit marks input that is refused for its size or shape.
var ErrLimit = errors.New("past a limit")

func pastLimit(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrLimit, fmt.Sprintf(format, args...))
}

var (
	errTooLarge = pastLimit("an object or a line is larger than %d MiB", maxObject>>20)
	errTooDeep  = pastLimit("values are nested more than %d deep", maxDepth)
)

// A refusable reader keeps the first limit that its input has passed, and its loops then end.
type refusable struct{ refused error }

func (r *refusable) refuse(err error) { r.refused = cmp.Or(r.refused, err) }

// fatal tells the errors that end all reading from those that spoil one part.
func fatal(err error) bool {
	return errors.Is(err, ErrLimit) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// A meter counts over the whole input, so that nesting archives gains nothing.
type meter struct{ stored, expanded int64 }

func (m *meter) check() error {
	if m.stored+m.expanded > maxBytes {
		return pastLimit("the input is larger than %d GiB", maxBytes>>30)
	}
	if m.expanded > expansionGrace+maxExpansion*m.stored {
		return pastLimit("the archive expands to more than %d times its size; unpack it yourself if you trust it", maxExpansion)
	}
	return nil
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// count adds what is read to one of the meter's totals.
func (m *meter) count(ctx context.Context, total *int64, in io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		if err := errors.Join(ctx.Err(), m.check()); err != nil {
			return 0, err
		}
		n, err := in.Read(p)
		*total += int64(n)
		return n, err
	})
}

// LimitMemory makes the collector work harder than it would, most of all as the process nears 1 GiB, so that
// garbage does not double what a large dump needs. It returns the function that undoes this,
// and does nothing if GOMEMLIMIT has set a limit.
func LimitMemory() (undo func()) {
	if debug.SetMemoryLimit(-1) != math.MaxInt64 {
		return func() {}
	}
	limit, percent := debug.SetMemoryLimit(780<<20), debug.SetGCPercent(70)
	return func() {
		debug.SetMemoryLimit(limit)
		debug.SetGCPercent(percent)
	}
}
