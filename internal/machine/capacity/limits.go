package capacity

import (
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// Costs are what one provider's clusters take. Those of Local were measured on cgroup v2,
// where each container costs an inotify instance, and have a margin. Kind adds a systemd to each node.
type Costs struct {
	instances, watches, mebibytes, files, threads cost
	// perProcessor is how many trials a processor serves. Most of a trial is waiting.
	perProcessor int
	// start is the longest that a machine which is merely busy takes to start a cluster.
	start time.Duration
}

// The costs of the providers whose clusters are on this machine.
var (
	Local = Costs{
		instances: cost{cluster: 12, node: 8, pod: 2},
		watches:   cost{cluster: 50, node: 50, pod: 25},
		mebibytes: cost{cluster: 768, node: 192},
		files:     cost{cluster: 400, node: 200, pod: 50, disk: 2},
		threads:   cost{cluster: 150, node: 100, pod: 40},

		perProcessor: 4, start: 30 * time.Second,
	}
	Kind = Costs{
		instances: cost{cluster: 16, node: 14, pod: 2},
		watches:   cost{cluster: 200, node: 200, pod: 25},
		mebibytes: cost{cluster: 1024, node: 256},
		files:     cost{cluster: 800, node: 400, pod: 50, disk: 2},
		threads:   cost{cluster: 250, node: 150, pod: 40},

		perProcessor: 1, start: 2 * time.Minute,
	}
)

// Of returns the costs of the named provider. It is false for one whose clusters are elsewhere.
func Of(provider string) (Costs, bool) {
	costs, found := map[string]Costs{"local": Local, "kind": Kind}[provider]
	return costs, found
}

// filesPerWorker are those that this process holds for each trial, with a margin for those that it opens in passing.
const filesPerWorker = 16

// Limits looks at what is free now. It leaves out a limit that it cannot read.
func Limits(costs Costs) []Limit {
	limits := machine{os.DirFS("/")}.limits(costs)
	if runtime.GOOS != "linux" {
		// The clusters live in the engine's virtual machine, which is seldom smaller.
		limits = []Limit{{What: "MiB of memory", Free: 4096, Rough: true, cost: costs.mebibytes}}
	}
	var own syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &own) == nil {
		free := int(min(own.Cur, plenty)) - filesPerWorker
		limits = append(limits, Limit{What: "of wedge's own open files (ulimit -n)", Free: free, cost: cost{cluster: filesPerWorker}})
	}
	return limits
}

// A machine is read through its /proc and /sys.
type machine struct{ fs.FS }

func (m machine) limits(costs Costs) (limits []Limit) {
	add := func(limit Limit, known bool) {
		if known {
			limits = append(limits, limit)
		}
	}
	instances, watches := m.inotifyInUse()
	add(m.sysctl("inotify instances", "fs/inotify/max_user_instances", instances, 8192, costs.instances))
	add(m.sysctl("inotify watches", "fs/inotify/max_user_watches", watches, 1<<20, costs.watches))
	files, _ := m.number("proc/sys/fs/file-nr")
	add(m.sysctl("open files", "fs/file-max", files, 1<<20, costs.files))

	free, known := m.freeMemory()
	add(Limit{What: "MiB of memory", Free: free >> 20, Rough: true, cost: costs.mebibytes}, known)
	free, known = m.freeThreads()
	add(Limit{What: "threads", Free: free, Rough: true, cost: costs.threads}, known)
	free, known = m.freeLoopDevices()
	add(Limit{What: "loop devices", Free: free, cost: cost{disk: 1}}, known)
	return limits
}

func (m machine) sysctl(what, name string, used, ample int, c cost) (Limit, bool) {
	most, known := m.number("proc/sys/" + name)
	raise := fmt.Sprintf("sudo sysctl -w %s=%d", strings.ReplaceAll(name, "/", "."), max(ample, 2*most))
	return Limit{What: what, Free: most - used, Raise: raise, cost: c}, known
}

// busyFactor is how many times longer than an idle machine a busy one may take to start a cluster.
const busyFactor = 4

// Slowness judges a machine by how long it took to start a cluster. It is 1 for any that is merely busy.
func (c Costs) Slowness(start time.Duration) float64 { return max(1, float64(start)/float64(c.start)) }

// Trials is how many the processors serve at once, on a machine that starts a cluster in that time.
func (c Costs) Trials(start time.Duration) int {
	usual := c.perProcessor * runtime.GOMAXPROCS(0) // which heeds a cgroup's quota
	if slowness := c.Slowness(start); slowness > 1 {
		return max(1, int(float64(usual)/(busyFactor*slowness)))
	}
	return usual
}
