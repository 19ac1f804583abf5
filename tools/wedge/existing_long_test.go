//go:build catalogue && linux

package main

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/clitest"
	"github.com/kubewedge/wedge/internal/existingtest"
	"github.com/kubewedge/wedge/internal/exit"
)

func TestVolumesOnAnExistingCluster(t *testing.T) {
	t.Parallel()
	g, f := NewWithT(t), existingtest.Start(t)
	before := f.Snapshot(t)
	g.Expect(clitest.New(t).Run(runOn(f, "rwo/replicas", "--yes")...).Expect(exit.OK).Results().Trials).To(HaveExactElements(stuckAsExpected))
	g.Expect(f.Snapshot(t).Since(before)).To(BeEmpty())
}
