package clock

import (
	"encoding/binary"
	"math"
	"runtime"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// A thread can lose its processor at any instruction, while the clock advances.
// This tries every two places in the stub. Each advance carries across several bytes, and some into the seconds.
func TestReadingsHoldWhereverTheReaderIsPaused(t *testing.T) {
	const leap = (1<<16-1)*time.Second + 700*time.Millisecond
	r := startReader(t)
	length := 0
	r.read(func(int) { length++ })
	for first := range length {
		for second := first + 1; second <= length; second++ {
			before := r.offset.ahead
			got := r.read(func(instruction int) {
				if instruction == first || instruction == second {
					r.offset.Add(leap)
				}
			})
			if got < before || got > r.offset.ahead || got%leap != 0 {
				t.Fatalf("with advances before instructions %d and %d, the offset went from %v to %v and was read as %v",
					first, second, before, r.offset.ahead, got)
			}
		}
	}
}

// A reader is a stopped program that is made to call the stub, one instruction at a time.
type reader struct {
	*testing.T
	offset *Offset
	tracee *tracee
	stub   uint64
	start  unix.PtraceRegs
}

func startReader(t *testing.T) *reader {
	s := startSubject(t)
	runtime.LockOSThread()
	t.Cleanup(runtime.UnlockOSThread)
	r := &reader{T: t, offset: s.offset, tracee: &tracee{pid: s.cmd.Process.Pid}}
	r.must(seize(r.tracee.pid))
	r.must(unix.PtraceInterrupt(r.tracee.pid))
	r.awaitStop()
	r.must(unix.PtraceGetRegs(r.tracee.pid, &r.start))
	r.start.Orig_rax = math.MaxUint64 // so that the call in which it slept is not restarted
	library, err := ownVDSO()
	r.must(err)
	start, err := r.tracee.findVDSO()
	r.must(err)
	r.stub = uint64(start) + uint64(library.stub)
	return r
}

func (r *reader) awaitStop() {
	_, err := unix.Wait4(r.tracee.pid, nil, unix.WALL, nil)
	r.must(err)
}

// read returns the offset that the stub adds, and calls pause before each of its instructions.
func (r *reader) read(pause func(instruction int)) time.Duration {
	const kernelTime = 600 * time.Millisecond
	pid, answer, returnTo := r.tracee.pid, r.start.Rsp-256, r.start.Rip
	regs := r.start
	regs.Rip, regs.Rdi, regs.Rsi, regs.Rsp = r.stub, unix.CLOCK_MONOTONIC, answer, answer-8
	r.store(answer, 0)
	r.store(answer+8, uint64(kernelTime))
	r.store(regs.Rsp, returnTo)

	for instruction := 0; regs.Rip != returnTo; instruction++ {
		// The kernel's function starts over at every tick, so stepping through it might never end.
		if regs.Rip < r.stub {
			regs.Rip, regs.Rsp = r.load(regs.Rsp), regs.Rsp+8
		}
		pause(instruction)
		r.must(unix.PtraceSetRegs(pid, &regs))
		r.must(unix.PtraceSingleStep(pid))
		r.awaitStop()
		r.must(unix.PtraceGetRegs(pid, &regs))
	}
	nanoseconds := time.Duration(r.load(answer + 8))
	if nanoseconds >= time.Second {
		r.Fatalf("a reading has %d nanoseconds", nanoseconds)
	}
	return time.Duration(r.load(answer))*time.Second + nanoseconds - kernelTime
}

func (r *reader) store(address, value uint64) {
	r.must(r.tracee.write(uintptr(address), binary.LittleEndian.AppendUint64(nil, value)))
}

func (r *reader) load(address uint64) uint64 {
	var word [8]byte
	_, err := unix.PtracePeekData(r.tracee.pid, uintptr(address), word[:])
	r.must(err)
	return binary.LittleEndian.Uint64(word[:])
}

func (r *reader) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}
