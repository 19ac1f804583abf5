package report

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"

	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/internal/explore"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/internal/report/timeline"
	"github.com/kubewedge/wedge/scenarios"
)

var (
	//go:embed page/report.html
	pageTemplate string
	//go:embed page/report.css
	pageStyle string
	//go:embed page/report.js
	pageScript string
)

// A view is all that the page's template reads.
type view struct {
	Answer results.Answer
	Facts  []string
	Totals []string
	// Findings explain the answer, and Notes the trials.
	Findings, Notes []section
	Changes         []named
	ChangeColumns   [2]string
	Scores          []score
	Grid            grid
	Trend           *trend
	Groups          []groupView
	Exploration     *explorationView

	Style  template.CSS
	Script template.JS
	// ScriptHash lets the page's own script run, and no other.
	ScriptHash string
}

func renderHTML(dir string, r *results.Results, extras Extras) ([]byte, error) {
	s, hash := assess(r, extras), sha256.Sum256([]byte(pageScript))
	v := view{
		Answer: s.answer, Facts: facts(r), Totals: []string{s.totals()}, Notes: s.notes(),
		Grid: gridOf(r), Trend: trendOf(extras.Earlier, r),
		Style: template.CSS(pageStyle), Script: template.JS(pageScript),
		ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
	}
	if a := extras.Upgrade; a != nil {
		v.Findings, v.ChangeColumns = upgradeNotes(a), [2]string{"From " + a.Before(), "To " + a.After()}
		for _, c := range a.Changes {
			v.Changes = append(v.Changes, named{c.Name(), c})
		}
	} else {
		v.Scores = scores(r)
	}
	if all := extras.Comparison; all != nil {
		v.Totals, v.Findings = append(v.Totals, changeTotals(all)), caveats(all)
		v.Changes, v.ChangeColumns = notable(all), [2]string{"Baseline", "Now"}
	}
	if found := extras.Exploration; found != nil {
		v.Exploration = &explorationView{findingLists(r, found), kindsIn(found), found.Coverage}
		v.Totals, v.Grid, v.Scores = []string{coverageTotals(found)}, grid{}, nil
	}
	v.Groups = s.groupViews(dir)

	page, err := template.New("").Funcs(helpers).Funcs(template.FuncMap{"mark": s.mark}).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	var html bytes.Buffer
	err = page.Execute(&html, v)
	return html.Bytes(), err
}

func facts(r *results.Results) []string {
	all := r.Counted()
	return []string{
		when(!r.Started.IsZero(), r.Started.UTC().Format("2 January 2006, 15:04 UTC")),
		strings.Join(all.Distinct(provider), ", "),
		strings.Join(all.Where(hasComponents).Distinct(func(t *results.Trial) string { return "with " + components(t) }), "; "),
		when(r.Wedge != "", "wedge "+r.Wedge),
	}
}

var helpers = template.FuncMap{
	"anchor":       anchor,
	"duration":     results.Duration,
	"expected":     expected,
	"otherTrouble": otherTrouble,
	"percent":      func(p float64) string { return fmt.Sprintf("%.2f%%", p) },
	"outcomeTone": func(o scenarios.Outcome) timeline.Tone {
		return map[scenarios.Outcome]timeline.Tone{
			scenarios.Unaffected: timeline.Good, scenarios.Recovered: timeline.Action,
			scenarios.Stuck: timeline.Waiting, scenarios.Harmed: timeline.Bad,
		}[o]
	},
	"statusTone": func(s explore.Status) timeline.Tone {
		return map[explore.Status]timeline.Tone{
			explore.Passed: timeline.Good, explore.Unanswered: timeline.Waiting, explore.Failed: timeline.Bad,
		}[s]
	},
	"codeTone": func(c exit.Code) timeline.Tone {
		return map[exit.Code]timeline.Tone{exit.OK: timeline.Good, exit.Failed: timeline.Bad, exit.NoAnswer: timeline.Waiting}[c]
	},
}

// anchor is the id of a group of repeats. It stays the same from night to night, so links can be shared.
func anchor(group results.Trials) string {
	if len(group) == 0 {
		return ""
	}
	t := group[0]
	return fmt.Sprintf("t-%.6x", sha256.Sum256([]byte(t.Title()+"\n"+t.Environment())))
}

func expected(e *results.Expected) string {
	return string(e.Outcome) + when(e.Rule != "", " by "+e.Rule) +
		when(e.AfterSeconds > 0, " after "+results.Duration(e.AfterSeconds)) +
		when(e.WithinSeconds > 0, " within "+results.Duration(e.WithinSeconds)) + when(e.AtLeast, ", or better")
}
