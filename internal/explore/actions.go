package explore

import (
	"github.com/samber/lo"

	"github.com/kubewedge/wedge/scenarios"
)

// actions bring faults about. A failure or a lost reply has none, since it is how a held call ends.
func (s Subject) actions(faults []Fault) (all steps) {
	for _, f := range faults {
		node, cloud := s.nodeAt(f.At), scenarios.FailCloud{Call: f.At.Call.Cloud}
		switch f.Kind {
		case LoseNode:
			all = append(all, scenarios.Step{TerminateNode: &scenarios.TerminateNode{Target: node, DeleteNode: true}})
		case CutOff:
			all = append(all, scenarios.Step{CutOff: &node})
		case PowerOff:
			all = append(all, scenarios.Step{StopNode: &node})
		case DeleteClaim:
			all = append(all, deleteClaims())
		case Hold:
			all = append(all, wait(hang))
		case Restart:
			all = append(all, scenarios.Step{Restart: &scenarios.Restart{Caller: caller(f.Who, node)}})
		case Fail:
			// An SDK hides a single failure by trying again.
			cloud.Code, cloud.For = "RequestLimitExceeded", cloudTrouble
		case Stick:
			cloud.Stuck, cloud.Times = true, 1
		case Stale:
			cloud.Stale, cloud.For = staleness, cloudTrouble
		}
		if f.inCloud() {
			all = append(all, scenarios.Step{FailCloud: &cloud})
		}
	}
	return all
}

// lifts end the faults that would not end by themselves. The workload goes before any outage is waited out.
func (s Subject) lifts(faults []Fault) (all steps) {
	if f, found := lo.Find(faults, func(f Fault) bool { return f.Kind == DeleteClaim }); found {
		if f.At == atRest {
			all = append(all, wait(pause))
		}
		all = append(all, s.deleteWorkload())
	}
	for _, f := range faults {
		step := map[Kind]string{CutOff: "cutOff", PowerOff: "stopNode", Stick: "failCloud"}[f.Kind]
		if step != "" && !f.lasts() {
			all = append(all, wait(lo.Ternary(f.Brief, briefOutage, outage)), undo(step))
		}
	}
	return all
}
