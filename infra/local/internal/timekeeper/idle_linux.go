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
	sent, _ := k.self.traffic()
	for _, p := range k.census.members {
		if !p.hasRun() {
			continue
		}
		p.lively = true
		wrote, read := p.traffic()
		sent = sent || wrote || p.kind == outside || p.kind == timeless // Those may talk in ways that are not counted.
		switch {
		case p.kind == exact && (wrote || read):
			p.talking = longestNeglect
			fallthrough
		case p.kind == exact:
			// Nor are datagrams counted, which go to other pods and to the cluster's DNS.
			k.forget(func(other *process) bool { return other.kind == exact || other.servesDNS })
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

func (k *Timekeeper) startOver() { k.forget(func(*process) bool { return true }) }

// forget has some processes, and the caller's own, wait to be seen at rest again.
func (k *Timekeeper) forget(which func(*process) bool) {
	k.idle, k.self.rested = false, false
	for _, p := range k.census.members {
		p.rested = p.rested && !which(p)
	}
}

// lookForRest begins with the few processes that are likely to be busy, since reading every thread is dear.
func (k *Timekeeper) lookForRest() bool {
	for _, lively := range []bool{true, false} {
		busy := false
		for _, p := range k.census.members {
			if !p.rested && p.lively == lively && (lively || !busy) {
				p.rested = p.rests()
				p.lively, busy = !p.rested, busy || !p.rested
			}
		}
		if busy {
			return false
		}
	}
	k.self.rested = k.self.rested || k.self.settles()
	return k.self.rested
}

func (k *Timekeeper) allRested() bool {
	for _, p := range k.census.members {
		if !p.rested {
			return false
		}
	}
	return k.self.rested
}
