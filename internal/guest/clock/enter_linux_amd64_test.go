package clock

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sys/unix"
)

const subjectEnv = "WEDGE_CLOCK_SUBJECT"

func TestMain(m *testing.M) {
	if os.Getenv(subjectEnv) == "" {
		os.Exit(m.Run())
	}
	fmt.Println("started")
	for orders := bufio.NewScanner(os.Stdin); orders.Scan(); {
		obey(orders.Text())
	}
}

// obey is the program whose clock the tests move.
func obey(order string) {
	switch order {
	case "lead":
		// This is a system call, which the stub has no part in.
		var wall unix.Timespec
		_ = unix.ClockGettime(unix.CLOCK_REALTIME, &wall)
		drift := time.Since(origin) - time.Since(origin.Round(0))
		fmt.Println(time.Since(time.Unix(wall.Unix())).Round(time.Hour), drift.Round(time.Hour))
	case "exec":
		// The main goroutine keeps the first thread, so another makes the call.
		go func() { fmt.Println(syscall.Exec(os.Args[0], os.Args, os.Environ())) }()
		select {}
	case "fail":
		fmt.Println(syscall.Exec("/absent", os.Args, os.Environ()))
	case "watch":
		fmt.Println("watching")
		for last := time.Now(); last.Sub(origin) < 10*time.Hour; {
			now := time.Now()
			if now.Before(last) {
				fmt.Println("went back by", last.Sub(now))
			}
			last = now
		}
		fmt.Println("steady")
	}
}

var origin = time.Now()

func init() { runtime.LockOSThread() }

type subject struct {
	*WithT
	offset  *Offset
	cmd     *exec.Cmd
	orders  io.Writer
	replies *bufio.Scanner
}

// newSubject starts a command on a clock of its own.
func newSubject(t *testing.T, command ...string) *subject {
	s, file := &subject{WithT: NewWithT(t)}, filepath.Join(t.TempDir(), FileName)
	var err error
	s.offset, err = NewOffset(file)
	s.Expect(err).NotTo(HaveOccurred())
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	command = Enter(os.Args[0], file, command...)
	s.cmd = exec.CommandContext(ctx, command[0], command[1:]...)
	s.cmd.Env = append(os.Environ(), subjectEnv+"=1")
	s.orders, err = s.cmd.StdinPipe()
	s.Expect(err).NotTo(HaveOccurred())
	replies, err := s.cmd.StdoutPipe()
	s.Expect(err).NotTo(HaveOccurred())
	s.replies = bufio.NewScanner(replies)
	s.Expect(s.cmd.Start()).To(Succeed())
	t.Cleanup(func() { cancel(); _ = s.cmd.Wait() })
	return s
}

func startSubject(t *testing.T) *subject {
	s := newSubject(t, os.Args[0])
	s.Expect(s.next()).To(Equal("started"))
	return s
}

func (s *subject) ask(order string) string {
	s.Expect(fmt.Fprintln(s.orders, order)).Error().NotTo(HaveOccurred())
	return s.next()
}

func (s *subject) next() string {
	s.Expect(s.replies.Scan()).To(BeTrue(), "the program ended or timed out without a reply")
	return s.replies.Text()
}

func TestWallAndMonotonicTimeMoveTogether(t *testing.T) {
	s := startSubject(t)
	s.Expect(s.ask("lead")).To(Equal("0s 0s"))
	s.offset.Add(24 * time.Hour)
	s.Expect(s.ask("lead")).To(Equal("24h0m0s 0s"))
}

func TestAProgramStaysOnTheClockThroughAnExecAndOneThatFails(t *testing.T) {
	s := startSubject(t)
	s.offset.Add(time.Hour)
	s.Expect(s.ask("fail")).To(ContainSubstring("no such file"))
	s.Expect(s.ask("exec")).To(Equal("started"))
	s.Expect(s.ask("lead")).To(Equal("1h0m0s 0s"))
}

func TestAShellStaysInRealTimeAndTheGoProgramThatItStartsLaterJoins(t *testing.T) {
	s := newSubject(t, "/bin/sh", "-c", `read _; date +%s; exec "$0"`, os.Args[0])
	s.offset.Add(24 * time.Hour)
	var date int64
	s.Expect(fmt.Sscan(s.ask(""), &date)).To(Equal(1))
	s.Expect(time.Unix(date, 0)).To(BeTemporally("~", time.Now(), time.Hour))
	s.Expect(s.next()).To(Equal("started"))
	s.Expect(s.ask("lead")).To(Equal("24h0m0s 0s"))
}

func TestTimeNeverGoesBack(t *testing.T) {
	s := startSubject(t)
	s.ask("watch")
	for range 120_000 {
		s.offset.Add(301 * time.Millisecond)
	}
	s.Expect(s.next()).To(Equal("steady"))
}

func TestAProgramHasNoFileOfTheClocksOpen(t *testing.T) {
	s := startSubject(t)
	files, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", s.cmd.Process.Pid))
	s.Expect(files, err).NotTo(BeEmpty())
	for _, file := range files {
		s.Expect(os.Readlink(file)).NotTo(Or(ContainSubstring(FileName), ContainSubstring("seccomp"), ContainSubstring("socket")))
	}
}

func TestTheKeeperEndsWithItsLastProgram(t *testing.T) {
	s := NewWithT(t)
	command := Enter(os.Args[0], os.DevNull, "/bin/sh", "-c", "exit 7")
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	// Wait returns only once the keeper has closed this too.
	cmd.Stderr, cmd.WaitDelay = new(strings.Builder), time.Minute
	began := time.Now()
	s.Expect(cmd.Run()).To(MatchError("exit status 7"))
	s.Expect(time.Since(began)).To(BeNumerically("<", cmd.WaitDelay))
}
