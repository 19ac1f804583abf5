package capacity

import (
	"time"

	"github.com/prometheus/procfs"
)

const (
	// LoadWindow is the time over which the load is taken.
	LoadWindow = 500 * time.Millisecond
	// spareShare is how much of their time the processors must be idle to have room.
	spareShare = 0.15
)

// A Load follows the use of the host's processors. It is not safe for concurrent use.
type Load struct {
	last  procfs.CPUStat
	taken time.Time
}

// TakeSpare reports whether they have had time to spare. It says so once in a window, and after a pause not until it has watched them again.
func (l *Load) TakeSpare() bool {
	since := time.Since(l.taken)
	if since < LoadWindow {
		return false
	}
	var stat procfs.Stat
	proc, err := procfs.NewDefaultFS()
	if err == nil {
		stat, err = proc.Stat()
	}
	spare := err != nil || since <= 3*LoadWindow && idleShare(l.last, stat.CPUTotal) >= spareShare
	l.last, l.taken = stat.CPUTotal, time.Now()
	return spare
}

func idleShare(before, after procfs.CPUStat) float64 {
	idle := func(s procfs.CPUStat) float64 { return s.Idle + s.Iowait }
	busy := func(s procfs.CPUStat) float64 { return s.User + s.Nice + s.System + s.IRQ + s.SoftIRQ + s.Steal }
	return (idle(after) - idle(before)) / (idle(after) - idle(before) + busy(after) - busy(before))
}
