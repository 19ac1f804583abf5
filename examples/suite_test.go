//go:build cluster && linux

package examples_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestASuiteInAnotherModule(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-count=1", "-v", ".", "-ginkgo.no-color")
	cmd.Dir = "suite"
	output, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "2 Passed | 0 Failed | 0 Pending | 0 Skipped") {
		t.Fatalf("%v\n%s", err, output)
	}
}
