package selfmanaged

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/infra/internal/inventory"
	"github.com/kubewedge/wedge/internal/machine/programlog"
)

type fakeMachine struct {
	*Node
	imported []string
	// did has the commands and the changes of power, and cutErr is what the power cut's command returns.
	did    []string
	cutErr error
}

func (m *fakeMachine) Join(ctx context.Context) error {
	if m.Group == "broken" {
		return errors.New("no kubelet")
	}
	return m.PowerOn(ctx)
}

func (m *fakeMachine) PowerOn(ctx context.Context) error {
	m.Online.Store(true)
	return m.ImportImages(ctx)
}

func (m *fakeMachine) PowerOff(context.Context) error  { return m.do("off") }
func (m *fakeMachine) Terminate(context.Context) error { return m.do("terminate") }

func (m *fakeMachine) do(what string) error {
	m.did = append(m.did, what)
	return nil
}

func (m *fakeMachine) Exec(_ context.Context, cmd infra.Command) error {
	_, err := io.WriteString(cmd.Stdout, "{}")
	return errors.Join(err, m.do(cmd.Args[len(cmd.Args)-1]), m.cutErr)
}

func (m *fakeMachine) ImportImage(_ context.Context, archive io.Reader) error {
	text, err := io.ReadAll(archive)
	if bytes.Contains(text, []byte("refused")) {
		return errors.New("bad layer")
	}
	m.imported = append(m.imported, regexp.MustCompile(`app:\w+`).FindString(string(text)))
	return err
}

func create(t *testing.T, groups ...infra.NodeGroup) (*Cluster, error) {
	return createWith(t, nil, groups...)
}

func createWith(t *testing.T, preloaded []string, groups ...infra.NodeGroup) (*Cluster, error) {
	store := inventory.Store{Provider: "fake", Dir: t.TempDir(), LockFile: "lock"}
	record, err := store.Claim(t.Context(), inventory.Record{Listing: infra.Listing{Name: "c"}})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	c := &Cluster{Spec: infra.Spec{Name: "c", Groups: groups}, Record: record, ImageDir: record.Path(""), Driver: Driver{
		ControlPlane: "cp", SystemNode: "system", MaxWorkers: 3, CleanupTimeout: time.Minute,
		NewMachine: func(n *Node) Machine { return &fakeMachine{Node: n} },
		ReadLogs: func(context.Context) (programlog.Logs, error) {
			return programlog.Logs{"cp/etcd": "panic: full\n"}, nil
		},
		ExecOnControlPlane: func(_ context.Context, cmd infra.Command) error {
			_, err := io.WriteString(cmd.Stdout, "[]")
			return err
		},
		Destroy: func(context.Context) error { return nil },
	}}
	preload := func(context.Context) error { return c.Preload(preloaded) }
	return c, c.Create(t.Context(), preload, c.RegisterNodes, OnEachNode(c, Machine.Join))
}

func archiveOf(t *testing.T, name string) string {
	g := NewWithT(t)
	var text bytes.Buffer
	manifest, archive := `[{"RepoTags": ["`+name+`"]}]`, tar.NewWriter(&text)
	g.Expect(archive.WriteHeader(&tar.Header{Name: "manifest.json", Size: int64(len(manifest))})).To(Succeed())
	g.Expect(io.WriteString(archive, manifest)).Error().To(Succeed())
	file := filepath.Join(t.TempDir(), "image.tar")
	g.Expect(errors.Join(archive.Close(), os.WriteFile(file, text.Bytes(), 0o600))).To(Succeed())
	return file
}

func TestNoNodeNameOrIndexComesTwice(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	c, err := create(t, infra.NodeGroup{Name: "a", Count: 1}, infra.NodeGroup{Name: "broken"})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(c.Terminate(ctx, "a-1")).To(Succeed())
	g.Expect(c.PowerOn(ctx, "a-1")).To(MatchError(ContainSubstring(`no node "a-1"; it has ["system"]`)))
	g.Expect(c.PowerOff(ctx, "cp")).To(MatchError(ContainSubstring("no fault may touch it")))
	g.Expect(c.AddNode(ctx, "broken")).Error().To(MatchError("adding broken-1: no kubelet"))
	g.Expect(c.AddNode(ctx, "a")).To(HaveField("Name", "a-2"))
	g.Expect(c.Nodes()).To(HaveExactElements(HaveField("Role", infra.RoleSystem), HaveField("Name", "a-2")))
	g.Expect(c.AddNode(ctx, "a")).Error().To(MatchError(ContainSubstring("has had 3 workers")))

	g.Expect(c.Delete(ctx)).To(Succeed())
	g.Expect(c.PowerOff(ctx, "a-2")).To(MatchError(ContainSubstring("has been deleted")))
}

