package run

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/spf13/pflag"

	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/outcome/results"
)

// A Budget is what a search may spend. It has one of the two.
type Budget struct {
	Trials int
	For    time.Duration
}

// AddExploreFlags adds those of wedge explore.
func (o *Options) AddExploreFlags(flags *pflag.FlagSet, budget *Budget) {
	common := pflag.NewFlagSet("", pflag.ContinueOnError)
	o.AddFlags(common)
	common.Lookup("seed").Usage = "the seed, which decides the order of the trials"
	common.VisitAll(func(flag *pflag.Flag) {
		// The search decides what to repeat, and a cluster that is kept is not searched for leaks.
		if !slices.Contains([]string{"repeat", "keep"}, flag.Name) {
			flags.AddFlag(flag)
		}
	})
	o.flags = flags
	flags.StringSliceVar(&o.Kubernetes, "k8s", nil, "the Kubernetes `version` (default "+kubeversion.DefaultMinor+")")
	flags.IntVar(&budget.Trials, "trials", 0, "run `N` trials in all, with those that shrink and confirm a failure")
	flags.DurationVar(&budget.For, "for", 0, "begin new trials for this long, such as 45m")
	flags.Var(&o.shard, "shard", "run only this share of the plan and of --trials")
}

// share is how many trials a shard may run.
func (b Budget) share(shard shardFlag) (int, error) {
	switch {
	case b.Trials < 0 || b.For < 0:
		return 0, errors.New("--trials and --for cannot be negative")
	case (b.Trials == 0) == (b.For == 0):
		return 0, errors.New("give either --trials or --for, such as --trials 150 or --for 45m")
	case b.Trials > mostTrials:
		return 0, fmt.Errorf("--trials must be at most %d, not %d", mostTrials, b.Trials)
	case b.For > 0:
		return mostTrials, nil
	case shard.of > b.Trials:
		return 0, fmt.Errorf("%d trials cannot fill %d shards", b.Trials, shard.of)
	case shard.of > 0:
		return (b.Trials + shard.of - shard.index) / shard.of, nil
	}
	return b.Trials, nil
}

// spending follows a budget. It is safe for concurrent use.
type spending struct {
	Budget
	began time.Time

	mu     sync.Mutex
	trials int
	// standing is what the search has found so far, in words.
	standing string
}

func (s *spending) expired() bool { return s.For > 0 && time.Since(s.began) > s.For }

func (s *spending) note(standing string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.standing = standing
}

// oneMore counts a trial, and returns a line of progress.
func (s *spending) oneMore() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trials++
	left := fmt.Sprint(s.Trials - s.trials)
	if s.For > 0 {
		left = results.Duration(max(0, s.For-time.Since(s.began)).Seconds())
	}
	return fmt.Sprintf("Trial %d has ended, with %s left. Before it: %s.", s.trials, left, s.standing)
}
