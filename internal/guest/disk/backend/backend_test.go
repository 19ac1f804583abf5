//go:build linux

package backend

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/kubewedge/wedge/internal/protocol"
)

// open returns a backend with the disks one, two and shared in zone a. They have
// no images, which only a node's request for a device needs.
func open(t *testing.T) *Backend {
	b, err := Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { b.Close() })
	for _, id := range []string{"one", "two", "shared"} {
		b.state.Disks[id] = &storedDisk{Spec: Spec{Zone: "a", MultiAttach: id == "shared"}, Attachments: map[string]*attachment{}}
	}
	for _, node := range []Node{{Name: "a1", Zone: "a"}, {Name: "a2", Zone: "a", AttachLimit: 1}, {Name: "b1", Zone: "b"}} {
		NewWithT(t).Expect(b.Register(node)).To(Succeed())
	}
	return b
}

func haveCode(code codes.Code) OmegaMatcher { return WithTransform(status.Code, Equal(code)) }

func journalOf(t *testing.T, b *Backend) (calls []protocol.DiskCall) {
	ended, end := context.WithCancel(t.Context())
	end()
	var text bytes.Buffer
	NewWithT(t).Expect(Follow(ended, b.dir, &text)).To(Succeed())
	for decoder := json.NewDecoder(&text); decoder.More(); {
		var call protocol.DiskCall
		NewWithT(t).Expect(decoder.Decode(&call)).To(Succeed())
		calls = append(calls, call)
	}
	return calls
}

func TestAttachRules(t *testing.T) {
	g, b := NewWithT(t), open(t)
	g.Expect(b.Attach("missing", "a1")).To(haveCode(codes.NotFound))
	g.Expect(b.Attach("one", "missing")).To(haveCode(codes.NotFound))
	g.Expect(b.Attach("one", "b1")).To(haveCode(codes.InvalidArgument))
	g.Expect(b.Attach("one", "a2")).To(Succeed())
	g.Expect(b.Attach("one", "a2")).To(Succeed(), "a repeat does not count against the limit")
	g.Expect(b.Attach("one", "a1")).To(haveCode(codes.FailedPrecondition))
	g.Expect(b.Attach("two", "a2")).To(haveCode(codes.ResourceExhausted))
	g.Expect(b.Delete("one")).To(haveCode(codes.FailedPrecondition))

	g.Expect(b.Detach("one", "a2")).To(Succeed())
	g.Expect(b.Delete("one")).To(Succeed())
	g.Expect(b.Attach("shared", "a1")).To(Succeed())
	g.Expect(b.Attach("shared", "a2")).To(Succeed())
	g.Expect(List(b.dir)).To(Equal([]protocol.Disk{{ID: "shared", Zone: "a", AttachedTo: []string{"a1", "a2"}}, {ID: "two", Zone: "a"}}))
}

func TestInjectedErrorStrikesOneNodeAndIsJournalled(t *testing.T) {
	g, b := NewWithT(t), open(t)
	g.Expect(b.Inject([]protocol.DiskFault{{Call: protocol.DiskAttach, Node: "a1", Error: "no capacity"}})).To(Succeed())
	g.Expect(b.Attach("one", "a1")).To(MatchError(ContainSubstring("no capacity")))
	g.Expect(b.Attach("one", "a2")).To(Succeed())
	g.Expect(b.Inject(nil)).To(Succeed())
	g.Expect(b.Attach("two", "a1")).To(Succeed())
	g.Expect(journalOf(t, b)).To(HaveExactElements(
		And(HaveField("Node", "a1"), HaveField("Error", "no capacity"), HaveField("Zone", "a")),
		And(HaveField("Node", "a2"), HaveField("Error", "")),
		And(HaveField("Disk", "two"), HaveField("Error", "")),
	))
}

func TestDelayHoldsACallUntilItEndsOrIsLifted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, b := NewWithT(t), open(t)
		g.Expect(b.Inject([]protocol.DiskFault{{Call: protocol.DiskAttach, Delay: time.Hour}})).To(Succeed())
		began := time.Now()
		g.Expect(b.Attach("one", "a1")).To(Succeed())
		g.Expect(time.Since(began)).To(Equal(time.Hour))

		held := make(chan error)
		go func() { held <- b.Attach("two", "a1") }()
		synctest.Wait()
		g.Expect(b.Detach("two", "a1")).To(haveCode(codes.Aborted), "a detach must not overtake its attach")
		g.Expect(b.Inject(nil)).To(Succeed())
		g.Expect(<-held).To(Succeed())
		g.Expect(time.Since(began)).To(Equal(time.Hour))
	})
}

