package supervisor

import (
	"cmp"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/protocol"
)

var sleeper = protocol.Service{Name: "sleeper", Command: []string{"sleep", "600"}}

// setUp gives the supervisor an empty folder as its host, so that it never finds this machine's services.
func setUp(t *testing.T, options Options) (*WithT, *Supervisor) {
	g := NewWithT(t)
	g.SetDefaultEventuallyTimeout(time.Minute)
	options.LogDir, options.StateDir = t.TempDir(), cmp.Or(options.StateDir, t.TempDir())
	s := New(options)
	s.host = host{root: t.TempDir()}
	t.Cleanup(s.Close)
	return g, s
}

func TestStopAndStart(t *testing.T) {
	g, s := setUp(t, Options{})
	first, err := s.Define(t.Context(), sleeper)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(first.PID).To(BeNumerically(">", 0))
	g.Expect(s.Start(t.Context(), sleeper.Name)).To(Equal(first))

	second, err := s.Define(t.Context(), sleeper)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(syscall.Kill(first.PID, 0)).To(MatchError(syscall.ESRCH))

	for range 2 {
		g.Expect(s.Stop(t.Context(), sleeper.Name)).To(BeZero())
	}
	g.Expect(syscall.Kill(second.PID, 0)).To(MatchError(syscall.ESRCH))
	g.Expect(s.Lookup(t.Context(), sleeper.Name)).To(HaveField("Stopped", true))
	g.Expect(s.Start(t.Context(), sleeper.Name)).To(HaveField("PID", Not(BeZero())))
	g.Expect(s.Lookup(t.Context(), sleeper.Name)).To(Equal(sleeper))
}

func TestAServiceThatIgnoresSIGTERMIsKilled(t *testing.T) {
	g, s := setUp(t, Options{})
	status, err := s.Define(t.Context(), protocol.Service{Name: "deaf", Command: []string{"sh", "-c", "trap '' TERM; echo deaf; sleep 600"}})
	g.Expect(err).NotTo(HaveOccurred())
	g.Eventually(os.ReadFile).WithArguments(filepath.Join(s.options.LogDir, "deaf.log")).Should(ContainSubstring("deaf"))
	g.Expect(s.Stop(t.Context(), "deaf")).To(BeZero())
	g.Expect(syscall.Kill(status.PID, 0)).To(MatchError(syscall.ESRCH))
}

func TestACrashIsLoggedCountedAndRestarted(t *testing.T) {
	g, s := setUp(t, Options{})
	g.Expect(s.Define(t.Context(), protocol.Service{
		Name: "crasher", Command: []string{"sh", "-c", "echo $WORD; exit 3"}, Env: []string{"WORD=bye"},
	})).Error().NotTo(HaveOccurred())
	g.Eventually(s.Describe).WithArguments(t.Context(), "crasher").Should(HaveField("Crashes", BeNumerically(">=", 2)))
	g.Expect(os.ReadFile(filepath.Join(s.options.LogDir, "crasher.log"))).To(MatchRegexp(`^bye\n.*exit status 3.*\nbye\n`))
	g.Expect(s.Stop(t.Context(), "crasher")).To(BeZero())
}

func TestServicesComeBackAsTheyWere(t *testing.T) {
	options := Options{StateDir: t.TempDir()}
	g, before := setUp(t, options)
	for _, name := range []string{"started", "stopped"} {
		g.Expect(before.Define(t.Context(), protocol.Service{Name: name, Command: sleeper.Command, Stopped: name == "started"})).Error().NotTo(HaveOccurred())
	}
	g.Expect(before.Start(t.Context(), "started")).Error().NotTo(HaveOccurred())
	g.Expect(before.Stop(t.Context(), "stopped")).Error().NotTo(HaveOccurred())
	before.Close()
	g.Expect(os.WriteFile(filepath.Join(options.StateDir, "broken.json"), []byte("{"), 0o600)).To(Succeed())

	_, after := setUp(t, options)
	g.Expect(after.Restore(t.Context())).To(MatchError(ContainSubstring("broken.json")))
	g.Expect(after.Describe(t.Context(), "started")).To(HaveField("PID", Not(BeZero())))
	g.Expect(after.Describe(t.Context(), "stopped")).To(BeZero())
}

func TestBadServices(t *testing.T) {
	g, s := setUp(t, Options{})
	for refusal, service := range map[string]protocol.Service{
		"cannot name a service": {Name: "../up", Command: sleeper.Command},
		"has no command":        {Name: "idle"},
		"no-such-program":       {Name: "absent", Command: []string{"no-such-program"}},
	} {
		g.Expect(s.Define(t.Context(), service)).Error().To(MatchError(ContainSubstring(refusal)))
	}
	g.Expect(s.Stop(t.Context(), protocol.Kubelet)).Error().To(MatchError(ContainSubstring(`no service "kubelet"`)))
}
