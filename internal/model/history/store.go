package history

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubewedge/wedge/internal/model/state"
	"github.com/kubewedge/wedge/internal/protocol"
)

// A store is a place in which an app may keep records: a set of claims, or a pod that has none.
type store struct {
	key string
	// last is the latest command that reached it.
	last *Write
	// replicas is how many pods were wanted then.
	replicas int
	// rests has what its records may rest on: its own claims, or else all of the app's.
	rests []Holding
	// owed has the writes that it has acknowledged.
	owed []*owed
	// shares is set once it has shown a record that another store acknowledged.
	shares bool
}

// An owed record has been acknowledged.
type owed struct {
	record, seq int
	at          time.Duration
	wall        time.Time
	// seen is set once a read has shown it, and readBack once one has after a disturbance.
	seen, readBack bool
	// missed is when reads began to lack it, by the time of day, which is read as a stored history has it.
	missed time.Time
}

func storeKey(w *Write) string { return cmp.Or(strings.Join(w.Claims, ","), "pod "+w.PodUID) }

func (a *App) storeOf(w *Write, v *View) *store {
	s := cmp.Or(a.stores[storeKey(w)], &store{key: storeKey(w)})
	a.stores[s.key], s.last, s.replicas, s.rests = s, w, v.Workloads[a.name].Replicas, nil
	for _, claim := range w.Claims {
		s.rests = append(s.rests, Holding{claim, v.VolumeOf(claim), w.Node})
	}
	if len(w.Claims) == 0 {
		for _, pod := range v.Pods {
			// The app's other controllers are workloads whose names begin with its own.
			if !strings.HasPrefix(pod.Labels[LabelWorkload]+".", a.name+".") {
				continue
			}
			for _, claim := range ClaimsOf(pod) {
				s.rests = append(s.rests, Holding{claim, v.VolumeOf(claim), pod.Spec.NodeName})
			}
		}
	}
	return s
}

func (a *App) sortedStores() []*store {
	return slices.SortedFunc(maps.Values(a.stores), func(x, y *store) int { return cmp.Compare(x.key, y.key) })
}

// owed yields each record with the store that acknowledged it.
func (a *App) owed() iter.Seq2[*owed, *store] {
	return func(yield func(*owed, *store) bool) {
		for _, s := range a.sortedStores() {
			for _, o := range s.owed {
				if !yield(o, s) {
					return
				}
			}
		}
	}
}

func (s *store) owe(r Record) {
	s.owed = append(s.owed, &owed{record: r.Write.Record, seq: r.Seq, at: r.At, wall: r.Wall.Round(0)})
}

// gone reports whether the store was a pod that can never be read again.
func (s *store) gone(v *View) bool {
	return len(s.last.Claims) == 0 && !lo.SomeBy(lo.Values(v.Pods), func(pod *corev1.Pod) bool {
		machine := v.Machines[pod.Spec.NodeName]
		return string(pod.UID) == s.last.PodUID && pod.Status.Phase != corev1.PodFailed &&
			pod.Status.Phase != corev1.PodSucceeded && machine != state.Destroyed &&
			(pod.DeletionTimestamp == nil || !machine.Lost())
	})
}

// released reports whether the scenario has done away with the store on purpose.
func (s *store) released(r Record, v *View) bool {
	if len(s.rests) == 0 {
		return v.Workloads[s.last.Workload].Replicas < s.replicas && s.gone(v)
	}
	return slices.ContainsFunc(s.rests, func(h Holding) bool { return h.Released(r, v) })
}

// SoleHolding is the one volume that has all that an app owes, with the history's record of the last of it.
// There is none if the app has another place where it may keep records.
func (a *App) SoleHolding() (_ Holding, seq int, ok bool) {
	if s := lo.Values(a.stores); len(s) == 1 && len(s[0].last.Claims) == 1 && len(s[0].owed) > 0 {
		return s[0].rests[0], s[0].owed[len(s[0].owed)-1].seq, true
	}
	return Holding{}, 0, false
}

// A Holding is a claim that has been written to, with the volume and the node that it had then.
type Holding struct {
	Claim  string
	Volume *corev1.PersistentVolume
	Node   string
}

// Released reports whether the claim's writes need no longer be kept.
// A request to delete counts as deletion. It is recorded well before the disk
// can go, so the order in which separate watches deliver does not matter.
func (h Holding) Released(r Record, v *View) bool {
	local := h.Volume != nil && (h.Volume.Spec.Local != nil || h.Volume.Spec.HostPath != nil)
	if local && v.Machines[h.Node] == state.Destroyed || r.Disk != nil && r.Disk.ByStep && h.DestroyedBy(r) {
		return true
	}
	if found := v.Claim(h.Claim); found != nil && found.DeletionTimestamp == nil {
		return false
	}
	for _, pod := range v.Pods {
		// A step may mean to delete the claim of a pod that has no node, as Kubernetes allows. A remedy must not.
		unprotected := pod.Spec.NodeName == "" && v.Phase == Breaking
		if pod.DeletionTimestamp == nil && !unprotected && slices.Contains(ClaimsOf(pod), h.Claim) {
			return false
		}
	}
	return true
}

// DestroyedBy reports whether a record shows the volume's disk being wiped or deleted.
func (h Holding) DestroyedBy(r Record) bool {
	switch {
	case h.Volume == nil:
		return false
	case r.Reclaim != nil:
		return r.Reclaim.Wiped && r.Reclaim.Volume == h.Volume.Name
	case r.Disk != nil && h.Volume.Spec.CSI != nil:
		return r.Disk.Call == protocol.DiskDelete && r.Disk.Succeeded() && r.Disk.Disk == h.Volume.Spec.CSI.VolumeHandle
	}
	return false
}
