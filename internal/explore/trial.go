package explore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// mostFaults is how many a trial has.
const mostFaults = 3

// A Trial is some stages of a life, with faults in them. With no Create, the workload runs from the start.
type Trial struct {
	Stages []Stage
	Faults []Fault
}

// trialOf has the stages of the faults, and then enough of life to show damage that they have left unseen:
// the volume is used on another node or anew, and is then deleted.
func trialOf(life []Stage, faults ...Fault) Trial {
	t := Trial{Faults: inOrder(faults)}
	last, goesOn := t.Faults[len(t.Faults)-1].At.Stage, !t.has(DeleteClaim)
	t.Stages = lo.Filter(life, func(stage Stage, _ int) bool {
		switch {
		case t.faulted(stage), stage == ScaleDown && t.faulted(ScaleUp):
			return true
		case stage == Move:
			return goesOn && last < Move && !t.has(LoseNode)
		case stage == ScaleUp:
			return goesOn && last == ScaleDown
		}
		return goesOn && stage == Delete
	})
	return t
}

func inOrder(faults []Fault) []Fault {
	return slices.SortedStableFunc(slices.Values(faults), func(a, b Fault) int {
		return cmp.Or(cmp.Compare(a.At.Stage, b.At.Stage), cmp.Compare(a.At.String(), b.At.String()),
			cmp.Compare(slices.Index(Kinds, a.Kind), slices.Index(Kinds, b.Kind)))
	})
}

func (t Trial) has(kind Kind) bool {
	return slices.ContainsFunc(t.Faults, func(f Fault) bool { return f.Kind == kind })
}

func (t Trial) faultsIn(stage Stage) []Fault {
	return lo.Filter(t.Faults, func(f Fault, _ int) bool { return f.At.Stage == stage })
}

func (t Trial) faulted(stage Stage) bool { return len(t.faultsIn(stage)) > 0 }

// sound reports whether each fault could land, and the trial could then settle.
func (t Trial) sound() bool {
	if len(t.Stages) == 0 || len(t.Faults) > mostFaults ||
		slices.Contains(t.Stages, ScaleUp) && !slices.Contains(t.Stages, ScaleDown) {
		return false
	}
	for i, f := range t.Faults {
		if !slices.Contains(t.Stages, f.At.Stage) || f.Kind == DeleteClaim && f.At.Stage != slices.Max(t.Stages) {
			return false
		}
		// After a move, hosting goes on meaning the node that the pod has left.
		astray := f.namesNode() && f.At.Stage > Move && slices.Contains(t.Stages, Move)
		// The pod on the new node goes soon after its claim.
		gone := f.Kind.ofNode() && f.At.Place == OnNewHost && Trial{Faults: t.faultsIn(Move)}.has(DeleteClaim)
		if astray || gone || slices.ContainsFunc(t.Faults[:i], f.clashesWith) {
			return false
		}
	}
	return true
}

// clashesWith takes a fault that comes no later.
func (f Fault) clashesWith(earlier Fault) bool {
	ends := func(f Fault) bool { return f.Kind == Fail || f.Kind == LoseReply }
	lost := earlier.Kind == LoseNode && (earlier.At == atRest || earlier.At.Stage < f.At.Stage)
	switch {
	case lost && f.At.Call.ofKubelet() && kubeletAt(f.At).Hosting != "":
		// The step would name the kubelet that has gone.
		return true
	case f.Kind.ofNode() && earlier.Kind.ofNode():
		return earlier.Kind == LoseNode || earlier.At.Stage == f.At.Stage
	case f.Who.Service == "kubelet" && earlier.Kind.ofNode(), f.Kind.ofNode() && earlier.Who.Service == "kubelet":
		// A restart must prove itself on a node that works.
		return earlier.Kind == LoseNode || earlier.At.Stage == f.At.Stage
	case f.Kind == DeleteClaim && earlier.Kind == DeleteClaim, f.inCloud() && earlier.inCloud():
		return true
	}
	return f.At.same(earlier.At) && (f.Kind == earlier.Kind && f.Who == earlier.Who || ends(f) && ends(earlier))
}

// upTo leaves out what comes after a stage.
func (t Trial) upTo(last Stage) Trial {
	return Trial{
		Stages: lo.Filter(t.Stages, func(s Stage, _ int) bool { return s <= last }),
		Faults: lo.Filter(t.Faults, func(f Fault, _ int) bool { return f.At.Stage <= last }),
	}
}

// key tells trials apart.
func (t Trial) key() string { return fmt.Sprint(t.Stages, t.Faults) }

// byMoment groups faults that share a moment.
func byMoment(faults []Fault) [][]Fault {
	return lo.PartitionBy(faults, func(f Fault) string { return f.At.String() })
}

var stageWords = map[Stage][2]string{
	Create:    {"is created", "As the workload is created"},
	Write:     {"runs", "While the workload runs"},
	Move:      {"moves to another node", "As the pod moves to another node"},
	ScaleDown: {"is scaled to zero", "As the workload is scaled to zero"},
	ScaleUp:   {"is scaled up again", "As the workload is scaled up again"},
	Delete:    {"is deleted with its claims", "As the workload and its claims are deleted"},
}

// String tells the trial's story.
func (t Trial) String() string {
	var sentences []string
	for _, stage := range t.Stages {
		if !t.faulted(stage) {
			sentences = append(sentences, "The workload "+stageWords[stage][0]+".")
		}
		for _, faults := range byMoment(t.faultsIn(stage)) {
			when := lo.Ternary(faults[0].At.Call == Call{}, "", ", just when "+faults[0].At.Call.String())
			whats := lo.Map(faults, func(f Fault, _ int) string { return f.what() })
			sentences = append(sentences, fmt.Sprintf("%s%s, %s.", stageWords[stage][1], when,
				strings.Join(whats, ", and ")))
		}
	}
	if t.has(DeleteClaim) {
		sentences = append(sentences, "The workload is deleted too.")
	}
	return strings.Join(sentences, " ")
}
