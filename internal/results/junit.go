package results

import (
	"encoding/xml"
	"fmt"
	"path"
	"strings"

	"github.com/onsi/ginkgo/v2/reporters"

	"github.com/kubewedge/wedge/scenarios"
)

// junit has a test case for each trial that counts.
func (r *Results) junit() ([]byte, error) {
	suite := reporters.JUnitTestSuite{Name: "wedge", Package: "wedge", Time: r.WallSeconds, Timestamp: r.Started.UTC().Format("2006-01-02T15:04:05")}
	for _, trial := range r.Trials {
		if trial.Mishap != "" {
			mishap := &reporters.JUnitError{Message: trial.Mishap, Type: "mishap"}
			suite.TestCases = append(suite.TestCases, reporters.JUnitTestCase{Name: "the worker of " + trial.Dir, Classname: "wedge", Error: mishap})
			suite.Errors++
		}
		if !trial.Counts() {
			continue
		}
		test := reporters.JUnitTestCase{
			Name:      fmt.Sprintf("%s, seed %d", trial.Title(), trial.Seed),
			Classname: path.Dir(trial.Scenario),
			Status:    string(trial.Outcome),
			Time:      trial.WallSeconds,
			SystemOut: strings.Join(trial.Evidence, "\n"),
		}
		switch {
		case trial.Verdict == Fail:
			test.Failure = &reporters.JUnitFailure{Message: trial.Reason, Type: string(trial.Outcome), Description: trial.Command}
			suite.Failures++
		case trial.Outcome == scenarios.Inconclusive:
			test.Error = &reporters.JUnitError{Message: trial.Reason, Type: string(trial.Cause), Description: trial.Command}
			suite.Errors++
		case trial.Outcome == scenarios.Skipped:
			test.Skipped = &reporters.JUnitSkipped{Message: trial.Reason}
			suite.Skipped++
		}
		suite.TestCases = append(suite.TestCases, test)
	}
	if r.Unfinished {
		unfinished := &reporters.JUnitError{Message: "the run did not finish, so trials are missing", Type: "unfinished"}
		suite.TestCases = append(suite.TestCases, reporters.JUnitTestCase{Name: "the whole run", Classname: "wedge", Error: unfinished})
		suite.Errors++
	}
	suite.Tests = len(suite.TestCases)
	data, err := xml.MarshalIndent(reporters.JUnitTestSuites{
		Tests: suite.Tests, Disabled: suite.Skipped, Errors: suite.Errors, Failures: suite.Failures, Time: suite.Time,
		TestSuites: []reporters.JUnitTestSuite{suite},
	}, "", "  ")
	return append([]byte(xml.Header), append(data, '\n')...), err
}