func TestAFailedCreateLeavesOnlyLogs(t *testing.T) {
	g := NewWithT(t)
	c, err := create(t, infra.NodeGroup{Name: "broken", Count: 1})
	g.Expect(err).To(MatchError("creating the fake cluster c: no kubelet\netcd on cp said: panic: full"))
	g.Expect(c.Record.Path("")).NotTo(BeADirectory())
}

func TestEveryNodeGetsEachGoodImageOnce(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	c, err := create(t, infra.NodeGroup{Name: "a", Count: 1})
	g.Expect(err).NotTo(HaveOccurred())
	load := func(name string) (string, error) {
		file := archiveOf(t, name)
		defer os.Remove(file)
		return c.LoadImage(ctx, file)
	}
	g.Expect(load("app:one")).To(Equal("app:one"))
	g.Expect(c.PowerOff(ctx, "a-1")).To(Succeed())
	g.Expect(load("app:one")).To(Equal("app:one"))
	g.Expect(load("app:two")).To(Equal("app:two"))
	g.Expect(load("app:refused")).Error().To(MatchError(ContainSubstring("bad layer")))
	g.Expect(c.AllNodes()[1].Machine.(*fakeMachine).imported).To(ConsistOf("app:one"))

	g.Expect(c.PowerOn(ctx, "a-1")).To(Succeed())
	g.Expect(c.AddNode(ctx, "a")).Error().To(Succeed())
	for _, n := range c.AllNodes() {
		g.Expect(n.Machine.(*fakeMachine).imported).To(ConsistOf("app:one", "app:two"), n.Name)
	}
}

func TestAPreloadedImageIsImportedOnlyOnceAnotherHasTakenItsName(t *testing.T) {
	g, ctx, preloaded := NewWithT(t), t.Context(), archiveOf(t, "app:one")
	c, err := createWith(t, []string{preloaded}, infra.NodeGroup{Name: "a"})
	g.Expect(err).NotTo(HaveOccurred())
	imports := func() (n int) {
		for _, node := range c.AllNodes() {
			n += len(node.Machine.(*fakeMachine).imported)
		}
		return n
	}
	g.Expect(c.LoadImage(ctx, preloaded)).To(Equal("app:one"))
	g.Expect(c.AddNode(ctx, "a")).Error().To(Succeed())
	g.Expect(imports()).To(BeZero())

	g.Expect(c.LoadImage(ctx, archiveOf(t, "app:one"))).To(Equal("app:one"))
	g.Expect(c.AddNode(ctx, "a")).Error().To(Succeed())
	g.Expect(imports()).To(Equal(3))
}

func TestThePowerGoesEvenIfUnsyncedWritesCannotBeDropped(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	c, err := create(t, infra.NodeGroup{Name: "a", Count: 2})
	g.Expect(err).NotTo(HaveOccurred())
	sound, broken := c.AllNodes()[1].Machine.(*fakeMachine), c.AllNodes()[2].Machine.(*fakeMachine)
	g.Expect(c.PowerOff(ctx, "a-1")).To(Succeed())
	g.Expect(c.Terminate(ctx, "a-1")).To(Succeed())
	g.Expect(sound.did).To(HaveExactElements("cut-power", "off", "terminate"))

	broken.cutErr = errors.New("no agent")
	g.Expect(c.Terminate(ctx, "a-2")).To(MatchError(ContainSubstring("not synced: no agent")))
	g.Expect(broken.did).To(HaveExactElements("cut-power", "terminate"))
	g.Expect(c.Nodes()).To(HaveLen(1))
}

func TestARebuiltMachineKeepsOnlyItsName(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	c, err := create(t, infra.NodeGroup{Name: "a", Zone: "a", Count: 1}, infra.NodeGroup{Name: "b", Zone: "b"})
	g.Expect(err).NotTo(HaveOccurred())
	moved := infra.Node{Name: "a-1", Group: "b"}
	g.Expect(c.Rebuild(ctx, moved)).To(MatchError(ContainSubstring("no terminated machine of that name")))
	g.Expect(c.Terminate(ctx, "a-1")).To(Succeed())
	g.Expect(c.Rebuild(ctx, moved)).To(Succeed())
	g.Expect(c.AddNode(ctx, "b")).To(HaveField("Name", "b-1"))
	g.Expect(c.Nodes()[1]).To(Equal(infra.Node{Name: "a-1", Role: infra.RoleWorker, Group: "b", Zone: "b"}))
	g.Expect(c.AllNodes()[1].LogName()).NotTo(Equal(c.AllNodes()[2].LogName()))
}
