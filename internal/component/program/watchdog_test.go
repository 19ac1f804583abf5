package program

import (
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

func TestANewWatchdogOutlivesASignalToItsGroup(t *testing.T) {
	g := NewWithT(t)
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP} {
		guard, err := startWatchdog()
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(syscall.Kill(-guard.group(), signal)).To(Succeed())
		guard.endGroup()
		g.Expect(guard.shell.ProcessState.String()).To(Equal("signal: killed"), "it should have lived to kill its group")
	}
}
