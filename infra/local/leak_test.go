//go:build cluster && linux

package local

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/guest/api"
	"github.com/kubewedge/wedge/internal/kube"
	guest "github.com/kubewedge/wedge/internal/machine"
)

// A footprint is what a running cluster has on the host. It names that
// cluster's things alone, since other tests' clusters come and go beside it.
type footprint struct {
	name      string
	cgroups   []string
	processes map[string]string // start times, by folder in /proc
}

func footprintOf(g *WithT, name string) footprint {
	r, err := stateOf(name).read()
	g.Expect(err).NotTo(HaveOccurred())
	fp := footprint{name: name, cgroups: r.Cgroup, processes: map[string]string{}}
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		if cgroups, _ := os.ReadFile(dir + "/cgroup"); strings.Contains(string(cgroups), "/wedge-"+name+"-") {
			fp.processes[dir] = startTime(dir)
		}
	}
	g.Expect(len(fp.processes)).To(BeNumerically(">", 10))
	g.Expect(fp.cgroups).To(HaveEach(BeADirectory()))
	g.Expect(fp.loopDevices()).To(HaveLen(1))
	return fp
}

// startTime is empty for a process that has ended.
func startTime(dir string) string {
	stat, _ := os.ReadFile(dir + "/stat")
	fields := strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:]))
	if len(fields) < 20 || fields[0] == "Z" {
		return ""
	}
	return fields[19]
}

// livingProcesses also stands for the namespaces: nothing else holds one, once no mount does.
func (fp footprint) livingProcesses() (dirs []string) {
	for dir, started := range fp.processes {
		if started != "" && startTime(dir) == started {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func (fp footprint) loopDevices() (devices []string) {
	files, _ := filepath.Glob("/sys/block/loop*/loop/backing_file")
	for _, file := range files {
		if backing, _ := os.ReadFile(file); strings.Contains(string(backing), fp.name) {
			devices = append(devices, file)
		}
	}
	return devices
}

func (fp footprint) expectGone(g *WithT) {
	g.Expect(fp.livingProcesses()).To(BeEmpty())
	g.Expect(fp.cgroups).To(HaveEach(Not(BeADirectory())))
	g.Expect(string(stateOf(fp.name))).NotTo(BeADirectory())
	g.Expect(os.ReadFile("/proc/self/mountinfo")).NotTo(ContainSubstring(fp.name))
	// The kernel clears loop devices from a work queue.
	g.Eventually(fp.loopDevices).Should(BeEmpty())
}

// hostSettings are those that a kubelet, kube-proxy or a CNI plugin would change.
func hostSettings(g *WithT) map[string]string {
	settings := map[string]string{}
	for _, name := range []string{
		"vm/overcommit_memory", "vm/panic_on_oom", "kernel/panic", "kernel/panic_on_oops", "kernel/hostname",
		"kernel/keys/root_maxkeys", "kernel/keys/root_maxbytes", "net/ipv4/ip_forward", "net/ipv4/conf/all/route_localnet",
	} {
		value, err := os.ReadFile("/proc/sys/" + name)
		g.Expect(err).NotTo(HaveOccurred())
		settings[name] = string(value)
	}
	for _, table := range []string{"filter", "nat", "mangle"} {
		rules, err := exec.Command(systemProgram("iptables"), "--table", table, "--list-rules").Output()
		g.Expect(err).NotTo(HaveOccurred())
		settings[table] = string(rules)
	}
	return settings
}

// occupy gives the cluster a running pod and a mounted loop device to leak.
func (f *fixture) occupy() {
	f.loadProbe()
	f.startPod("tenant", "system")
	_, err := guest.Call(f.t.Context(), f, "system", api.CreateLocalDisks, api.LocalDiskNames{Names: []string{f.Name()}})
	f.Expect(err).NotTo(HaveOccurred())
	f.runningPod("tenant")
}

func listing(g *WithT, name string) *infra.Listing {
	listings, err := provider{}.List(context.Background())
	g.Expect(err).NotTo(HaveOccurred())
	for _, l := range listings {
		if l.Name == name {
			return &l
		}
	}
	return nil
}

func TestDeleteLeavesNothing(t *testing.T) {
	before := hostSettings(patient(t))
	f := create(t, testSpec(0))
	f.occupy()
	fp := footprintOf(f.WithT, f.Name())
	f.Expect(hostSettings(f.WithT)).To(Equal(before))
	_, err := New().Create(t.Context(), f.spec)
	f.Expect(err).To(MatchError(ContainSubstring("already a local cluster")))
	f.Expect(listing(f.WithT, f.Name())).To(HaveField("InUse", true))

	f.Expect(f.Delete(t.Context())).To(Succeed())
	fp.expectGone(f.WithT)
	f.Expect(hostSettings(f.WithT)).To(Equal(before))
	_, err = f.output("system", "true")
	f.Expect(err).To(MatchError(ContainSubstring("has been deleted")))
}

const creatorVariable = "WEDGE_TEST_CREATE"

func TestKilledCreator(t *testing.T) {
	if name := os.Getenv(creatorVariable); name != "" {
		spec := testSpec(0)
		spec.Name, spec.Keep = name, strings.HasSuffix(name, "-kept")
		create(t, spec).occupy()
		fmt.Println("occupied")
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	t.Run("takes its cluster with it", func(t *testing.T) {
		g, fp := killCreator(t, testSpec(0).Name)
		g.Eventually(fp.livingProcesses).Should(BeEmpty())
		g.Expect(listing(g, fp.name)).To(And(HaveField("InUse", false), HaveField("Kept", false), HaveField("Run", "local-test")))
		g.Expect(provider{}.Remove(t.Context(), fp.name)).To(Succeed())
		fp.expectGone(g)
	})
	t.Run("leaves a kept cluster running", func(t *testing.T) {
		g, fp := killCreator(t, testSpec(0).Name+"-kept")
		kept := listing(g, fp.name)
		g.Expect(kept).To(And(HaveField("InUse", false), HaveField("Kept", true)))
		client, err := kube.Client(kept.Kubeconfig)
		g.Expect(err).NotTo(HaveOccurred())
		g.Consistently(client.CoreV1().RESTClient().Get().AbsPath("/livez").DoRaw, "500ms", "100ms").
			WithArguments(t.Context()).Should(BeEquivalentTo("ok"))
		g.Expect(provider{}.Remove(t.Context(), fp.name)).To(Succeed())
		fp.expectGone(g)
	})
}

// killCreator has another process make a cluster, and then sends it SIGKILL.
func killCreator(t *testing.T, name string) (*WithT, footprint) {
	g := patient(t)
	creator := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestKilledCreator$")
	creator.Env = append(os.Environ(), creatorVariable+"="+name, "TMPDIR="+t.TempDir())
	_, err := creator.StdinPipe()
	g.Expect(err).NotTo(HaveOccurred())
	out, err := creator.StdoutPipe()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(creator.Start()).To(Succeed())
	t.Cleanup(func() { g.Expect(provider{}.Remove(context.Background(), name)).To(Succeed()) })
	var said []string
	for lines := bufio.NewScanner(out); lines.Text() != "occupied"; said = append(said, lines.Text()) {
		g.Expect(lines.Scan()).To(BeTrue(), "the creator ended: %s", strings.Join(said, "\n"))
	}
	fp := footprintOf(g, name)
	g.Expect(listing(g, name)).To(HaveField("InUse", true))
	g.Expect(creator.Process.Kill()).To(Succeed())
	g.Expect(creator.Wait()).To(MatchError("signal: killed"))
	return g, fp
}
