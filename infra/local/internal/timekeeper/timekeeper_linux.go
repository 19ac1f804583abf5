package timekeeper

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/kubewedge/wedge/internal/guest/clock"
)

const (
	// finest is as near as a timer is known.
	finest = 2 * time.Millisecond
	// margin is how far before a timer a long jump ends. A controller's timers may always be that late.
	margin = 50 * time.Millisecond
	// longestNeglect is how far jumps to the timers of pods may go before the rest of the cluster is woken too.
	longestNeglect = time.Second
)

// A Timekeeper is an [infra.Clock].
type Timekeeper struct {
	file, launcher string

	mu     sync.Mutex
	offset *clock.Offset // nil once closed
	census census
	self   *process
	// idle is set from a look that found no work until the next jump.
	idle bool
	// woken is when the last jump restarted the sleeps of the processes with exact timers.
	woken time.Time
	// neglect is how far the clock has jumped for exact timers since the other processes were woken.
	neglect time.Duration
}

// New starts a clock whose file is in dir. launcher is wedge's agent.
func New(dir, launcher string) (*Timekeeper, error) {
	k := &Timekeeper{file: filepath.Join(dir, clock.FileName), launcher: launcher, self: &process{pid: os.Getpid(), kind: ticking}}
	k.census = census{file: k.file, members: map[int]*process{}, strangers: map[int]bool{}}
	var err error
	k.offset, err = clock.NewOffset(k.file)
	return k, err
}

// File holds the clock's offset.
func (k *Timekeeper) File() string { return k.file }

// Watch makes a child of this process, and all its descendants, the cluster.
func (k *Timekeeper) Watch(init int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.census.init = init
}

// UnderTest gives the program of that name, in the control plane's machine, the care that components get.
func (k *Timekeeper) UnderTest(program string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.census.underTest = program
}

// Join implements [infra.Clock].
func (k *Timekeeper) Join(owner string, command []string) (joining, env []string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.census.onHost = true
	return clock.Enter(k.launcher, k.file, command...), []string{k.census.mark() + owner}
}

// Advance implements [infra.Clock].
func (k *Timekeeper) Advance(most time.Duration) time.Duration {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !k.idle || k.disturbed() || !k.allRested() {
		return 0
	}
	timer, tick := k.nextTimers()
	by, wakeAll := plan(most, timer, k.neglect)
	switch {
	case tick < by:
		// Nobody waits for it, so Kubernetes can sleep on, and its strides stay even.
		by, wakeAll = tick, false
	case wakeAll:
		k.neglect = 0
	default:
		k.neglect += by
	}
	woken := func(p *process) bool { return p.kind == exact || p.kind == ticking && wakeAll }
	k.forget(woken)
	k.offset.Add(by)
	k.woken = time.Now()
	for _, p := range k.census.members {
		if p.talking -= by; woken(p) {
			p.wake()
		}
	}
	return by
}

// nextTimers says when the first process with exact timers is to be woken. A tick is the timer of a
// controller that is in no call. Each of its work queues ticks twice a second, so it is most likely that.
func (k *Timekeeper) nextTimers() (timer, tick time.Duration) {
	timer, tick = forever, forever
	for _, p := range k.census.members {
		if p.kind != exact {
			continue
		}
		// No such sleep began before the last jump.
		switch due := p.longestSleep() - min(time.Since(k.woken), time.Hour); {
		case !p.controller:
			timer = min(timer, due)
		case p.talking > 0:
			timer = min(timer, max(due, lateness(longestNeglect-p.talking)))
		default:
			tick = min(tick, max(due, longestNeglect))
		}
	}
	return timer, tick
}

// lateness is how far a jump may pass the timers of a controller that was in a call so long ago. It doubles, so a pause is
// at most twice as long as it should be. But no pause that would end within a timeout of one second is made to miss it.
func lateness(silent time.Duration) time.Duration {
	return max(margin, min(silent, longestNeglect-margin-silent))
}

// plan says how far to jump, and whether to wake the processes whose timers may be late.
func plan(most, nextTimer, neglect time.Duration) (by time.Duration, wakeAll bool) {
	switch {
	case nextTimer >= most+margin:
		return most, true
	case nextTimer > longestNeglect:
		// Stopping short lets the timeouts that end earlier fire first.
		return min(most, nextTimer-margin), true
	}
	by = min(most, max(nextTimer, finest))
	return by, neglect+by >= min(most, longestNeglect)
}

// Close leaves the cluster's time as far ahead as it is.
func (k *Timekeeper) Close() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.offset == nil {
		return nil
	}
	for _, p := range append(slices.Collect(maps.Values(k.census.members)), k.self) {
		p.close()
	}
	offset := k.offset
	k.offset, k.idle = nil, false
	return offset.Close()
}
