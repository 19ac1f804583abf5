package run

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/explore"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/internal/regression/nights"
)

func TestOnlySearchesOfOneSubjectAreMerged(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(os.WriteFile(filepath.Join(dir, explore.FileName), []byte(`{"findings": []}`), 0o644)).To(Succeed())
	of := func(with string) nights.Run {
		trials := []results.Trial{{With: []string{with}}, {Reference: true}}
		return nights.Run{Dir: dir, Results: &results.Results{Trials: trials}}
	}
	g.Expect(ReportOptions{}.readExploration(nights.Night{of("one"), of("one")})).NotTo(BeNil())
	g.Expect(ReportOptions{}.readExploration(nights.Night{of("one"), of("other")})).Error().To(
		MatchError(ContainSubstring("report each apart")))
}
