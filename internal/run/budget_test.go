package run

import (
	"testing"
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
