package report

import (
	"slices"

	"github.com/kubewedge/wedge/internal/results"
)

// mostNights is two weeks, which is as many columns as stay readable.
const mostNights = 14

// A trend has a row for each thing that the last night tried, and a column for each night.
type trend struct {
	Nights []string
	Rows   []trendRow
}

type trendRow struct {
	Name   string
	Points []point
}

type point struct {
	Trials results.Trials
	// Seconds is the median recovery, and Height its percentage of the row's longest.
	Seconds, Height float64
}

func trendOf(earlier []*results.Results, last *results.Results) *trend {
	if len(earlier) == 0 {
		return nil
	}
	nights := append(slices.Clone(earlier[max(0, len(earlier)-mostNights+1):]), last)
	t := &trend{}
	var bySubject []map[results.Subject]results.Trials
	for _, night := range nights {
		t.Nights = append(t.Nights, when(!night.Started.IsZero(), night.Started.UTC().Format("2 Jan 15:04")))
		bySubject = append(bySubject, night.Counted().BySubject())
	}
	where := whereIn(last.Counted())
	seen := map[string]bool{}
	for _, group := range last.Counted().Repeats() {
		like := group[0]
		row, longest := trendRow{Name: like.Subject().String() + when(where(like) != "", " ("+where(like)+")")}, 1.0
		if seen[row.Name] {
			continue
		}
		seen[row.Name] = true
		for _, night := range bySubject {
			trials := night[like.Subject()].Where(func(t *results.Trial) bool { return t.Venue() == like.Venue() })
			p := point{Trials: trials, Seconds: results.Median(trials.Recoveries())}
			row.Points, longest = append(row.Points, p), max(longest, p.Seconds)
		}
		for i := range row.Points {
			row.Points[i].Height = 100 * row.Points[i].Seconds / longest
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}
