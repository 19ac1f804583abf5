//go:build linux

package remote

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	. "github.com/onsi/gomega"
)

func serve(t *testing.T) (g *WithT, socket string) {
	g = NewWithT(t)
	// The name of t.TempDir can be too long for a socket.
	dir, err := os.MkdirTemp("", "remote")
	g.Expect(err).NotTo(HaveOccurred())
	socket = filepath.Join(dir, "s")
	listener, err := net.Listen("unix", socket)
	g.Expect(err).NotTo(HaveOccurred())
	served := make(chan error)
	go func() { served <- Serve(t.Context(), listener) }()
	t.Cleanup(func() { g.Expect(errors.Join(<-served, os.RemoveAll(dir))).To(Succeed()) })
	return g, socket
}

func TestBytesAndArgumentsArriveUnchanged(t *testing.T) {
	g, socket := serve(t)
	in, out := bytes.Repeat([]byte("\x00\xff\n"), 1<<20), new(bytes.Buffer)
	g.Expect(Run(t.Context(), socket, []string{"cat"}, bytes.NewReader(in), out)).To(Succeed())
	g.Expect(bytes.Equal(out.Bytes(), in)).To(BeTrue())

	out.Reset()
	g.Expect(Run(t.Context(), socket, []string{"echo", "$HOME; *"}, nil, out)).To(Succeed())
	g.Expect(out.String()).To(Equal("$HOME; *\n"))
}

func TestACommandNeedNotReadItsInput(t *testing.T) {
	g, socket := serve(t)
	silent, w := io.Pipe()
	defer w.Close()
	g.Expect(Run(t.Context(), socket, []string{"true"}, silent, nil)).To(Succeed())
	g.Expect(Run(t.Context(), socket, []string{"true"}, bytes.NewReader(make([]byte, 1<<20)), nil)).To(Succeed())
}

func TestFailures(t *testing.T) {
	g, socket := serve(t)
	ctx, broken := t.Context(), errors.New("broken")
	g.Expect(Run(ctx, socket, []string{"sh", "-c", "echo why >&2; exit 3"}, nil, nil)).To(MatchError("exit status 3: why"))
	g.Expect(Run(ctx, socket, []string{"no-such-program"}, nil, nil)).To(MatchError(ContainSubstring("not found")))
	g.Expect(Run(ctx, socket, nil, nil, nil)).To(MatchError(ContainSubstring("needs a program")))
	g.Expect(Run(ctx, socket, []string{"cat"}, iotest.ErrReader(broken), nil)).To(MatchError(broken))
	g.Expect(Run(ctx, socket+"x", []string{"true"}, nil, nil)).To(MatchError(ContainSubstring("does not answer")))

	r, refusing := io.Pipe()
	r.CloseWithError(broken)
	g.Expect(Run(ctx, socket, []string{"yes"}, nil, refusing)).To(MatchError(broken))
}

func TestOutputStreamsAndCancellingKillsChildrenToo(t *testing.T) {
	g, socket := serve(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r, w := io.Pipe()
	ended := make(chan error)
	go func() { ended <- Run(ctx, socket, []string{"sh", "-c", "sleep 600 & echo $!; wait"}, nil, w) }()
	child, err := bufio.NewReader(r).ReadString('\n')
	g.Expect(err).NotTo(HaveOccurred())
	cmdline := func() []byte {
		text, _ := os.ReadFile("/proc/" + strings.TrimSpace(child) + "/cmdline")
		return text
	}
	g.Eventually(cmdline, "1m").Should(HavePrefix("sleep"))
	cancel()
	g.Expect(<-ended).To(MatchError(context.Canceled))
	g.Eventually(cmdline, "1m").Should(BeEmpty())
}
