package run

import (
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

func TestShardsShareOutTheTrialsOfABudget(t *testing.T) {
	g := NewWithT(t)
	for index, want := range []int{4, 4, 3} {
		g.Expect(Budget{Trials: 11}.share(shardFlag{index + 1, 3})).To(Equal(want))
	}
	g.Expect(Budget{Trials: 11}.share(shardFlag{})).To(Equal(11))
	for _, bad := range []Budget{{}, {Trials: 5, For: time.Hour}, {Trials: -1}, {For: -1}, {Trials: mostTrials + 1},
		{Trials: 2}} {
		g.Expect(bad.share(shardFlag{1, 3})).Error().To(HaveOccurred(), "%+v", bad)
	}
}

func TestProgressSaysWhatIsLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		counted := &spending{Budget: Budget{Trials: 5}}
		timed := &spending{Budget: Budget{For: time.Hour}, began: time.Now()}
		counted.note("1 finding")
		g.Expect(counted.oneMore()).To(Equal("Trial 1 has ended, with 4 left. Before it: 1 finding."))
		time.Sleep(45 * time.Minute)
		g.Expect(timed.oneMore()).To(ContainSubstring("with 15m left"))
		g.Expect(timed.expired()).To(BeFalse())
		time.Sleep(time.Hour)
		g.Expect(timed.expired()).To(BeTrue())
		g.Expect(counted.expired()).To(BeFalse())
	})
}
