package clock

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

const stubSize = 72

// A vdso says where to patch the library. Its positions count from the library's start.
type vdso struct {
	original int // the kernel's clock_gettime
	stub     int // free space, at the end of the library's pages
	// Writing redirection at symbol makes the stub the library's clock_gettime.
	symbol      int
	redirection []byte
}

// ownVDSO describes the library, which is the same in every 64-bit process.
func ownVDSO() (vdso, error) {
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		return vdso{}, err
	}
	memory, err := os.Open("/proc/self/mem")
	if err != nil {
		return vdso{}, err
	}
	defer memory.Close()
	for line := range strings.Lines(string(maps)) {
		var start, end int64
		if _, err := fmt.Sscanf(line, "%x-%x", &start, &end); err != nil || !strings.HasSuffix(line, " [vdso]\n") {
			continue
		}
		image := make([]byte, end-start)
		if _, err := memory.ReadAt(image, start); err != nil {
			return vdso{}, fmt.Errorf("reading the vDSO: %w", err)
		}
		return parseVDSO(image)
	}
	return vdso{}, errors.New("this kernel gives processes no vDSO")
}

func parseVDSO(image []byte) (vdso, error) {
	library, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		return vdso{}, fmt.Errorf("parsing the vDSO: %w", err)
	}
	symbols, err := library.DynamicSymbols()
	if err != nil {
		return vdso{}, fmt.Errorf("reading the vDSO's symbols: %w", err)
	}
	index := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == "__vdso_clock_gettime" })
	segment := slices.IndexFunc(library.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_LOAD })
	if index < 0 || segment < 0 {
		return vdso{}, errors.New("the vDSO has no clock_gettime")
	}

	// What follows the one loaded segment is padding, or of use to debuggers only.
	loaded := library.Progs[segment]
	stub := len(image) - stubSize
	if used := loaded.Off + loaded.Memsz; uint64(stub) < used {
		return vdso{}, fmt.Errorf("no room in the vDSO: %d of its %d bytes are in use, and the stub needs %d",
			used, len(image), stubSize)
	}
	base := loaded.Vaddr - loaded.Off

	// DynamicSymbols leaves out the table's first, empty entry.
	entry := int(library.SectionByType(elf.SHT_DYNSYM).Offset) + (index+1)*elf.Sym64Size
	const valueField = 8
	return vdso{
		original:    int(symbols[index].Value - base),
		stub:        stub,
		symbol:      entry + valueField,
		redirection: binary.LittleEndian.AppendUint64(nil, base+uint64(stub)),
	}, nil
}

// assemble returns the stub. It is given where the kernel's
// clock_gettime(edi clock, rsi *timespec) is, counted from the stub's start, and
// the address of the offset.
//
// The kernel's time and the offset only grow, and each is read once, within the
// call. So their sum cannot go back, wherever the calling thread is paused.
func assemble(original int, offset uint64) []byte {
	var code []byte
	emit := func(instruction ...byte) { code = append(code, instruction...) }
	// An operand that is a jump's target counts from the end of its instruction.
	emitTo := func(target int, opcode ...byte) {
		emit(opcode...)
		code = binary.LittleEndian.AppendUint32(code, uint32(target-len(code)-4))
	}
	emitWith := func(constant uint64, opcode ...byte) { emit(binary.LittleEndian.AppendUint64(opcode, constant)...) }
	emitSecond := func(opcode ...byte) { emit(binary.LittleEndian.AppendUint32(opcode, 1e9)...) }

	emit(0x83, 0xff, 0x01)       // cmp  edi, CLOCK_MONOTONIC   ; CLOCK_REALTIME is 0
	emitTo(original, 0x0f, 0x87) // ja   original
	emit(0x56)                   // push rsi
	emitTo(original, 0xe8)       // call original
	emit(0x5e)                   // pop  rsi
	emitWith(offset, 0x48, 0xba) // mov  rdx, offset
	emit(0x48, 0x8b, 0x12)       // mov  rdx, [rdx]
	emit(0x89, 0xd1)             // mov  ecx, edx               ; its nanoseconds
	emit(0x48, 0xc1, 0xea, 0x20) // shr  rdx, 32                ; its seconds
	emit(0x03, 0x4e, 0x08)       // add  ecx, [rsi+8]
	emitSecond(0x81, 0xf9)       // cmp  ecx, 1e9
	emit(0x72, 0x09)             // jb   store
	emitSecond(0x81, 0xe9)       // sub  ecx, 1e9
	emit(0x48, 0xff, 0xc2)       // inc  rdx
	emit(0x48, 0x89, 0x4e, 0x08) // store: mov [rsi+8], rcx     ; tv_nsec
	emit(0x48, 0x01, 0x16)       // add  [rsi], rdx             ; tv_sec
	emit(0xc3)                   // ret
	return code
}
