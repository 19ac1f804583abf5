package tunnel

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
)

func inside(ctx context.Context, stdin io.Reader, stdout io.Writer) error {
	return serve(ctx, "127.0.0.1:0", stdin, stdout)
}

// startEcho answers only once it has read all, so it needs half-closed connections.
func startEcho(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				all, _ := io.ReadAll(conn)
				_, _ = conn.Write(all)
			}()
		}
	}()
	return listener
}

func (t *Tunnel) dial() (net.Conn, error) { return net.Dial("tcp", fmt.Sprint("127.0.0.1:", t.Port)) }

func TestConnectionsDoNotMix(t *testing.T) {
	g := NewWithT(t)
	opening, opened := context.WithCancel(t.Context())
	tunnel, err := Open(opening, startEcho(t).Addr().String(), inside)
	opened()
	g.Expect(err).NotTo(HaveOccurred())
	defer tunnel.Close()

	var clients errgroup.Group
	for range 16 {
		clients.Go(func() error {
			conn, err := tunnel.dial()
			if err != nil {
				return err
			}
			defer conn.Close()
			sent := bytes.Repeat([]byte(rand.Text()), 20000) // more than a stream's window
			_, unsent := conn.Write(sent)
			unclosed := conn.(*net.TCPConn).CloseWrite()
			got, unread := io.ReadAll(conn)
			if !bytes.Equal(got, sent) {
				return fmt.Errorf("sent %d bytes and got %d others", len(sent), len(got))
			}
			return errors.Join(unsent, unclosed, unread)
		})
	}
	g.Expect(clients.Wait()).To(Succeed())
}

func TestCloseEndsOpenConnectionsAndTheListener(t *testing.T) {
	g := NewWithT(t)
	backend, err := net.Listen("tcp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	defer backend.Close()
	tunnel, err := Open(t.Context(), backend.Addr().String(), inside)
	g.Expect(err).NotTo(HaveOccurred())
	near, err := tunnel.dial()
	g.Expect(err).NotTo(HaveOccurred())
	defer near.Close()
	probe, err := backend.Accept()
	g.Expect(err).NotTo(HaveOccurred())
	defer probe.Close()
	far, err := backend.Accept()
	g.Expect(err).NotTo(HaveOccurred())
	defer far.Close()

	tunnel.Close()
	for _, conn := range []net.Conn{near, far} {
		g.Expect(conn.SetDeadline(time.Now().Add(time.Minute))).To(Succeed())
		g.Expect(io.ReadAll(conn)).To(BeEmpty())
	}
	g.Expect(tunnel.dial()).Error().To(MatchError(ContainSubstring("refused")))
}

func TestOpenSaysWhichEndFailed(t *testing.T) {
	g := NewWithT(t)
	backend := startEcho(t)
	broken := errors.New("the machine is off")
	_, err := Open(t.Context(), backend.Addr().String(), func(context.Context, io.Reader, io.Writer) error { return broken })
	g.Expect(err).To(MatchError(broken))
	backend.Close()
	_, err = Open(t.Context(), backend.Addr().String(), inside)
	g.Expect(err).To(MatchError(ContainSubstring("refused")))
}
