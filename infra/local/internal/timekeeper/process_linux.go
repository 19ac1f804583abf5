package timekeeper

import (
	"slices"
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
	pid    int
	kind   kind
	joined bool
	// name is its program's, and program tells that file from others.
	name    string
	program fileID
	// pod is the UID of the pod that it is in, and owner the name with which it joined from the host.
	pod, owner string

	// used is its processor time when last asked. Until that grows, it has neither other threads than
	// when it was listed, nor another program than when it was checked.
	used, listed, checked int64
	threads               []*thread
}

type fileID struct{ device, inode uint64 }

func (p *process) programID() fileID {
	var file unix.Stat_t
	_ = unix.Stat(p.path("exe"), &file)
	return fileID{file.Dev, file.Ino}
}

// replaced reports whether the process must be classified again. One that is off the clock may be about to be patched.
func (p *process) replaced() bool {
	if p.used == p.checked {
		return false
	}
	p.checked = p.used
	return p.programID() != p.program || !p.joined && p.hasJoined()
}

// hasRun reports whether the process has used a processor since it was last asked.
func (p *process) hasRun() bool {
	const wholeProcess = 2 // CPUCLOCK_SCHED
	var used unix.Timespec
	_ = unix.ClockGettime(int32(^p.pid<<3|wholeProcess), &used)
	before := p.used
	p.used = used.Nano()
	return p.used != before
}

// listThreads keeps the kernel's order, which is that of their age.
func (p *process) listThreads() {
	if p.used == p.listed && p.used != 0 {
		return
	}
	old := p.threads
	p.threads, p.listed = nil, p.used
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

func (p *process) firstAtWork() *thread {
	p.listThreads()
	for _, t := range p.threads {
		if t.atWork() {
			return t
		}
	}
	return nil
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

func (p *process) awaitsChild() bool {
	if p.listThreads(); len(p.threads) != 1 || p.threads[0].atWork() {
		return false
	}
	return slices.Contains([]int{unix.SYS_WAIT4, unix.SYS_WAITID, unix.SYS_RT_SIGSUSPEND}, p.threads[0].call)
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
}
