package clock

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const probeLeap = 24 * time.Hour

// probe writes a line once it has read the clocks, and reads them again when its input ends.
func probe() error {
	start := time.Now()
	fmt.Println()
	_, _ = io.Copy(io.Discard, os.Stdin)
	if min(time.Since(start), time.Since(start.Round(0))) < probeLeap {
		return errors.New("a program on the faster clock did not see it advance")
	}
	return nil
}

// Available says why no clock can work here, or returns nil. It does what a
// trial does: it starts a program on a clock, lets it run, advances the clock,
// and learns from the program whether its time moved.
func Available() error {
	if _, err := os.ReadFile("/proc/self/io"); err != nil {
		return fmt.Errorf("the faster clock needs a kernel that counts each process's writes: %w", err)
	}
	dir, err := os.MkdirTemp("", "wedge-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, FileName)
	offset, err := NewOffset(file)
	if err != nil {
		return err
	}
	defer offset.Close()

	const self = "/proc/self/exe"
	command := Enter(self, file, self, probeRole)
	cmd, said := exec.Command(command[0], command[1:]...), new(strings.Builder)
	cmd.Stderr = said
	input, inErr := cmd.StdinPipe()
	output, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return err
	}
	_, _ = output.Read(make([]byte, 1)) // If it has ended, Wait says so.
	offset.Add(probeLeap)
	input.Close()
	if err := cmd.Wait(); err != nil {
		cause, _, _ := strings.Cut(said.String(), "\n")
		return errors.New(cmp.Or(strings.TrimPrefix(cause, "wedge: "), "trying the faster clock: "+err.Error()))
	}
	return nil
}
