package clock

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A notification, a response and a grant are the kernel's seccomp_notif, seccomp_notif_resp and seccomp_notif_addfd.
type (
	notification struct {
		id     uint64
		thread uint32
		_      [20]byte
		args   [6]uint64
	}
	response struct {
		id    uint64
		value int64
		errno int32
		flags uint32
	}
	grant struct {
		id              uint64
		_, source, _, _ uint32
	}
)

// askForOffset, which is no address, is the path of an exec by which a tracee asks for the offset's file.
// It could open none, being in a container.
const askForOffset = 0xc10c << 48

// A keeper answers the notifications of one filter.
type keeper struct {
	listener int
	library  vdso
}

// keep returns once no process is left under the filter.
func keep() error {
	// Programs that are told to end may still have others to start.
	signal.Ignore(unix.SIGTERM, unix.SIGINT, unix.SIGHUP)
	library, err := ownVDSO()
	if err != nil {
		return err
	}
	k := keeper{library: library}
	if k.listener, err = receiveListener(); err != nil {
		return err
	}
	for {
		ready := []unix.PollFd{{Fd: int32(k.listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(ready, -1); err != nil && !errors.Is(err, unix.EINTR) {
			return err
		}
		var exec notification
		switch {
		case ready[0].Revents&unix.POLLHUP != 0:
			return nil
		case ready[0].Revents&unix.POLLIN == 0:
		case k.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&exec)) < 0: // It has given up, or been killed.
		case exec.args[0] == askForOffset:
			file := k.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&grant{id: exec.id, source: offsetFD}))
			k.respond(response{id: exec.id, value: int64(file)})
		default:
			go k.follow(exec)
		}
	}
}

func receiveListener() (int, error) {
	control := make([]byte, unix.CmsgSpace(4))
	_, size, _, _, err := unix.Recvmsg(handoverFD, nil, control, 0)
	if err != nil {
		return 0, err
	}
	messages, err := unix.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) == 0 {
		os.Exit(1) // The other side has failed, and says why.
	}
	files, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return 0, err
	}
	return files[0], nil
}

// follow lets an exec go on, and puts the program on the clock if it is Go. One that cannot be patched runs as it is.
func (k keeper) follow(exec notification) {
	// Only the thread that attached may control a tracee. This one ends with the goroutine, and so lets go in any case.
	runtime.LockOSThread()
	thread := int(exec.thread)
	err := seize(thread)
	k.respond(response{id: exec.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE})
	if err == nil {
		err = joinAfterExec(thread, k.library)
	}
	if err != nil && !errors.Is(err, unix.ESRCH) && !errors.Is(err, os.ErrNotExist) {
		fmt.Fprintf(os.Stderr, "wedge: a program stays off the faster clock: %v\n", err)
	}
}

// respond fails only if the caller has gone.
func (k keeper) respond(r response) { k.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r)) }

// ioctl returns a failure as the kernel does, as a negative errno.
func (k keeper) ioctl(request uintptr, argument unsafe.Pointer) int {
	for {
		result, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(k.listener), request, uintptr(argument))
		if errno == 0 {
			return int(result)
		} else if errno != unix.EINTR {
			return -int(errno)
		}
	}
}
