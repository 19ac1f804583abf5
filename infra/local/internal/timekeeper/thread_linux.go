package timekeeper

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	forever = time.Duration(math.MaxInt64)
	noCall  = -1
)

// A thread keeps its file open, since that is read many times a second.
type thread struct {
	pid, id int
	syscall int
	// call is the system call in which it last slept, and timeout the fourth argument, which
	// is the timeout of all those that Go waits in.
	call    int
	timeout uint64
	ended   bool
	// asleepIn is the last line that was found to mean a wait for input, and not for a disk.
	asleepIn string
}

func openThread(pid, id int) *thread {
	t := &thread{pid: pid, id: id}
	t.syscall, _ = unix.Open(t.path("syscall"), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	return t
}

func (t *thread) path(name string) string {
	return fmt.Sprintf("/proc/%d/task/%d/%s", t.pid, t.id, name)
}

// atWork reports whether the thread runs, or waits for a processor, a disk or a tracer.
// The caller's own thread does not.
func (t *thread) atWork() bool {
	t.call = noCall
	if t.pid == ownPID && t.id == unix.Gettid() {
		return false
	}
	line, err := t.line()
	if errors.Is(err, unix.ESRCH) && !t.ended {
		t.ended = true
		return true // Another, not yet listed, may have taken its place.
	}
	fields := strings.SplitN(line, " ", 6)
	if strings.HasPrefix(fields[0], "running") {
		return true
	}
	if len(fields) == 6 {
		t.call, _ = strconv.Atoi(fields[0])
		t.timeout, _ = strconv.ParseUint(fields[4], 0, 64)
	}
	if slices.Contains(waits, t.call) || t.call != noCall && line == t.asleepIn {
		return false
	}
	stat, _ := os.ReadFile(t.path("stat"))
	state := bytes.LastIndexByte(stat, ')') + 2
	if state >= len(stat) {
		return false
	}
	if again, _ := t.line(); stat[state] == 'S' && again == line && slices.Contains(waitsForInput, t.call) {
		t.asleepIn = line
	}
	return bytes.ContainsAny(stat[state:state+1], "RDt")
}

// line is "running", or the number of the thread's system call and its arguments.
func (t *thread) line() (string, error) {
	var line [128]byte
	size, err := unix.Pread(t.syscall, line[:], 0)
	return string(line[:max(size, 0)]), err
}

// waits are the calls in which threads are most often found, and which never wait for a disk.
var waits = []int{unix.SYS_FUTEX, unix.SYS_EPOLL_PWAIT, unix.SYS_WAITID, unix.SYS_WAIT4, unix.SYS_NANOSLEEP, unix.SYS_PPOLL}

var ownPID = os.Getpid()

func (t *thread) pollTimeout() time.Duration {
	switch milliseconds := int32(t.timeout); {
	case t.call == unix.SYS_EPOLL_PWAIT && milliseconds >= 0:
		return time.Duration(milliseconds) * time.Millisecond
	case t.call == unix.SYS_EPOLL_PWAIT2 && t.timeout != 0:
		return 0 // Its length is in the process's memory.
	}
	return forever
}

func (t *thread) inTimedFutex() bool { return t.call == unix.SYS_FUTEX && t.timeout != 0 }

func (t *thread) close() {
	unix.Close(t.syscall)
	t.syscall = -1
}
