package clock

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

func TestAvailableLeavesNothingOpen(t *testing.T) {
	var open [2]int
	for i := range open {
		err := Available()
		files, listErr := os.ReadDir("/proc/self/fd")
		if err := errors.Join(err, listErr); err != nil {
			t.Fatal(err)
		}
		open[i] = len(files)
	}
	if open[1] > open[0] {
		t.Errorf("%d files were open after one probe, and %d after two", open[0], open[1])
	}
}

// Linux can be set to refuse writes to /proc/PID/mem, which are made with pwrite.
func TestTheClockDoesNotWriteToProcPIDMem(t *testing.T) {
	if err := denying(unix.SYS_PWRITE64, anyArgument, Available); err != nil {
		t.Fatal(err)
	}
}

func TestARefusalIsGivenAsTheReason(t *testing.T) {
	for _, test := range []struct {
		call     uint32
		argument int
		want     string
	}{
		{unix.SYS_PTRACE, anyArgument, "needs ptrace"},
		{unix.SYS_FTRUNCATE, anyArgument, "needs shared memory"},
		{unix.SYS_SECCOMP, anyArgument, "needs seccomp"},
		{unix.SYS_PTRACE, unix.PTRACE_POKEDATA, "writing to its memory"},
	} {
		err := denying(test.call, test.argument, Available)
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

const anyArgument = -1

// denying runs f on a thread for which one system call fails, if it has that first argument.
func denying(call uint32, argument int, f func() error) error {
	const numberAt, argumentAt = 0, 16
	load := func(at uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: at}
	}
	skipUnless := func(value uint32, count uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jf: count}
	}
	answer := func(action uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
	}
	var otherArgument uint8
	if argument != anyArgument {
		otherArgument = 1
	}
	filter := []unix.SockFilter{
		load(numberAt), skipUnless(call, 3),
		load(argumentAt), skipUnless(uint32(argument), otherArgument),
		answer(unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)),
		answer(unix.SECCOMP_RET_ALLOW),
	}
	result := make(chan error)
	go func() {
		runtime.LockOSThread() // for good, so that no other goroutine gets the filter
		program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
		err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
		_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program)))
		if err != nil || errno != 0 {
			result <- fmt.Errorf("installing the filter: %w", errors.Join(err, errno))
			return
		}
		result <- f()
	}()
	return <-result
}