func TestARepeatOfASlowCallFindsItsWorkDone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, b := NewWithT(t), open(t)
		g.Expect(b.Inject([]protocol.DiskFault{{Call: protocol.DiskAttach, Delay: time.Hour}})).To(Succeed())
		began := time.Now()
		g.Expect(b.Attach("one", "a1")).To(Succeed())
		g.Expect(b.Attach("one", "a1")).To(Succeed())
		g.Expect(time.Since(began)).To(Equal(time.Hour))

		g.Expect(b.Detach("one", "a1")).To(Succeed())
		g.Expect(b.Attach("one", "a1")).To(Succeed())
		g.Expect(time.Since(began)).To(Equal(2*time.Hour), "an attach after a detach is new work")
	})
}

func TestInjectRefusesFaultsThatCouldNeverStrike(t *testing.T) {
	g, b := NewWithT(t), open(t)
	for _, fault := range []protocol.DiskFault{
		{Call: "mount", Error: "x"},
		{Call: protocol.DiskAttach},
		{Call: protocol.DiskAttach, Delay: -1},
		{Call: protocol.DiskCreate, Node: "a1", Error: "x"},
	} {
		g.Expect(b.Inject([]protocol.DiskFault{fault})).To(haveCode(codes.InvalidArgument), "%+v", fault)
	}
}

func TestStateAndJournalSurviveARestart(t *testing.T) {
	g, b := NewWithT(t), open(t)
	g.Expect(b.Attach("one", "a1")).To(Succeed())
	reader, writer := io.Pipe()
	go func() { writer.CloseWithError(Follow(t.Context(), b.dir, writer)) }()
	lines := bufio.NewReader(reader)
	g.Expect(lines.ReadString('\n')).To(ContainSubstring(`"node":"a1"`))

	g.Expect(b.Close()).To(Succeed())
	b, err := Open(b.dir)
	g.Expect(err).NotTo(HaveOccurred())
	defer b.Close()
	g.Expect(b.Attach("one", "a2")).To(haveCode(codes.FailedPrecondition))
	g.Expect(lines.ReadString('\n')).To(ContainSubstring("is attached to a1"))
}

func TestAFolderWithNoBackendIsNotAnEmptyOne(t *testing.T) {
	NewWithT(t).Expect(List(t.TempDir())).Error().To(MatchError(ContainSubstring("no disk backend")))
}

func TestNodesNeedTheTokenAndCannotInject(t *testing.T) {
	g, b := NewWithT(t), open(t)
	server := b.NodeServer("right")
	address, node := serve(t, server), Node{Name: "a3", Zone: "a"}

	g.Expect(Client{address, "wrong"}.Register(t.Context(), node)).To(haveCode(codes.Unauthenticated))
	g.Expect(Client{address, ""}.Register(t.Context(), node)).To(haveCode(codes.Unauthenticated))
	g.Expect(b.Attach("one", "a3")).To(haveCode(codes.NotFound))
	client := Client{address, "right"}
	g.Expect(client.Register(t.Context(), node)).To(Succeed())
	g.Expect(b.Attach("one", "a3")).To(Succeed())
	g.Expect(client.Device(t.Context(), "two", "a3")).Error().To(haveCode(codes.FailedPrecondition))
	g.Expect(client.Inject(t.Context(), nil)).To(haveCode(codes.Unimplemented))

	server.Stop()
	g.Expect(client.Register(t.Context(), node)).To(And(haveCode(codes.Unavailable), MatchError(ContainSubstring("does not answer"))))
}

func TestTheAdminInjectsAndLiftsFaults(t *testing.T) {
	g, b := NewWithT(t), open(t)
	admin := Client{Target: serve(t, b.AdminServer(noCloud{}))}
	g.Expect(admin.Inject(t.Context(), []protocol.DiskFault{{Call: "mount"}})).To(haveCode(codes.InvalidArgument))
	g.Expect(admin.Inject(t.Context(), []protocol.DiskFault{{Call: protocol.DiskAttach, Error: "full"}})).To(Succeed())
	g.Expect(b.Attach("one", "a1")).To(MatchError(ContainSubstring("full")))
	g.Expect(admin.Inject(t.Context(), nil)).To(Succeed())
	g.Expect(b.Attach("one", "a1")).To(Succeed())
}

func serve(t *testing.T, server *grpc.Server) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	go func() { _ = server.Serve(listener) }() // The calls fail if it ends early.
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

type noCloud struct{}

func (noCloud) Settle() error                                          { return nil }
func (noCloud) Call(protocol.DiskRequest) ([]protocol.DiskCall, error) { return nil, nil }
func (noCloud) Report(protocol.Instance) error                         { return nil }
