//go:build (cluster || catalogue) && linux

// Package examples_test runs the examples as a user would, through the wedge command.
package examples_test

import (
	"fmt"
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/clitest"
)

// enter returns a shell in a copy of an example.
func enter(t *testing.T, example string) *clitest.Shell {
	sh := clitest.New(t)
	NewWithT(t).Expect(os.CopyFS(sh.Dir, os.DirFS(example))).To(Succeed())
	return sh
}

// outcomes lists a run's trials, each as "SCENARIO [COMPONENTS]: OUTCOME".
func outcomes(run clitest.Result) (all []string) {
	for _, trial := range run.Results().Trials {
		if !trial.Superseded {
			all = append(all, fmt.Sprintf("%s %v: %s", trial.Scenario, trial.With, trial.Outcome))
		}
	}
	return all
}
