package timekeeper

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/protocol"
)

const subjectEnv = "WEDGE_CLOCK_SUBJECT"

// TestMain lets this binary be a component, which sleeps or works for as long as each line says.
func TestMain(m *testing.M) {
	if os.Getenv(subjectEnv) == "" {
		os.Exit(m.Run())
	}
	for orders := bufio.NewScanner(os.Stdin); orders.Scan(); {
		verb, argument, _ := strings.Cut(orders.Text(), " ")
		span, _ := time.ParseDuration(argument)
		began := time.Now()
		fmt.Println("begun")
		for verb == "work" && time.Since(began) < span {
		}
		<-time.After(span - time.Since(began))
		fmt.Println(time.Since(began).Round(time.Minute))
	}
}

type fixture struct {
	*WithT
	*Timekeeper
	orders  io.Writer
	replies *bufio.Reader
}

func join(t *testing.T, command ...string) *fixture {
	f, dir := &fixture{WithT: NewWithT(t)}, t.TempDir()
	f.SetDefaultEventuallyTimeout(time.Minute)
	// A keeper is known by the agent's name.
	launcher := filepath.Join(dir, protocol.AgentProgram)
	self, err := os.ReadFile(os.Args[0])
	f.Expect(err).NotTo(HaveOccurred())
	f.Expect(os.WriteFile(launcher, self, 0o700)).To(Succeed())
	f.Timekeeper, err = New(dir, launcher)
	f.Expect(err).NotTo(HaveOccurred())

	command, env := f.Join("remedy", command)
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Env = append(env, subjectEnv+"=1", "PATH="+os.Getenv("PATH"))
	orders, err := cmd.StdinPipe()
	f.Expect(err).NotTo(HaveOccurred())
	replies, err := cmd.StdoutPipe()
	f.Expect(err).NotTo(HaveOccurred())
	f.orders, f.replies = orders, bufio.NewReader(replies)
	f.Expect(cmd.Start()).To(Succeed())
	t.Cleanup(func() {
		orders.Close()
		_ = cmd.Wait() // It may have been killed.
		f.Expect(f.Close()).To(Succeed())
	})
	return f
}

func (f *fixture) order(line string) {
	f.Expect(fmt.Fprintln(f.orders, line)).Error().NotTo(HaveOccurred())
	f.Expect(f.replies.ReadString('\n')).To(Equal("begun\n"))
}

// skip returns once the clock has jumped so far in all.
func (f *fixture) skip(far time.Duration) (jumps int) {
	f.Eventually(func() time.Duration {
		f.Idle()
		if by := f.Advance(far); by > 0 {
			far, jumps = far-by, jumps+1
		}
		return far
	}).Should(BeZero())
	return jumps
}

func TestAJumpEndsAtAComponentsNextTimer(t *testing.T) {
	f := join(t, os.Args[0])
	f.order("sleep 45m")
	f.Expect(f.skip(10 * time.Hour)).To(BeNumerically("<", 20))
	f.Expect(f.replies.ReadString('\n')).To(Equal("45m0s\n"))
}

func TestNothingIsSkippedWhileAProgramWorks(t *testing.T) {
	f := join(t, os.Args[0])
	f.order("work 1h")
	f.Consistently(func() time.Duration {
		f.Idle()
		return f.Advance(time.Second)
	}).Should(BeZero())
}

func TestWorkSinceTheLookForbidsTheJump(t *testing.T) {
	f := join(t, os.Args[0])
	f.order("sleep 0s")
	f.Expect(f.replies.ReadString('\n')).To(Equal("0s\n"))
	f.Eventually(func() bool {
		idle, _ := f.Idle()
		return idle
	}).Should(BeTrue())
	f.order("sleep 1h")
	f.Eventually(func() bool { return lo.EveryBy(lo.Values(f.census.members), (*process).rests) }).Should(BeTrue())
	f.Expect(f.Advance(time.Second)).To(BeZero())
}

