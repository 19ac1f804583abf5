package run

import (
	"errors"
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/base/exit"
)

func TestDoctorEndsWithOneCommandForTheFirstProviderThatCanBeMended(t *testing.T) {
	g := NewWithT(t)
	lacking := errors.Join(exit.WithFix(errors.New("no runc"), "get runc"), errors.New("odd"), exit.WithFix(errors.New("no room"), "make room"))
	g.Expect(fixCommand([]Check{
		checked("provider a", errors.New("needs Linux")), checked("provider b", lacking), checked("provider c", exit.WithFix(errors.New("off"), "start")),
	}, false)).To(Equal("get runc && make room"))
}

func TestDoctorFailsACacheThatTakesNoFiles(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	t.Setenv("WEDGE_CACHE", dir)
	g.Expect(checkCache()).To(Equal(Check{Name: "cache", OK: true, Detail: dir}))
	g.Expect(os.ReadDir(dir)).To(BeEmpty())
	// Not even root can write here.
	t.Setenv("WEDGE_CACHE", "/proc")
	g.Expect(checkCache()).To(And(HaveField("OK", false), HaveField("Detail", ContainSubstring("WEDGE_CACHE"))))
}
