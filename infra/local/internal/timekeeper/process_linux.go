package timekeeper

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A kind says what a jump owes a process.
type kind int

const (
	// exact processes are pods, components and the disk service. A jump ends at their next timer.
	exact kind = iota
	// ticking processes are Kubernetes' own and wedge's agent. They have a timer every tenth of a
	// second, so theirs fire at the end of the jump in which they fall due.
	ticking
	// timeless processes only relay, or have ended.
	timeless
	// outside processes are on the real clock.
	outside
)

type process struct {
	pid  int
	kind kind
	// joined is set if it is on the clock, and controller if it is built on client-go.
	joined, controller, servesDNS bool
	// name is its program's, and program tells that file from others.
	name    string
	program fileID
	// It may be on a node's machine and in the pod of that UID, or have joined from the host with an owner's name.
	machine, pod, owner string
	// rested is set once it has been seen asleep, until the next message or jump.
	rested bool
	// lively is set if it has run, or was busy, since it was last seen asleep.
	lively bool
	// talking is for how much longer a call to or from it may be in flight, in skipped time.
	talking       time.Duration
	io            *os.File
	writes, reads counter

	// used is its processor time when last asked. Until that grows, it has neither other threads than when it
	// was listed, nor another program than when it was checked, nor woken a thread since it was found resting.
	used, listed, checked, resting int64
	threads                        []*thread
}

type fileID struct{ device, inode uint64 }

func (p *process) programID() fileID {
	var file unix.Stat_t
	_ = unix.Stat(p.path("exe"), &file)
	return fileID{file.Dev, file.Ino}
}

// replaced reports whether the process must be classified again. One that is off the clock may be about to be patched.
func (p *process) replaced() bool {
	used := p.processorTime()
	if used == p.checked {
		return false
	}
	p.checked = used
	return p.programID() != p.program || !p.joined && p.hasJoined()
}

// processorTime is zero once the process has ended.
func (p *process) processorTime() int64 {
	const wholeProcess = 2 // CPUCLOCK_SCHED
	var used unix.Timespec
	_ = unix.ClockGettime(int32(^p.pid<<3|wholeProcess), &used)
	return used.Nano()
}

// hasRun reports whether the process has used a processor since it was last asked.
func (p *process) hasRun() bool {
	before := p.used
	p.used = p.processorTime()
	return p.used != before
}

// A counter is of a process's reads or of its writes.
type counter struct{ bytes, calls int64 }

// exceeds passes over the calls of up to 8 bytes with which Go's runtime wakes its own threads.
func (c counter) exceeds(before counter) bool { return c.bytes-before.bytes > 8*(c.calls-before.calls) }

// traffic reports whether the process may have sent, and received, a message since it was last asked.
func (p *process) traffic() (wrote, read bool) {
	if p.io == nil {
		p.io, _ = os.Open(p.path("io"))
	}
	var text [128]byte
	size, _ := p.io.ReadAt(text[:], 0)
	writes, reads := p.writes, p.reads
	// The lines are rchar, wchar, syscr and syscw.
	rest := string(text[:size])
	for _, count := range []*int64{&p.reads.bytes, &p.writes.bytes, &p.reads.calls, &p.writes.calls} {
		var err error
		_, rest, _ = strings.Cut(rest, " ")
		number, _, _ := strings.Cut(rest, "\n")
		if *count, err = strconv.ParseInt(number, 10, 64); err != nil {
			return true, true
		}
	}
	return p.writes.exceeds(writes), p.reads.exceeds(reads)
}

// listThreads keeps the kernel's order, which is that of their age.
func (p *process) listThreads() {
	used, ended := p.processorTime(), slices.ContainsFunc(p.threads, func(t *thread) bool { return t.ended })
	if used == p.listed && !ended {
		return
	}
	// The folder has two links, and one for each thread. That is cheaper to ask than their ids.
	var tasks unix.Stat_t
	_ = unix.Stat(p.path("task"), &tasks)
	if p.listed = used; int(tasks.Nlink) == len(p.threads)+2 && !ended {
		return
	}
	old := p.threads
	p.threads = nil
	for _, id := range ids(p.path("task")) {
		if i := slices.IndexFunc(old, func(t *thread) bool { return t.id == id }); i >= 0 {
			p.threads, old = append(p.threads, old[i]), slices.Delete(old, i, i+1)
		} else {
			p.threads = append(p.threads, openThread(p.pid, id))
		}
	}
	for _, t := range old {
		t.close()
	}
}

// rests reports whether all its threads are asleep. Work may pass from one
// that is yet to be read to one that has been, but that takes processor time.
func (p *process) rests() bool {
	before := p.processorTime()
	p.listThreads()
	for i, t := range p.threads {
		// Only the process itself wakes a parked thread, or a signal, which goes to the first.
		parked := before == p.resting && i > 0 && t.call == unix.SYS_FUTEX && t.timeout == 0
		if !parked && t.atWork() {
			return false
		}
	}
	if p.processorTime() != before {
		return false
	}
	p.resting = before
	return true
}

// settles is for the caller's own process. It gives the other threads a moment, as Go
// wakes one to look for work whenever the caller itself has been woken.
func (p *process) settles() bool {
	const monitor = 1 // Go's second thread, which the caller's system calls keep awake
	p.listThreads()
	for range 10 {
		busy := false
		for i, t := range p.threads {
			busy = busy || i != monitor && t.atWork()
		}
		if !busy {
			return true
		}
		// Go's own sleep would wake another.
		_, _, _ = unix.RawSyscall(unix.SYS_NANOSLEEP, uintptr(unsafe.Pointer(&unix.Timespec{Nsec: 50_000})), 0, 0)
	}
	return false
}

var (
	waitsForChild = []int{unix.SYS_WAIT4, unix.SYS_WAITID, unix.SYS_RT_SIGSUSPEND}
	waitsForInput = []int{unix.SYS_READ, unix.SYS_SPLICE, unix.SYS_SENDFILE}
)

// hasNoUseForTime reports whether the process only waits for a child, as a shell does. A machine's own, such as
// the one that holds a mount busy, may also wait for input. One under test would go on to read the time of day.
func (p *process) hasNoUseForTime() bool {
	if p.listThreads(); len(p.threads) != 1 || p.threads[0].atWork() {
		return false
	}
	call := p.threads[0].call
	waits := slices.Contains(waitsForChild, call) || p.pod+p.owner == "" && slices.Contains(waitsForInput, call)
	return waits && len(p.read("timers")) == 0 // as `timeout` has one
}

// longestSleep is the timeout with which a Go program waits for its next timer.
func (p *process) longestSleep() time.Duration {
	longest := forever
	for _, t := range p.threads {
		longest = min(longest, t.pollTimeout())
	}
	return longest
}

// wake interrupts the sleeps whose lengths the kernel was given before the clock
// moved. Go ignores a stray SIGURG, reads the clock again and runs what is due.
func (p *process) wake() {
	if p.processorTime() != p.listed {
		// Another thread may have taken over the timers.
		p.listThreads()
		for _, t := range p.threads {
			t.atWork()
		}
	}
	polls := p.longestSleep() != forever
	for _, t := range p.threads {
		// Before Go 1.14, timers had threads of their own.
		if t.pollTimeout() != forever || !polls && t.inTimedFutex() {
			_ = unix.Tgkill(p.pid, t.id, unix.SIGURG) // fails only if it has ended
		}
	}
}

func (p *process) close() {
	for _, t := range p.threads {
		t.close()
	}
	p.threads = nil
	p.io.Close()
}
