package runner

import (
	"os"
	"regexp"
	"runtime"
	"strconv"

	"github.com/kubewedge/wedge/internal/provider"
)

// parallel is how many trials run at once. Most of a trial is waiting, so a
// processor serves several; a local cluster and its worker need under a GiB.
func (r *Runner) parallel() int {
	switch {
	case r.Provider.Shared():
		return 1
	case r.Parallel > 0:
		return r.Parallel
	case r.Provider.Name == provider.Kind:
		return max(1, min(runtime.NumCPU(), availableGiB()/2))
	}
	return max(1, min(4*runtime.NumCPU(), availableGiB()))
}

var memAvailable = regexp.MustCompile(`MemAvailable:\s+(\d+) kB`)

func availableGiB() int {
	info, _ := os.ReadFile("/proc/meminfo")
	found := memAvailable.FindSubmatch(info)
	if found == nil {
		return 4 // On macOS the clusters live in the engine's virtual machine, which is seldom smaller.
	}
	kib, _ := strconv.Atoi(string(found[1]))
	return kib >> 20
}
