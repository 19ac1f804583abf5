package timekeeper

import (
	"runtime"
	"time"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/protocol"
)

// Idle implements [infra.Clock].
//
// On a busy host the processes are never all asleep at once, since some ticker's thread is always queuing for a
// processor. But it is enough that each has been seen at rest since any last sent a message: all that was sent has
// then been dealt with, and whatever runs now was begun by a timer and has told nobody yet.
func (k *Timekeeper) Idle() (bool, []infra.Outsider) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.offset == nil {
		return false, nil
	}
	// This process counts too, for it may have news to record. The thread that looks does not.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	k.idle = !k.disturbed() && k.lookForRest()
	if k.idle || time.Since(k.census.taken) > censusLasts/2 {
		if changed := k.census.take(); changed {
			k.startOver()
		}
	}
	return k.idle, k.census.outsiders()
}

// disturbed reports whether a message may have been sent since it was last asked, and then starts over.
func (k *Timekeeper) disturbed() bool {
	sent := k.self.hasWritten()
	for _, p := range k.census.members {
		switch {
		case !p.hasRun():
		case p.kind != ticking: // It may talk in ways that are not counted.
			sent = true
		case p.hasWritten():
			sent = true
		case p.name == protocol.Kubelet && k.census.mayProbe(p):
			// A probe's timeout, which is shorter than a jump, starts before anything is sent.
			p.rested = false
		}
	}
	if sent {
		k.startOver()
	}
	return sent
}

func (k *Timekeeper) startOver() {
	k.idle, k.self.rested = false, false
	for _, p := range k.census.members {
		p.rested = false
	}
}

func (k *Timekeeper) lookForRest() bool {
	for _, p := range k.census.members {
		p.rested = p.rested || p.rests()
	}
	k.self.rested = k.self.rested || k.self.settles()
	return k.allRested()
}

func (k *Timekeeper) allRested() bool {
	for _, p := range k.census.members {
		if !p.rested {
			return false
		}
	}
	return k.self.rested
}
