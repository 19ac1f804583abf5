// Package clock puts unmodified Go programs on a clock that can jump ahead, so
// that minutes of their timers pass in moments.
//
// Go reads the time by calling clock_gettime in the vDSO, a small library that
// the kernel maps into every process. A command that [Enter] has wrapped runs
// under a seccomp filter, which tells a keeper process of each exec by it or by
// its descendants, in whatever namespace. The keeper stops a Go program before
// its first instruction and points that symbol, in the process's private copy,
// at a stub which adds an [Offset] to the wall and the monotonic clock. The
// program then runs untraced.
//
// Between jumps time passes at its usual rate. So waiting gets shorter, while
// work does not seem to get slower, as it would at a multiple of real time.
//
// Other programs stay on the real clock, because they hand the kernel absolute
// deadlines, which it would not read as they meant them.
package clock

// FileName is what the file of an [Offset] must be called. A process that has it mapped is on the clock.
const FileName = "wedge-clock"

// The first arguments with which a program that links this package takes one of its roles.
const (
	enterRole  = "wedge-clock-enter"
	keeperRole = "wedge-clock-keeper"
	probeRole  = "wedge-clock-probe"
)

// Enter wraps a command so that it and all that it starts join the clock whose offset is in file.
// launcher is any program that links this package, and the command starts with a path.
func Enter(launcher, file string, command ...string) []string {
	return append([]string{launcher, enterRole, file}, command...)
}
