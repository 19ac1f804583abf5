package clock

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The roles take over before main, on the main thread, so that any program can play them.
func init() {
	var err error
	switch args := os.Args[1:]; {
	case len(args) >= 3 && args[0] == enterRole:
		err = enter(args[1], args[2:])
	case len(args) == 1 && args[0] == keeperRole:
		err = keep()
	case len(args) == 1 && args[0] == probeRole:
		err = probe()
	default:
		return
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// The files that the keeper inherits.
const (
	offsetFD = iota + 3
	handoverFD
)

// enter starts a keeper, which must stay outside the filter, and then becomes the command.
func enter(file string, command []string) error {
	offset, err := os.Open(file)
	if err != nil {
		return err
	}
	sockets, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	keeper := exec.Command("/proc/self/exe", keeperRole)
	theirs := os.NewFile(uintptr(sockets[1]), "handover")
	keeper.Stderr, keeper.ExtraFiles = os.Stderr, []*os.File{offset, theirs}
	if err := errors.Join(keeper.Start(), theirs.Close()); err != nil {
		return fmt.Errorf("starting the clock's keeper: %w", err)
	}
	if os.Geteuid() != 0 {
		// Without root, Yama must be told of the tracer, and a filter needs this promise.
		_ = unix.Prctl(unix.PR_SET_PTRACER, uintptr(keeper.Process.Pid), 0, 0, 0)
		_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	}
	listener, err := reportExecs()
	if errors.Is(err, unix.EBUSY) {
		return errors.New("the faster clock needs seccomp's notifications, which this container or WSL already listens to")
	} else if err != nil {
		return fmt.Errorf("the faster clock needs seccomp's notifications (Linux 5.9), which are denied here: %w", err)
	}
	// While this process has the listener too, an exec would wait for ever on a keeper that has died.
	if err := errors.Join(unix.Sendmsg(sockets[0], nil, unix.UnixRights(listener), nil, 0), unix.Close(listener)); err != nil {
		return fmt.Errorf("reaching the clock's keeper: %w", err)
	}
	return fmt.Errorf("starting %s: %w", strconv.Quote(command[0]), unix.Exec(command[0], command, os.Environ()))
}

// reportExecs makes each exec by this thread and its descendants wait for an answer on the listener.
func reportExecs() (listener int, err error) {
	const (
		load   = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		equals = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		answer = unix.BPF_RET | unix.BPF_K

		numberAt, architectureAt = 0, 4
	)
	filter := []unix.SockFilter{
		{Code: load, K: architectureAt},
		{Code: equals, K: unix.AUDIT_ARCH_X86_64, Jf: 3},
		{Code: load, K: numberAt},
		{Code: equals, K: unix.SYS_EXECVE, Jt: 2},
		{Code: equals, K: unix.SYS_EXECVEAT, Jt: 1},
		{Code: answer, K: unix.SECCOMP_RET_ALLOW},
		{Code: answer, K: unix.SECCOMP_RET_USER_NOTIF},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	install := func(flags uintptr) (int, unix.Errno) {
		// The filter guards nothing, so it need not slow the processor's speculation.
		flags |= unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
		fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
		return int(fd), errno
	}
	// From Linux 5.19 a signal need not interrupt an exec that waits.
	listener, errno := install(unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if errno == unix.EINVAL {
		listener, errno = install(0)
	}
	if errno != 0 {
		return 0, errno
	}
	return listener, nil
}
