package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/internal/explore"
	made "github.com/kubewedge/wedge/internal/outcome/results/resultstest"
	"github.com/kubewedge/wedge/scenarios"
)

func TestOnlyASearchsFindingsDecideItsAnswer(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	r := made.Run(made.Harmed("explore/leak", "no-leaked-disks"), made.Ending("explore/pinned", scenarios.Stuck, 3))
	found := &explore.Result{
		Trials: 4, Planned: 2, Answered: 2, Findings: []*explore.Finding{},
		Unchecked: map[string]string{"safe-detach": "no disk was attached"},
		Stock:     []*explore.Finding{{Scenario: "explore/leak", Like: "upstream/unsaved-volume"}},
		Coverage: []explore.Row{
			{Moment: "create: a call", Faults: map[explore.Kind]explore.Status{explore.Fail: explore.Failed,
				explore.Hold: explore.Untried}},
		},
	}
	extras := Extras{Exploration: found}
	g.Expect(extras.Answer(r)).To(And(HaveField("Code", exit.OK), HaveField("Summary", "No finding in 4 trials")))
	r.Unfinished = true
	extras.Qualify(r)
	g.Expect(extras.Answer(r).Code).To(Equal(exit.NoAnswer))

	found.Findings = []*explore.Finding{{Scenario: "explore/pinned", Summary: "It <b>sticks</b>.", Steps: 3,
		Text: []byte("steps: []")}}
	g.Expect(extras.Answer(r).Code).To(Equal(exit.Failed))
	g.Expect(WriteAll(dir, r, extras)).To(Succeed())
	file := filepath.Join(dir, "findings", "pinned.yaml")
	g.Expect(os.ReadFile(file)).To(BeEquivalentTo("steps: []"))
	g.Expect(explore.Read(dir)).To(HaveField("Findings", HaveLen(1)))
	page, err := os.ReadFile(filepath.Join(dir, HTMLFileName))
	g.Expect(string(page), err).To(And(
		ContainSubstring("It &lt;b&gt;sticks&lt;/b&gt;."), ContainSubstring("create: a call"),
		ContainSubstring(`href="#`+anchor(trialsOf(r, found.Findings[0]))+`"`)))

	var text strings.Builder
	g.Expect(Exploration(&text, r, found)).To(Succeed())
	g.Expect(text.String()).To(And(
		ContainSubstring(file), ContainSubstring("The catalogue has it as upstream/unsaved-volume."),
		ContainSubstring("No trial checked the rule safe-detach: no disk was attached."),
		MatchRegexp(`fail +1 +1\n`), HaveSuffix("1 finding in 4 trials.\n")))
}
