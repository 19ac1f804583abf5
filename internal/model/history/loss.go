package history

import (
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
)

const (
	// FirstWrites is how many records a replica must acknowledge, and show again, before the first step.
	FirstWrites = 5
	// lag is how long a record may take to show. It is lost once reads that show later ones have lacked it for as long.
	lag = 5 * time.Second
	// LongestLag is how long reads must lack a record if they show no later one, as a replica that lags would not.
	LongestLag = 30 * time.Second
)

// A Loss is acknowledged records that are in none of the places where an app may keep them.
type Loss struct {
	// Lost counts them, and Owed all that the app should hold.
	Lost, Owed int
	// First is the earliest of them, and Seq the history's record of its acknowledgement.
	First, Seq int
	// Read is the one that confirmed the loss.
	Read Record
}

// reads are those that count, the latest of each replica.
func (a *App) reads() []*Record {
	return lo.FilterMap(a.Replicas, func(r *Replica, _ int) (*Record, bool) { return r.read, r.read != nil })
}

func shows(reads []*Record, o *owed) bool {
	return slices.ContainsFunc(reads, func(r *Record) bool { return r.Write.Found.Has(o.record) })
}

// compare takes a new read of one store into account.
func (a *App) compare(read *store, r Record, v *View) {
	reads, now := a.reads(), r.Wall.Round(0)
	loss := Loss{Read: r}
	for _, s := range a.sortedStores() {
		witnesses := a.witnesses(s, reads, v)
		for _, o := range s.owed {
			loss.Owed++
			if r.Write.Found.Has(o.record) {
				o.seen, read.shares = true, read.shares || s != read
				if o.at < a.disturbed && !o.readBack && v.Phase != SettingUp {
					o.readBack = true
					a.ReadBack++
				}
			}
			due := o.seen || o.at < a.disturbed || now.Sub(o.wall) >= lag
			early := func(r *Record) bool { return r.Write.Began < o.at }
			switch {
			case shows(reads, o):
				o.missed = time.Time{}
			case !due || len(witnesses) == 0 || slices.ContainsFunc(witnesses, early):
			case o.missed.IsZero():
				o.missed = now
			case lo.EveryBy(witnesses, o.confirmedBy):
				if loss.Lost++; loss.First == 0 || o.record < loss.First {
					loss.First, loss.Seq = o.record, o.seq
				}
			}
		}
		a.proven = a.proven || s.proven()
	}
	if a.Loss == nil && loss.Lost > 0 && a.proven && v.Phase != SettingUp {
		a.Loss = &loss
	}
}

func (o *owed) confirmedBy(read *Record) bool {
	return read.Wall.Round(0).Sub(o.missed) >= lo.Ternary(read.Write.Found.last() > o.record, lag, LongestLag)
}

// witnesses are the reads that must all lack one of a store's records for it to be lost: its own, and those of
// each store that may have a copy. There are none while one of those has not been read.
func (a *App) witnesses(of *store, reads []*Record, v *View) []*Record {
	var witnesses []*Record
	for _, s := range a.sortedStores() {
		independent := s != of && len(s.owed) > 0 && !s.shares
		if independent || s.gone(v) {
			continue
		}
		own := lo.Filter(reads, func(r *Record, _ int) bool { return storeKey(r.Write) == s.key })
		if len(own) == 0 {
			return nil
		}
		witnesses = append(witnesses, own...)
	}
	return lo.CoalesceSliceOrEmpty(witnesses, reads)
}

func (s *store) proven() bool {
	return s != nil && len(s.owed) >= FirstWrites &&
		lo.EveryBy(s.owed[:FirstWrites], func(o *owed) bool { return o.seen })
}

// Missing reports whether reads lack a record that may yet turn up.
func (a *App) Missing() bool {
	for o := range a.owed() {
		if !o.missed.IsZero() {
			return a.Loss == nil
		}
	}
	return false
}

// WantsRead reports whether a replica should be read: the app has been disturbed, or the last read left a doubt.
func (a *App) WantsRead(r *Replica) bool {
	if r.Writing && r.Acknowledged < FirstWrites && !a.proven {
		return false
	}
	return r.read == nil || a.Missing() || a.Loss == nil && a.awaitsProof(r)
}

func (a *App) awaitsProof(r *Replica) bool {
	return r.Writing && !a.stores[storeKey(r.LastWrite)].proven()
}

// Unconfirmed says why the app is not known to have kept all that it owes, or returns "".
func (a *App) Unconfirmed() string {
	reads, owes, found := a.reads(), false, false
	for o, s := range a.owed() {
		owes = true
		switch {
		case shows(reads, o):
			found = true
		case !o.missed.IsZero() && a.proven:
			return fmt.Sprintf("reads of %s lacked acknowledged records, but not for long enough to rule out lag",
				a.name)
		case o.at < a.disturbed && len(reads) > 0 && a.proven:
			return fmt.Sprintf("a pod of %s that may hold what pod %s acknowledged could not be read",
				a.name, s.last.Pod)
		}
	}
	failed, anyFailed := lo.Find(a.Replicas, func(r *Replica) bool { return r.FailedReads > 0 })
	switch {
	case a.forgiven:
		return a.name + " no longer owed some of its records, as their claim, disk or pod was done away with"
	case !owes:
		return a.name + " acknowledged no write"
	case len(a.Replicas) == 0:
		return a.name + " had no ready pod at the end, so its records were not read back"
	case len(reads) == 0 && anyFailed:
		return fmt.Sprintf("the records of %s were not read back: %s", a.name, failed.LastRead.complaint())
	case !found || !a.proven:
		return fmt.Sprintf("the read command was not seen to print what %s had acknowledged", a.name)
	}
	return ""
}

func (w *Write) complaint() string {
	if w.Ended == Done {
		return fmt.Sprintf("the read command in pod %s printed no record", w.Pod)
	}
	return fmt.Sprintf("the %s command in pod %s %s", lo.Ternary(w.Record == 0, "read", "write"), w.Pod, w.Error)
}
