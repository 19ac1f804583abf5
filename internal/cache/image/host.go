package image

import (
	"context"
	"debug/elf"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/kubewedge/wedge/internal/cache/binaries"
)

// AddProgram adds a Linux program of this host, with the libraries that it loads.
func (f Files) AddProgram(ctx context.Context, inside, file string) error {
	program, err := elf.Open(file)
	if err != nil {
		return fmt.Errorf("%s is not a Linux program: %w", file, err)
	}
	defer program.Close()
	f[inside] = file
	if !slices.ContainsFunc(program.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return nil
	}
	listing, err := binaries.Run(ctx, "", []string{"LD_LIBRARY_PATH=", "LD_PRELOAD="}, "ldd", file)
	if err != nil {
		return fmt.Errorf("finding the libraries of %s: %w", file, err)
	}
	for _, found := range library.FindAllSubmatch(listing, -1) {
		f[filepath.Clean(string(found[1]))] = string(found[1])
	}
	return nil
}

// library finds a path in what ldd prints, as in "libc.so.6 => /lib/libc.so.6 (0x7f00)".
var library = regexp.MustCompile(`(?m)(/\S+) \(0x[0-9a-f]+\)$`)

// FindTool finds a program of this host, also in the folders that a user's PATH often lacks.
func FindTool(name string) (string, error) {
	for _, candidate := range []string{name, "/usr/sbin/" + name, "/sbin/" + name} {
		if file, err := exec.LookPath(candidate); err == nil {
			return file, nil
		}
	}
	return "", fmt.Errorf("this host has no %s", name)
}
