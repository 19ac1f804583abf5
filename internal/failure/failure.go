// Package failure defines each way in which pods and volumes get stuck. A
// scenario's symptom and a diagnosis both rest on these definitions, which go
// by the state of objects and only quote events.
package failure

import "github.com/kubewedge/wedge/internal/state"

// A Mode is one mechanism of failure.
type Mode struct {
	// Name is the mode's name in a scenario's conditions, such as volumeOnLostNode.
	Name string
	// Summary says when the mode holds, in one sentence.
	Summary string
	// Find returns one Match for each distinct cause.
	Find func(*state.State) []Match
}

// A Match is one occurrence of a Mode, however many pods it affects.
type Match struct {
	// Objects are those involved, each as KIND/NAME or KIND/NAMESPACE/NAME.
	Objects []string
	// Evidence is what Kubernetes or the kernel said about them, verbatim, most telling first.
	Evidence []string
}

// Modes lists every mode.
var Modes []Mode
