package clock

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// A tracee is a program that is stopped before its first instruction.
//
// Its memory is changed through ptrace, and never through /proc/PID/mem, which
// Linux can be set to keep from read-only pages (proc_mem.force_override).
type tracee struct {
	pid int
	// held are the signals that came meanwhile.
	held []unix.Signal
}

func seize(thread int) error {
	_, _, errno := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_SEIZE, uintptr(thread), 0, unix.PTRACE_O_TRACEEXEC, 0, 0)
	if errno != 0 {
		return fmt.Errorf("it needs ptrace, which is denied (by seccomp, kernel.yama.ptrace_scope or a debugger): %w", errno)
	}
	return nil
}

// joinAfterExec sees a seized thread through its exec, and lets it go.
func joinAfterExec(thread int, library vdso) error {
	// An exec that fails would never stop by itself.
	_ = unix.PtraceInterrupt(thread)
	var t tracee
	status, err := t.wait()
	if err != nil {
		return err
	}
	var signal unix.Signal
	switch event := status >> 16; event {
	case unix.PTRACE_EVENT_EXEC:
		if t.canJoin() {
			err = t.patch(library)
		}
	case 0:
		signal = status.StopSignal()
	}
	_, _, _ = unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_DETACH, uintptr(t.pid), 0, uintptr(signal), 0, 0)
	for _, signal := range t.held {
		_ = unix.Kill(t.pid, signal)
	}
	return err
}

// wait returns the next stop of this thread's one tracee, whose id changes if it was not its process's first thread.
func (t *tracee) wait() (status unix.WaitStatus, err error) {
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		t.pid, err = unix.Wait4(-1, &status, unix.WALL|unix.WNOTHREAD, nil)
	}
	if err == nil && !status.Stopped() {
		err = unix.ESRCH
	}
	return status, err
}

// timedWaits show that a program has C code which hands the kernel deadlines. It would oversleep them by the offset.
var timedWaits = []string{"pthread_cond_timedwait", "pthread_cond_clockwait", "sem_timedwait", "sem_clockwait"}

// canJoin only looks for Go's build information. debug/buildinfo cannot read that of conda-forge's API server.
func (t *tracee) canJoin() bool {
	program, err := elf.Open(fmt.Sprintf("/proc/%d/exe", t.pid))
	if err != nil {
		return false
	}
	defer program.Close()
	if program.Class != elf.ELFCLASS64 || program.Section(".go.buildinfo") == nil {
		return false
	}
	// Only the names are read: Debian's containerd has 100,000 dynamic symbols, and parsing them costs more than its start.
	var names []byte
	if table := program.Section(".dynstr"); table != nil {
		names, _ = table.Data()
	}
	return !hasTimedWait(names)
}

// hasTimedWait searches once, for the ending that they share: few names have a w.
func hasTimedWait(names []byte) bool {
	for upTo := range bytes.SplitAfterSeq(names, []byte("wait\x00")) {
		if slices.ContainsFunc(timedWaits, func(name string) bool { return bytes.HasSuffix(upTo, []byte(name+"\x00")) }) {
			return true
		}
	}
	return false
}

// patch has the program map the offset, and makes the stub its clock_gettime.
func (t *tracee) patch(library vdso) error {
	var saved unix.PtraceRegs
	if err := unix.PtraceGetRegs(t.pid, &saved); err != nil {
		return err
	}
	start, err := t.findVDSO()
	if err != nil {
		return err
	}
	stub := start + uintptr(library.stub)
	mapped, err := t.mapOffset(stub, saved)
	saved.Rax = 0 // as the exec was yet to return
	if err := errors.Join(err, unix.PtraceSetRegs(t.pid, &saved)); err != nil {
		return err
	}
	err = errors.Join(
		t.write(stub, assemble(library.original-library.stub, mapped)),
		t.write(start+uintptr(library.symbol), library.redirection))
	if err != nil {
		_ = unix.Kill(t.pid, unix.SIGKILL) // With the offset mapped, it would pass for being on the clock.
	}
	return err
}

func (t *tracee) findVDSO() (uintptr, error) {
	const vdsoEntry, entrySize = 33, 16 // AT_SYSINFO_EHDR
	vector, err := os.ReadFile(fmt.Sprintf("/proc/%d/auxv", t.pid))
	if err != nil {
		return 0, err
	}
	for entry := range slices.Chunk(vector, entrySize) {
		if binary.LittleEndian.Uint64(entry) == vdsoEntry {
			return uintptr(binary.LittleEndian.Uint64(entry[8:])), nil
		}
	}
	return 0, errors.New("it has no vDSO")
}

// mapper asks the keeper for the offset's file, maps it, closes it, and stops with the address in rbx.
var mapper = []byte{
	0xb8, unix.SYS_EXECVE, 0, 0, 0, 0x0f, 0x05, // mov eax, execve; syscall
	0x49, 0x89, 0xc0, // mov r8, rax
	0x31, 0xff, // xor edi, edi
	0xb8, unix.SYS_MMAP, 0, 0, 0, 0x0f, 0x05, // mov eax, mmap; syscall
	0x48, 0x89, 0xc3, // mov rbx, rax
	0x4c, 0x89, 0xc7, // mov rdi, r8
	0xb8, unix.SYS_CLOSE, 0, 0, 0, 0x0f, 0x05, // mov eax, close; syscall
	0xcc, // int3
}

// mapOffset runs the mapper from where the stub is yet to go.
func (t *tracee) mapOffset(at uintptr, regs unix.PtraceRegs) (address uint64, err error) {
	if err := t.write(at, mapper); err != nil {
		return 0, err
	}
	regs.Rip, regs.Rdi = uint64(at), askForOffset
	regs.Rsi, regs.Rdx, regs.R10, regs.R9 = offsetSize, unix.PROT_READ, unix.MAP_SHARED, 0
	if err := unix.PtraceSetRegs(t.pid, &regs); err != nil {
		return 0, err
	}
	if err := t.runToTrap(); err != nil {
		return 0, err
	}
	if err := unix.PtraceGetRegs(t.pid, &regs); err != nil {
		return 0, err
	}
	const maxErrno = 4095
	if errno := -regs.Rbx; errno <= maxErrno {
		return 0, fmt.Errorf("mapping the clock's offset: %w", unix.Errno(errno))
	}
	return regs.Rbx, nil
}

func (t *tracee) runToTrap() error {
	for {
		if err := unix.PtraceCont(t.pid, 0); err != nil {
			return err
		}
		status, err := t.wait()
		switch signal := status.StopSignal(); {
		case err != nil:
			return err
		case status>>16 != 0:
		case signal == unix.SIGTRAP:
			return nil
		case signal == unix.SIGSEGV || signal == unix.SIGSYS || signal == unix.SIGILL:
			return fmt.Errorf("mapping the clock's offset: %v", signal)
		default:
			t.held = append(t.held, signal)
		}
	}
}

// write makes the kernel copy the pages first, so no other process sees the change.
func (t *tracee) write(address uintptr, data []byte) error {
	if _, err := unix.PtracePokeData(t.pid, address, data); err != nil {
		return fmt.Errorf("writing to its memory: %w", err)
	}
	return nil
}
