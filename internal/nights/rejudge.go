package nights

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/kubewedge/wedge/internal/judge"
	"github.com/kubewedge/wedge/internal/results"
)

// A Rejudging counts the conclusive trials by what became of them.
type Rejudging struct {
	// Changed have another outcome or verdict than was recorded.
	Changed atomic.Int64
	// NoHistory stay as they were recorded.
	NoHistory atomic.Int64
}

// Rejudge judges the histories again. Trials that gave no answer stay as they
// are: the reason, such as a worker that died, may be in no history.
func (n Night) Rejudge(ctx context.Context) (*Rejudging, error) {
	var counts Rejudging
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, run := range n {
		for _, t := range run.All().Conclusive() {
			group.Go(func() error {
				if err := ctx.Err(); err != nil {
					return err
				}
				return counts.rejudge(run.Dir, t)
			})
		}
	}
	return &counts, group.Wait()
}

func (counts *Rejudging) rejudge(dir string, t *results.Trial) error {
	found, err := judge.Judgement{}, fs.ErrNotExist
	if t.Dir != "" {
		found, err = judge.Folder(filepath.Join(dir, t.Dir))
	}
	if errors.Is(err, fs.ErrNotExist) {
		counts.NoHistory.Add(1)
		return nil
	} else if err != nil {
		return fmt.Errorf("judging %s again: %w", t.Title(), err)
	}
	recorded := *t
	found.Fill(t)
	// What was accepted stays so, if it is still what happened.
	if t.Accepted != "" && t.Verdict == results.Fail && t.Outcome == recorded.Outcome && slices.Equal(t.BrokenRules(), recorded.BrokenRules()) {
		t.Verdict = results.Pass
	} else {
		t.Accepted = ""
	}
	if t.Outcome != recorded.Outcome || t.Verdict != recorded.Verdict {
		counts.Changed.Add(1)
	}
	return nil
}
