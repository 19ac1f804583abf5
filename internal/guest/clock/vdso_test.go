//go:build linux && amd64

package clock

import (
	"encoding/binary"
	"os/exec"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

// A thread can lose its processor at any instruction, while the clock advances.
// This tries every two places in the stub, with up to four of the clock's writes at each.
func TestReadingsHoldWhereverTheReaderIsPaused(t *testing.T) {
	r := startReader(t)
	length := 0
	r.read(func(int) { length++ })
	for first := range length {
		for second := first + 1; second <= length; second++ {
			for writes := range 4 * 4 {
				at := map[int]int{first: 1 + writes/4, second: 1 + writes%4}
				before := r.published
				got := r.read(func(instruction int) { r.write(at[instruction]) })
				if got < before || got > r.published {
					t.Fatalf("with writes before instructions %v, the offset went from %d to %d and was read as %d", at, before, r.published, got)
				}
			}
		}
	}
}

// A reader is a stopped program that is made to call the stub, one instruction at a time.
type reader struct {
	*testing.T
	process *process
	start   unix.PtraceRegs

	published, staged uint64
}

func startReader(t *testing.T) *reader {
	runtime.LockOSThread()
	t.Cleanup(runtime.UnlockOSThread)
	cmd := exec.Command("/proc/self/exe")
	p, err := startPatched(cmd)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { abandon(cmd); p.close() })
	r := &reader{T: t, process: p}
	r.must(unix.PtraceGetRegs(p.pid, &r.start))
	return r
}

// write makes the next writes of an endless series of advances.
func (r *reader) write(count int) {
	for range count {
		if r.staged == r.published {
			r.staged++
			r.must(r.process.fillSpare(r.staged))
		} else {
			r.must(r.process.switchSlots())
			r.published = r.staged
		}
	}
}

// read returns the offset that the stub adds, and calls pause before each of its instructions.
func (r *reader) read(pause func(instruction int)) uint64 {
	pid, stub := r.process.pid, uint64(r.process.stub)
	answer, returnTo := r.start.Rsp-64, r.start.Rip
	regs := r.start
	regs.Rip, regs.Rdi, regs.Rsi, regs.Rsp = stub, unix.CLOCK_MONOTONIC, answer, answer-8
	r.store(answer, 0)
	r.store(regs.Rsp, returnTo)

	for instruction := 0; regs.Rip != returnTo; instruction++ {
		// The kernel's function starts over at every tick, so stepping through it might never end.
		if regs.Rip < stub {
			regs.Rip, regs.Rsp = r.load(regs.Rsp), regs.Rsp+8
		}
		pause(instruction)
		r.must(unix.PtraceSetRegs(pid, &regs))
		r.must(unix.PtraceSingleStep(pid))
		r.must(r.process.awaitStop())
		r.must(unix.PtraceGetRegs(pid, &regs))
	}
	return r.load(answer)
}

func (r *reader) store(address, value uint64) {
	r.must(r.process.write(int64(address), binary.LittleEndian.AppendUint64(nil, value)))
}

func (r *reader) load(address uint64) uint64 {
	var word [8]byte
	_, err := r.process.memory.ReadAt(word[:], int64(address))
	r.must(err)
	return binary.LittleEndian.Uint64(word[:])
}

func (r *reader) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}