func TestOutsidersAreNamedButNotAShellThatWaitsForThem(t *testing.T) {
	f := join(t, "/bin/sh", "-c", "cat; :")
	f.Eventually(func() []infra.Outsider {
		_, outsiders := f.Idle()
		return outsiders
	}).Should(ConsistOf(And(HaveField("Program", MatchRegexp("cat|coreutils")), HaveField("Owner", "remedy"))))
}

func TestAMachinesProcessThatWaitsForInputIsNoOutsider(t *testing.T) {
	g, cat := NewWithT(t), exec.Command("cat")
	input := lo.Must(cat.StdinPipe())
	g.Expect(cat.Start()).To(Succeed())
	g.Eventually((&process{pid: cat.Process.Pid}).hasNoUseForTime).WithTimeout(time.Minute).Should(BeTrue())
	g.Expect((&process{pid: cat.Process.Pid, pod: "uid"}).hasNoUseForTime()).To(BeFalse())
	g.Expect(errors.Join(input.Close(), cat.Wait())).To(Succeed())
}

func TestOneThatWaitsForAChildAndForATimerIsAnOutsider(t *testing.T) {
	f := join(t, "/bin/sh", "-c", `exec timeout --foreground 1h "$0"`, os.Args[0])
	f.order("sleep 0s")
	f.Eventually(func() []infra.Outsider {
		idle, outsiders := f.Idle()
		return lo.Ternary(idle, outsiders, nil)
	}).Should(HaveLen(1))
}

func TestOtherProcessesOfTheHostDoNotCount(t *testing.T) {
	f := join(t, os.Args[0])
	busy := exec.CommandContext(t.Context(), "/bin/sh", "-c", "while :; do :; done")
	f.Expect(busy.Start()).To(Succeed())
	t.Cleanup(func() { _ = busy.Wait() })
	f.order("sleep 1h")
	f.skip(time.Minute)
	_, outsiders := f.Idle()
	f.Expect(outsiders).To(BeEmpty())
}

func TestPlan(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		most, nextTimer, neglect, by time.Duration
		wakeAll                      bool
	}{
		"no timer":                          {most: 4000 * ms, nextTimer: forever, by: 4000 * ms, wakeAll: true},
		"a probe's handler":                 {most: 4000 * ms, nextTimer: 300 * ms, by: 300 * ms},
		"one that outlasts its timeout":     {most: 4000 * ms, nextTimer: 1200 * ms, by: 1150 * ms, wakeAll: true},
		"a ticker that neglects the others": {most: 4000 * ms, nextTimer: 500 * ms, neglect: 500 * ms, by: 500 * ms, wakeAll: true},
		"a timer that is overdue":           {most: 4000 * ms, nextTimer: -time.Hour, by: finest},
		"a limit":                           {most: 10 * ms, nextTimer: 20 * ms, by: 10 * ms, wakeAll: true},
	} {
		if by, wakeAll := plan(c.most, c.nextTimer, c.neglect); by != c.by || wakeAll != c.wakeAll {
			t.Errorf("%s: got %v and %t, want %v and %t", name, by, wakeAll, c.by, c.wakeAll)
		}
	}
}

func TestAControllersPauseIsNeverStretchedPastASecondOrTwiceItsLength(t *testing.T) {
	g, ends := NewWithT(t), []time.Duration{0}
	for silent := time.Duration(0); silent < longestNeglect; ends = append(ends, silent) {
		silent += lateness(silent)
	}
	g.Expect(len(ends)).To(BeNumerically("<=", 8))
	for pause := margin; pause <= time.Second-margin; pause += time.Millisecond {
		woken, _ := lo.Find(ends, func(end time.Duration) bool { return end >= pause })
		g.Expect(woken).To(And(BeNumerically("<=", 2*pause), BeNumerically("<", time.Second)))
	}
}
