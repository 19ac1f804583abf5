//go:build linux

package clock

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

var errGone = errors.New("the process has ended")

// A process is a program whose vDSO holds the stub.
type process struct {
	pid int
	// memory stays tied to this process even if another is later given its id.
	memory *os.File
	stub   int64 // its address
	slot   byte  // the one that the stub reads now
}

// startPatched leaves the program stopped before its first instruction, traced
// by the calling thread.
func startPatched(cmd *exec.Cmd) (*process, error) {
	if runtime.GOARCH != "amd64" {
		return nil, fmt.Errorf("the faster clock needs amd64, and this machine is %s", runtime.GOARCH)
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Ptrace = true
	if err := cmd.Start(); errors.Is(err, unix.EPERM) {
		return nil, fmt.Errorf("the faster clock needs ptrace, which is denied here (by seccomp, kernel.yama.ptrace_scope or a debugger): %w", err)
	} else if err != nil {
		return nil, err
	}
	p := &process{pid: cmd.Process.Pid}
	if err := p.patch(); err != nil {
		abandon(cmd)
		p.close()
		return nil, fmt.Errorf("giving %s the faster clock: %w", cmd.Path, err)
	}
	return p, nil
}

// abandon ends a program that never got to run. All that Wait could report is the kill.
func abandon(cmd *exec.Cmd) {
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}

func (p *process) patch() error {
	if err := p.awaitStop(); err != nil {
		return err
	}
	start, end, err := p.findVDSO()
	if err != nil {
		return err
	}
	if p.memory, err = os.OpenFile(fmt.Sprintf("/proc/%d/mem", p.pid), os.O_RDWR, 0); err != nil {
		return err
	}
	image := make([]byte, end-start)
	if _, err := p.memory.ReadAt(image, start); err != nil {
		return fmt.Errorf("reading the vDSO: %w", err)
	}
	stub, err := patchVDSO(image)
	if err != nil {
		return err
	}
	p.stub = start + int64(stub)
	// The kernel copies the pages on this write, so no other process sees it.
	return p.write(start, image)
}

func (p *process) awaitStop() error {
	for {
		var status unix.WaitStatus
		_, err := unix.Wait4(p.pid, &status, 0, nil)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return fmt.Errorf("waiting for it to stop: %w", err)
		case !status.Stopped():
			return errGone
		default:
			return nil
		}
	}
}

func (p *process) findVDSO() (start, end int64, err error) {
	maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", p.pid))
	if err != nil {
		return 0, 0, err
	}
	for line := range strings.Lines(string(maps)) {
		if strings.HasSuffix(line, " [vdso]\n") {
			_, err := fmt.Sscanf(line, "%x-%x", &start, &end)
			return start, end, err
		}
	}
	return 0, 0, errors.New("this kernel gives processes no vDSO")
}

// setOffset fills the spare slot and then switches slots, because only a single
// byte is sure to be written atomically.
func (p *process) setOffset(seconds uint64) error {
	if err := p.fillSpare(seconds); err != nil {
		return err
	}
	return p.switchSlots()
}

func (p *process) spare() byte { return 1 - p.slot }

func (p *process) fillSpare(seconds uint64) error {
	return p.write(p.stub+slotsAt+8*int64(p.spare()), binary.LittleEndian.AppendUint64(nil, seconds))
}

func (p *process) switchSlots() error {
	if err := p.write(p.stub+selectorAt, []byte{p.spare()}); err != nil {
		return err
	}
	p.slot = p.spare()
	return nil
}

func (p *process) write(address int64, data []byte) error {
	n, err := unix.Pwrite(int(p.memory.Fd()), data, address)
	switch {
	case err != nil:
		return fmt.Errorf("writing to the vDSO of process %d (the boot option proc_mem.force_override can forbid it): %w", p.pid, err)
	case n < len(data):
		return errGone
	}
	return nil
}

func (p *process) detach() error { return unix.PtraceDetach(p.pid) }

func (p *process) close() { p.memory.Close() }
