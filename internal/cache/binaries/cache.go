// Package binaries fetches or builds the programs that clusters are made of,
// and keeps them in a per-user cache that any number of processes can share.
package binaries

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// A Cache is a folder of entries. An entry is whole or absent, and never changes.
type Cache struct {
	Dir string

	allowed []sourceKind
	hosts   releaseHosts
	assets  assets

	mu       sync.Mutex
	progress io.Writer
}

// Open uses $WEDGE_CACHE, or else a folder in the user's cache. Slow steps are
// reported to progress, which may be nil.
func Open(progress io.Writer) (*Cache, error) {
	allowed, err := parseSources(os.Getenv("WEDGE_SOURCES"))
	if err != nil {
		return nil, err
	}
	dir := os.Getenv("WEDGE_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("finding a cache folder: %w; name one in WEDGE_CACHE", err)
		}
		dir = filepath.Join(base, "wedge")
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, fmt.Errorf("making the cache folder: %w; name another in WEDGE_CACHE", err)
	}
	if progress == nil {
		progress = io.Discard
	}
	own, err := readAssets(prebuilt)
	if err != nil {
		return nil, err
	}
	return &Cache{Dir: dir, allowed: allowed, hosts: configuredHosts(), assets: own, progress: progress}, nil
}

// Beside an entry's folder are its lock, which stays, and the attempts to produce it.
const (
	lockSuffix    = ".lock"
	partialSuffix = ".partial"
)

// An Entry is a folder of files that are made together.
type Entry struct {
	// Key is the folder's path in the cache. It covers all that shapes the files.
	Key string
	// Title names the entry to the user.
	Title string
	Files []string
}

// A Producer writes an entry's files into out. It may use work as it likes.
type Producer func(ctx context.Context, out, work string) error

// Fill returns the entry's folder, and first produces it if it is absent. Of
// several callers, in whatever processes, one produces and the rest wait.
func (c *Cache) Fill(ctx context.Context, entry Entry, produce Producer) (string, error) {
	dir, found := c.Find(entry)
	if found {
		return dir, nil
	}
	lock, err := c.lock(ctx, entry, dir)
	if err != nil {
		return "", fmt.Errorf("waiting for %s: %w", entry.Title, err)
	}
	defer lock.Close()
	if entry.check(dir) == nil {
		return dir, nil
	}
	if err := entry.publish(ctx, dir, produce); err != nil {
		return "", fmt.Errorf("getting %s: %w", entry.Title, err)
	}
	return dir, nil
}

// FillFile is [Cache.Fill] for an entry of one file. The producer is given that file's path in place of a folder.
func (c *Cache) FillFile(ctx context.Context, entry Entry, produce Producer) (string, error) {
	dir, err := c.Fill(ctx, entry, func(ctx context.Context, out, work string) error {
		return produce(ctx, filepath.Join(out, entry.Files[0]), work)
	})
	return filepath.Join(dir, entry.Files[0]), err
}

// Find returns the entry's folder, if the cache has it.
func (c *Cache) Find(entry Entry) (dir string, found bool) {
	dir = filepath.Join(c.Dir, entry.Key)
	return dir, entry.check(dir) == nil
}

// Retain marks an entry as in use, and removes those of its kind that nobody has marked for so long. The cache may
// share its folder with the user's files, so it removes nothing else. What cannot be removed costs only space.
func (c *Cache) Retain(entry Entry, unused time.Duration) {
	dir := filepath.Join(c.Dir, entry.Key)
	_ = os.Chtimes(dir, time.Time{}, time.Now())
	others, _ := os.ReadDir(filepath.Dir(dir))
	for _, other := range others {
		path := filepath.Join(filepath.Dir(dir), other.Name())
		_, notOurs := os.Stat(strings.TrimSuffix(path, partialSuffix) + lockSuffix)
		if info, err := other.Info(); err == nil && notOurs == nil && time.Since(info.ModTime()) > unused {
			_ = os.RemoveAll(path)
		}
	}
}

// lock is a kernel lock, so a holder that crashes gives it up.
func (c *Cache) lock(ctx context.Context, entry Entry, dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(dir + lockSuffix)
	if held, err := lock.TryLock(); held || err != nil {
		return lock, err
	}
	c.Say("%s: waiting for another run that is getting it", entry.Title)
	_, err := lock.TryLockContext(ctx, 50*time.Millisecond)
	return lock, err
}

func (e Entry) publish(ctx context.Context, dir string, produce Producer) error {
	// Each attempt has a folder of its own, since the compiler of a killed run
	// may still be writing into the last one. What cannot be cleared away now
	// costs only space.
	attempts := dir + partialSuffix
	discard := func() { _ = os.RemoveAll(attempts) }
	discard()
	defer discard()
	if err := os.MkdirAll(attempts, 0o755); err != nil {
		return err
	}
	attempt, err := os.MkdirTemp(attempts, "")
	if err != nil {
		return err
	}
	out, work := filepath.Join(attempt, "out"), filepath.Join(attempt, "work")
	if err := errors.Join(os.Mkdir(out, 0o755), os.Mkdir(work, 0o755)); err != nil {
		return err
	}
	if err := produce(ctx, out, work); err != nil {
		return err
	}
	// Without this, a power cut could keep the rename and lose the contents.
	for _, name := range e.Files {
		if err := syncFile(filepath.Join(out, name)); err != nil {
			return err
		}
	}
	// An entry that has lost a file is in the way.
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.Rename(out, dir)
}

func (e Entry) check(dir string) error {
	for _, name := range e.Files {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}
