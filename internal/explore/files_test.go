package explore

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"
)

func store(g *WithT, dir string, r *Result) {
	g.Expect(r.WriteFiles(dir)).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(dir, FileName), lo.Must(json.Marshal(r)), 0o644)).To(Succeed())
}

func TestShardsAreReadBackAndMergedByCause(t *testing.T) {
	g := NewWithT(t)
	var shards []*Result
	for i := range 2 {
		s := (&world{component: []bug{when("calm-bystander", is(LoseNode, CutOff, PowerOff))}}).search(remedy, 1, 25)
		s.Shard = Shard{i + 1, 2}
		dir := t.TempDir()
		store(g, dir, lo.Must(s.Explore(t.Context())))
		shards = append(shards, lo.Must(Read(dir)))
		g.Expect(shards[i].Findings).To(HaveLen(1))
	}
	merged := Merge(shards...)
	g.Expect(merged.Trials).To(Equal(50))
	g.Expect(merged.Findings).To(HaveExactElements(And(
		HaveField("Steps", min(shards[0].Findings[0].Steps, shards[1].Findings[0].Steps)),
		HaveField("Trials", shards[0].Findings[0].Trials+shards[1].Findings[0].Trials))))
	g.Expect(fileOfFinding(g, merged.Findings[0]).Name).To(Equal(merged.Findings[0].Scenario))
	landed, _ := merged.Covered("")
	one, _ := shards[0].Covered("")
	g.Expect(landed).To(BeNumerically(">", one))
}

func TestASearchRemovesOnlyTheFilesOfAnEarlierOne(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	earlier := (&world{component: []bug{when("safe-detach", is(LoseNode))}}).explore(t, remedy, 1, 15)
	store(g, dir, earlier)
	mine := filepath.Join(dir, string(Findings), "mine.yaml")
	g.Expect(os.WriteFile(mine, []byte("kind: Scenario\n"), 0o644)).To(Succeed())
	g.Expect(earlier.Findings[0].File).To(BeARegularFile())
	g.Expect(new(Result).WriteFiles(dir)).To(Succeed())
	g.Expect(filepath.Glob(filepath.Join(dir, "*", "*"))).To(HaveExactElements(mine))
}

func TestADamagedResultIsRefusedWithItsName(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(Read(dir)).To(BeNil())
	for _, text := range []string{"", "{", "[]", "{}", `{"findings": [null]}`,
		`{"findings": [{"scenario": "explore/../x"}]}`} {
		g.Expect(os.WriteFile(filepath.Join(dir, FileName), []byte(text), 0o644)).To(Succeed())
		g.Expect(Read(dir)).Error().To(MatchError(ContainSubstring(FileName)), text)
	}
}

func TestASearchThatIsKilledLeavesWhatItHasFoundAndNoGoodNews(t *testing.T) {
	g := NewWithT(t)
	for findings, bugs := range [][]bug{nil, {when("safe-detach", is(LoseNode))}} {
		s := (&world{component: bugs}).search(remedy, 1, 15)
		s.Dir = t.TempDir()
		g.Expect(s.Explore(t.Context())).Error().NotTo(HaveOccurred())
		g.Expect(Read(s.Dir)).To(And(HaveField("Findings", HaveLen(findings)), HaveField("NoAnswer()", Not(BeEmpty()))))
	}
}

func TestMergingDropsNoDoubtForStockBehaviourAndNoFindingOfAnotherCause(t *testing.T) {
	g := NewWithT(t)
	of := func(families ...string) []*Finding { return []*Finding{{Cause: Cause{"no-leaked-disks", families}}} }
	g.Expect(Merge(&Result{Stock: of("node")}, &Result{Unconfirmed: of("node")}).Unconfirmed).To(HaveLen(1))
	g.Expect(Merge(&Result{Findings: of("node")}, &Result{Unconfirmed: of("node")}).Unconfirmed).To(BeEmpty())
	g.Expect(Merge(&Result{Findings: of("node")}, &Result{Findings: of("claim", "node")}).Findings).To(HaveLen(2))
}
