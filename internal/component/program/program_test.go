package program

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// family is a program with a child. Both ignore SIGTERM, and hold their output open.
var family = []string{"/bin/sh", "-c", `trap '' TERM; tail -f /dev/null & echo started; wait`}

// TestMain lets this binary stand for a wedge that has started a program.
func TestMain(m *testing.M) {
	if os.Getenv("BE_THE_OWNER") == "" {
		os.Exit(m.Run())
	}
	process, err := Start(Spec{Command: family, Env: os.Environ(), Output: os.Stdout})
	if err != nil {
		panic(err)
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
	process.Stop()
}

// watch starts something, and returns a channel that closes once no process has its output.
func watch(t *testing.T, start func(output *os.File)) <-chan struct{} {
	g := NewWithT(t)
	read, write, err := os.Pipe()
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { read.Close() })
	start(write)
	output := bufio.NewReader(read)
	g.Expect(output.ReadString('\n')).To(Equal("started\n"))
	write.Close()
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		_, _ = io.Copy(io.Discard, output)
	}()
	return gone
}

func TestAProgramAndItsChildrenDieWithAKilledOwner(t *testing.T) {
	g := NewWithT(t)
	owner := exec.Command(os.Args[0])
	gone := watch(t, func(output *os.File) {
		owner.Env, owner.Stdout = append(os.Environ(), "BE_THE_OWNER=1"), output
		g.Expect(owner.StdinPipe()).Error().NotTo(HaveOccurred())
		g.Expect(owner.Start()).To(Succeed())
	})
	g.Consistently(gone).ShouldNot(BeClosed())
	g.Expect(owner.Process.Kill()).To(Succeed())
	g.Eventually(gone, time.Minute).Should(BeClosed())
	g.Expect(owner.Wait()).To(MatchError("signal: killed"))
}

func TestStopEndsWhatIgnoresSIGTERM(t *testing.T) {
	g := NewWithT(t)
	var process *Process
	gone := watch(t, func(output *os.File) {
		var err error
		process, err = Start(Spec{Command: family, Env: os.Environ(), Output: output})
		g.Expect(err).NotTo(HaveOccurred())
	})
	process.Stop()
	process.Stop()
	g.Eventually(gone, time.Minute).Should(BeClosed())
	g.Expect(process.Exits()).To(BeZero())
}

func TestAProgramThatExitsIsStartedAgain(t *testing.T) {
	g := NewWithT(t)
	process, err := Start(Spec{Command: []string{"/bin/sh", "-c", "exit 7"}, Output: io.Discard})
	g.Expect(err).NotTo(HaveOccurred())
	defer process.Stop()
	g.Eventually(func(g Gomega) {
		exits, last := process.Exits()
		g.Expect(exits).To(BeNumerically(">=", 2))
		g.Expect(last).To(MatchError("exit status 7"))
	}, time.Minute).Should(Succeed())
}
