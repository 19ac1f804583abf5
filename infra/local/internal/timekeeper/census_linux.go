package timekeeper

import (
	"bytes"
	"cmp"
	"debug/buildinfo"
	"fmt"
	"go/version"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/guest/clock"
	"github.com/kubewedge/wedge/internal/protocol"
)

// censusLasts is too short for the kernel to give a process's id to another.
const censusLasts = time.Second

// A census finds the processes of one cluster among the host's.
type census struct {
	file string
	// init is the first process of the outermost machine.
	init int
	// underTest names a program of the machines that is its own owner, and onHost is set once one has joined from the host.
	underTest string
	onHost    bool

	members   map[int]*process
	strangers map[int]bool
	taken     time.Time
	// host has the ids of the host's processes, as they were when the cluster's own /proc had those of inside.
	host, inside []int
	listed       time.Time
}

// mark begins the variable that shows a program on the host to be the cluster's. Its owner's name follows.
func (c *census) mark() string { return "WEDGE_CLOCK=" + c.file + ":" }

// take reports whether a member has come or gone, or has become another program.
func (c *census) take() (changed bool) {
	c.taken = time.Now()
	pids := c.list()
	for pid, p := range c.members {
		if _, found := slices.BinarySearch(pids, pid); !found || p.replaced() {
			p.close()
			delete(c.members, pid)
			changed = true
		}
	}
	for pid := range c.strangers {
		if _, found := slices.BinarySearch(pids, pid); !found {
			delete(c.strangers, pid)
		}
	}
	known := len(c.members)
	for _, pid := range pids {
		c.find(pid)
	}
	return changed || len(c.members) > known
}

// list reads the host's long list only if the cluster's short one has changed, or does not have every member.
func (c *census) list() []int {
	own := fmt.Sprintf("/proc/%d/root/proc", c.init)
	inside := ids(own)
	if c.onHost || len(inside) == 0 || !slices.Equal(inside, c.inside) {
		if time.Since(c.listed) > censusLasts {
			clear(c.strangers)
		}
		c.host, c.inside, c.listed = ids("/proc"), inside, time.Now()
		// The end of a process that began meanwhile would go unseen.
		if !slices.Equal(ids(own), inside) {
			c.inside = nil
		}
	}
	return c.host
}

// find returns nil for a process that is not the cluster's.
func (c *census) find(pid int) *process {
	if p := c.members[pid]; p != nil || c.strangers[pid] {
		return p
	}
	p := &process{pid: pid}
	switch parent := p.parent(); {
	case pid == c.init:
	case parent != 0 && c.find(parent) != nil:
		p.owner = c.members[parent].owner
	default:
		if p.owner = c.ownerOf(p); p.owner == "" {
			// A child of this process has no mark until its exec.
			c.strangers[pid] = parent != os.Getpid()
			return nil
		}
	}
	p.program = p.programID()
	c.classify(p)
	c.members[pid] = p
	return p
}

// ownerOf also finds a daemon that has lost its parent.
func (c *census) ownerOf(p *process) string {
	if !c.onHost {
		return ""
	}
	for variable := range strings.SplitSeq(string(p.read("environ")), "\x00") {
		if owner, marked := strings.CutPrefix(variable, c.mark()); marked {
			return owner
		}
	}
	return ""
}

var nodeCgroup = regexp.MustCompile(`/machine-([^/\n]+)(?:.*/kubepods/(?:\w+/)?pod([0-9a-f-]+))?`)

func (c *census) classify(p *process) {
	path, err := os.Readlink(p.path("exe"))
	p.name = filepath.Base(path)
	for _, match := range nodeCgroup.FindAllStringSubmatch(string(p.read("cgroup")), -1) {
		p.machine, p.pod = match[1], cmp.Or(p.pod, match[2])
	}
	if p.pod == "" && p.name == c.underTest {
		p.owner = p.name
	}
	p.joined = p.hasJoined()
	p.servesDNS = p.name == protocol.AgentProgram && bytes.Contains(p.read("cmdline"), []byte("\x00dns\x00"))
	switch {
	case err != nil: // It has ended, and waits to be reaped.
		p.kind = timeless
	case p.name == protocol.AgentProgram && !p.joined:
		// The first init and the keepers must stay off the clock.
		p.kind = timeless
	case !p.joined:
		p.kind = outside
	case p.name == protocol.AgentProgram || p.pod+p.owner == "" && p.name != protocol.DiskProgram:
		p.kind = ticking
	default:
		p.kind, p.controller = kindOfGo(p.path("exe"))
	}
}

func (p *process) hasJoined() bool {
	return bytes.Contains(p.read("maps"), []byte("/"+clock.FileName+"\n"))
}

func kindOfGo(program string) (_ kind, controller bool) {
	built, err := buildinfo.ReadFile(program)
	switch {
	case err != nil:
		return exact, false
	case version.IsValid(built.GoVersion) && version.Compare(built.GoVersion, "go1.14") < 0:
		return outside, false // Its runtime does not wait for timers in epoll, where they can be seen.
	}
	return exact, slices.ContainsFunc(built.Deps, func(m *debug.Module) bool { return m.Path == "k8s.io/client-go" })
}

// mayProbe reports whether a kubelet has a pod that is not wedge's own.
func (c *census) mayProbe(kubelet *process) bool {
	for _, p := range c.members {
		if p.kind == exact && p.pod != "" && p.machine == kubelet.machine {
			return true
		}
	}
	return false
}

func (c *census) outsiders() (found []infra.Outsider) {
	for _, p := range c.members {
		if p.kind == outside && !p.hasNoUseForTime() {
			found = append(found, infra.Outsider{PID: p.pid, Program: p.name, Pod: p.pod, Owner: p.owner})
		}
	}
	return found
}

// ids are the numbers in a folder of /proc, in its order. It is empty if the process has ended.
func ids(path string) (found []int) {
	dir, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(dir)
	var entries [8192]byte
	for {
		size, err := unix.ReadDirent(dir, entries[:])
		if size <= 0 || err != nil {
			return found
		}
		_, _, names := unix.ParseDirent(entries[:size], -1, nil)
		for _, name := range names {
			if id, err := strconv.Atoi(name); err == nil {
				found = append(found, id)
			}
		}
	}
}

func (p *process) path(name string) string { return fmt.Sprintf("/proc/%d/%s", p.pid, name) }

// read gives nothing for a process that has ended.
func (p *process) read(name string) []byte {
	content, _ := os.ReadFile(p.path(name))
	return content
}

func (p *process) parent() (pid int) {
	stat := p.read("stat")
	var state string
	_, _ = fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &pid)
	return pid
}
