package clock

import (
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const offsetSize = 8

// An Offset is how far a clock is ahead of real time. It is one aligned word of shared
// memory, with seconds above nanoseconds, so all programs see a jump at once, and whole.
// Only one goroutine may add to it.
type Offset struct {
	mapping []byte
	ahead   time.Duration
}

// NewOffset makes the file of a clock that is level with real time.
func NewOffset(file string) (*Offset, error) {
	f, err := os.OpenFile(file, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return nil, err
	}
	o := &Offset{}
	if err = f.Truncate(offsetSize); err == nil {
		o.mapping, err = unix.Mmap(int(f.Fd()), 0, offsetSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	if err := errors.Join(err, f.Close()); err != nil {
		return nil, fmt.Errorf("the faster clock needs shared memory: %w", err)
	}
	return o, nil
}

// Add moves the clock ahead. A program that sleeps does not notice until it wakes.
func (o *Offset) Add(by time.Duration) {
	o.ahead += by
	word := uint64(o.ahead/time.Second)<<32 | uint64(o.ahead%time.Second)
	atomic.StoreUint64((*uint64)(unsafe.Pointer(&o.mapping[0])), word)
}

// Close leaves the clock where it stands.
func (o *Offset) Close() error { return unix.Munmap(o.mapping) }
