//go:build linux

package clock

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// The stub's code is followed by its data: two slots for the offset in seconds,
// and a byte that selects one of them.
const (
	slotsAt    = 56
	selectorAt = 72
	stubSize   = 80
)

// patchVDSO puts the stub at the end of a vDSO's pages, makes it the library's
// clock_gettime, and returns where it is.
func patchVDSO(image []byte) (stub int, err error) {
	library, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		return 0, fmt.Errorf("parsing the vDSO: %w", err)
	}
	symbols, err := library.DynamicSymbols()
	if err != nil {
		return 0, fmt.Errorf("reading the vDSO's symbols: %w", err)
	}
	index := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == "__vdso_clock_gettime" })
	segment := slices.IndexFunc(library.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_LOAD })
	if index < 0 || segment < 0 {
		return 0, errors.New("the vDSO has no clock_gettime")
	}

	// What follows the one loaded segment is padding, or of use to debuggers only.
	loaded := library.Progs[segment]
	stub = len(image) - stubSize
	if used := loaded.Off + loaded.Memsz; uint64(stub) < used {
		return 0, fmt.Errorf("no room in the vDSO: %d of its %d bytes are in use, and the stub needs %d", used, len(image), stubSize)
	}
	base := loaded.Vaddr - loaded.Off
	copy(image[stub:], assemble(int(symbols[index].Value-base)-stub))

	// DynamicSymbols leaves out the table's first, empty entry.
	const valueField = 8
	entry := library.SectionByType(elf.SHT_DYNSYM).Offset + uint64(index+1)*elf.Sym64Size
	binary.LittleEndian.PutUint64(image[entry+valueField:], base+uint64(stub))
	return stub, nil
}

// assemble returns the stub for amd64, given where the kernel's
// clock_gettime(edi clock, rsi *timespec) is, counted from the stub's start.
func assemble(original int) []byte {
	var code []byte
	emit := func(instruction ...byte) { code = append(code, instruction...) }
	// An operand that is an address counts from the end of its instruction.
	emitTo := func(target int, opcode ...byte) {
		emit(opcode...)
		code = binary.LittleEndian.AppendUint32(code, uint32(target-len(code)-4))
	}

	emit(0x83, 0xff, 0x01)            // cmp   edi, CLOCK_MONOTONIC
	emitTo(original, 0x0f, 0x85)      // jne   original
	emit(0x56)                        // push  rsi
	emitTo(original, 0xe8)            // call  original
	emit(0x5e)                        // pop   rsi
	emitTo(slotsAt, 0x48, 0x8d, 0x3d) // lea   rdi, [slots]

	// A thread that is paused after it reads the selector may find its slot refilled
	// with an offset that is not in force yet. One that is read twice has been in force.
	again := len(code)
	emitTo(selectorAt, 0x0f, 0xb6, 0x0d) // movzx ecx, byte [selector]
	emit(0x48, 0x8b, 0x14, 0xcf)         // mov   rdx, [rdi + 8*rcx]
	emitTo(selectorAt, 0x0f, 0xb6, 0x0d) // movzx ecx, byte [selector]
	emit(0x48, 0x3b, 0x14, 0xcf)         // cmp   rdx, [rdi + 8*rcx]
	emitTo(again, 0x0f, 0x85)            // jne   again
	emit(0x48, 0x01, 0x16)               // add   [rsi], rdx   ; tv_sec
	emit(0xc3)                           // ret
	return append(code, make([]byte, stubSize-len(code))...)
}
