package capacity

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/scenarios"
)

// roomy is a machine with room for many clusters, but for what changes says.
func roomy(changes map[string]string) fstest.MapFS {
	files := fstest.MapFS{}
	for _, contents := range []map[string]string{{
		"proc/sys/fs/inotify/max_user_instances": "8192\n",
		"proc/sys/fs/inotify/max_user_watches":   "1048576\n",
		"proc/sys/fs/file-max":                   "9223372036854775807\n",
		"proc/sys/fs/file-nr":                    "2000\t0\t9223372036854775807\n",
		"proc/sys/kernel/pid_max":                "4194304\n",
		"proc/loadavg":                           "0.10 0.20 0.30 1/400 999\n",
		"proc/meminfo":                           "MemTotal: 99000000 kB\nMemAvailable:   67108864 kB\n",
		"proc/self/cgroup":                       "0::/user.slice/session.scope\n",
		"proc/1/fdinfo/0":                        "",
		"sys/fs/cgroup/user.slice/memory.max":    "max\n",
		"sys/module/loop/parameters/max_part":    "0\n",
	}, changes} {
		for name, content := range contents {
			files[name] = &fstest.MapFile{Data: []byte(content)}
		}
	}
	return files
}

// tightest says which limit admits the fewest of 100 such clusters, and how many.
func tightest(files fstest.MapFS, size Size) string {
	sizes := slices.Repeat([]Size{size}, 100)
	limit := slices.MinFunc(machine{files}.limits(Local), func(a, b Limit) int { return a.Room(sizes) - b.Room(sizes) })
	return fmt.Sprint(limit.What, ": ", limit.Room(sizes))
}

func TestEachLimitIsFound(t *testing.T) {
	usual := Size{Nodes: 4, Pods: 2, Disks: 1}
	for want, changes := range map[string]map[string]string{
		"MiB of memory: 42":    nil,
		"inotify instances: 2": {"proc/sys/fs/inotify/max_user_instances": "128\n"},
		"inotify watches: 4":   {"proc/sys/fs/inotify/max_user_watches": "1300\n"},
		"open files: 5":        {"proc/sys/fs/file-max": "9000\n"},
		"threads: 3":           {"sys/fs/cgroup/user.slice/pids.max": "2100\n", "sys/fs/cgroup/user.slice/pids.current": "100\n"},
		"MiB of memory: 2": {
			"sys/fs/cgroup/user.slice/memory.max":     fmt.Sprint(4 << 30),
			"sys/fs/cgroup/user.slice/memory.current": fmt.Sprint(3 << 30),
			"sys/fs/cgroup/user.slice/memory.stat":    fmt.Sprintf("anon 1\ninactive_file %d\nactive_file %[1]d\n", 1<<30),
		},
		"MiB of memory: 1": {
			"proc/self/cgroup":                           "4:memory:/docker/abc\n0::/\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": fmt.Sprint(2 << 30),
		},
	} {
		NewWithT(t).Expect(tightest(roomy(changes), usual)).To(Equal(want))
	}
	fewMinors := roomy(map[string]string{"sys/module/loop/parameters/max_part": "255\n", "sys/block/loop0/loop/offset": "0"})
	NewWithT(t).Expect(tightest(fewMinors, Size{Nodes: 2, Disks: 1024})).To(Equal("loop devices: 3"))
}

func TestOnlyRootsInotifyCounts(t *testing.T) {
	files := roomy(map[string]string{
		"proc/7/status": "Name:\tudevd\nUid:\t0\t0\t0\t0\n", "proc/7/fdinfo/3": "pos:\t0\ninotify wd:1 ino:2\ninotify wd:2 ino:3\n",
		"proc/8/status": "Name:\teditor\nUid:\t1000\t1000\t1000\t1000\n", "proc/8/fdinfo/3": "inotify wd:1 ino:2\n",
	})
	for name, target := range map[string]string{"proc/7/fd/3": "anon_inode:inotify", "proc/7/fd/4": "/dev/null", "proc/8/fd/3": "anon_inode:inotify"} {
		files[name] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
	}
	instances, watches := machine{files}.inotifyInUse()
	NewWithT(t).Expect([]int{instances, watches}).To(Equal([]int{1, 2}))
}

func TestTheLargestClustersMustFitTogether(t *testing.T) {
	g := NewWithT(t)
	limit := Limit{What: "things", Free: 10, Raise: "get more", cost: cost{node: 1}}
	g.Expect(limit.Room([]Size{{Nodes: 1}, {Nodes: 1}, {Nodes: 6}, {Nodes: 4}})).To(Equal(2))
	g.Expect(limit.Check([]Size{{Nodes: 10}})).To(Succeed())
	err := limit.Check([]Size{{Nodes: 1}, {Nodes: 11}})
	g.Expect(err).To(MatchError(ContainSubstring("takes up to 11 things, and 10 are free")))
	g.Expect(exit.FixCommand(err)).To(Equal("get more"))
}

func TestASizeCountsWhatTheStepsAdd(t *testing.T) {
	NewWithT(t).Expect(SizeOf(&scenarios.Scenario{
		Nodes: []scenarios.NodeGroup{{Group: "a", Count: 2}, {Group: "b", Count: 1}},
		Setup: []scenarios.Step{{CreateVolume: &scenarios.CreateVolume{Disks: 80}}},
		Steps: []scenarios.Step{{ResizeGroup: &scenarios.ResizeGroup{Group: "b", To: 4}}, {Scale: &scenarios.Scale{Replicas: 5}}},
	})).To(Equal(Size{Nodes: 7, Pods: 7, Disks: 85}))
}

func TestARealSysctlIsReadWhole(t *testing.T) {
	const name = "proc/sys/kernel/pid_max"
	want, err := os.ReadFile("/" + name)
	if err != nil {
		t.Skip(err)
	}
	NewWithT(t).Expect(machine{os.DirFS("/")}.read(name)).To(BeEquivalentTo(want))
}
