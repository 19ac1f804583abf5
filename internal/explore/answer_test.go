package explore

import (
	"context"
	"iter"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/outcome/results"
)

func TestWhatWasNeverSeenIsNoGoodNewsHoweverMuchElsePassed(t *testing.T) {
	ofMine := func(f Fault) bool { return f.At.Call.Component == "mine" }
	long := func(f Fault) bool { return f == Fault{Kind: PowerOff, At: atRest} }
	for why, b := range map[string]bug{
		`no fault landed of the kind "lose node"`:    when("no node", is(LoseNode)),
		`no fault landed of the kind "delete claim"`: when("refused", is(DeleteClaim)),
		"no fault landed at a request of mine":       when("missed", ofMine),
		"twice: the node is not back":                when("unlifted", long),
		"twice: the host is slow":                    when("starved", long),
		"twice: looking for leaked disks: no reply":  when("unlisted", long),
		"delete did not land: a webhook denied it":   when("refused"),
	} {
		w := &world{component: []bug{b}, extra: func(Trial, Stage) string { return "mine update nodes" }}
		g, found := NewWithT(t), w.explore(t, remedy, 1, 50)
		g.Expect(found.NoAnswer()).To(HaveSuffix(why))
		g.Expect(found.ExitCode()).To(Equal(exit.NoAnswer), why)
	}
}

func TestARacyCallAndABusyHostSpoilNoSearch(t *testing.T) {
	racy := when("missed", func(f Fault) bool { return f.At.Call.Resource == "persistentvolumes" })
	busy := func(j Job) string { return lo.Ternary(j.Slower, "", when("starved", is(CutOff))(j)) }
	g, found := NewWithT(t), (&world{component: []bug{racy, busy}}).explore(t, remedy, 1, 100)
	g.Expect(found.Answered).To(BeNumerically("<", found.Planned))
	g.Expect(found.NoAnswer()).To(BeEmpty())
}

func TestALifeThatStockKubernetesCannotFinishIsNoGoodNews(t *testing.T) {
	w := &world{stock: []bug{func(j Job) string { return lo.Ternary(len(j.Trial.Faults) == 0, "stuck", "") }}}
	w.stuckFrom = Move
	g, found := NewWithT(t), w.explore(t, remedy, 1, 30)
	g.Expect(found.Stock).To(HaveLen(1))
	g.Expect(found.Answered).To(BeNumerically(">", 10))
	g.Expect(found.NoAnswer()).To(ContainSubstring(`the stage "move" did not settle`))
}

func TestRulesThatNoTrialCheckedAreNamed(t *testing.T) {
	w := &world{}
	s := w.search(remedy, 1, 3)
	s.Run = func(ctx context.Context, j Job) (results.Trial, iter.Seq2[history.Record, error], error) {
		result, records, err := w.run(ctx, j)
		result.Unchecked = map[string]string{"no-leaked-disks": "no listing", "durable-writes": "no reader"}
		if j.Trial.has(CutOff) {
			result.Rules = map[string]results.RuleStatus{"durable-writes": results.Held}
		}
		return result, records, err
	}
	g, found := NewWithT(t), lo.Must(s.Explore(t.Context()))
	g.Expect(found.Unchecked).To(Equal(map[string]string{"no-leaked-disks": "no listing"}))
	g.Expect(Merge(found, found).Unchecked).To(HaveLen(1))
	g.Expect(Merge(found, &Result{}).Unchecked).To(BeEmpty())
}
