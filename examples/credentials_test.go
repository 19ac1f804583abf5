//go:build catalogue && linux

package examples_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/exit"
)

// The janitor's delay stands for a password, because the chart puts it in the
// pod's arguments and the program logs it.
func TestACredentialReachesNoOutput(t *testing.T) {
	const password = "1.234567ms"
	g := NewWithT(t)
	sh := enter(t, "janitor")
	sh.Env = append(sh.Env, "PASSWORD="+password)
	sh.Write("component.yaml", sh.Read("component.yaml")+"credentials: [{env: PASSWORD, value: delay}]\n")
	run := sh.Run("run", "labels/removed-then-restart", "--with", "component.yaml", "--snapshot").Expect(exit.OK)
	g.Expect(run.Stdout + run.Stderr).NotTo(ContainSubstring(password))
	g.Expect(filesWith(t, run.Out(), password)).To(BeEmpty())
	g.Expect(filesWith(t, run.Out(), "delay=[redacted PASSWORD]")).To(ContainElement(ContainSubstring("/logs/janitor/")))
}
