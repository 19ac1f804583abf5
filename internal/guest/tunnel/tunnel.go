// Package tunnel carries TCP connections from inside a cluster to one address
// outside it, over the standard streams of a command.
//
// [Main] is the end inside. [Open] is the end outside, and it alone knows the
// address: nothing that comes through the tunnel can choose another.
package tunnel

import (
	"context"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os"

	"github.com/hashicorp/yamux"
)

// Main is `wedge-agent tunnel --listen IP:PORT`. It ends with its input.
func Main(ctx context.Context, args []string) error {
	flags := flag.NewFlagSet("tunnel", flag.ContinueOnError)
	listen := flags.String("listen", "", "the `IP:PORT` to take connections on; port 0 is any")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if *listen == "" || flags.NArg() > 0 {
		return errors.New("usage: tunnel --listen IP:PORT")
	}
	return serve(ctx, *listen, os.Stdin, os.Stdout)
}

// serve writes the port that it got, and then a stream for each connection.
func serve(ctx context.Context, address string, in io.Reader, out io.Writer) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return err
	}
	defer listener.Close()
	if err := binary.Write(out, binary.BigEndian, uint16(listener.Addr().(*net.TCPAddr).Port)); err != nil {
		return err
	}
	session, err := yamux.Client(streams{in, out}, config())
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	failed := make(chan error, 1)
	go func() { failed <- accept(ctx, listener, session) }()
	select {
	case err := <-failed:
		return fmt.Errorf("taking connections: %w", err)
	case <-session.CloseChan():
	case <-ctx.Done():
	}
	return nil
}

func accept(ctx context.Context, listener net.Listener, session *yamux.Session) error {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		go func() {
			defer conn.Close()
			if stream, err := session.OpenStream(); err == nil {
				splice(ctx, conn.(*net.TCPConn), stream)
			}
		}()
	}
}

// splice copies both ways until both have ended. Closing a stream only ends
// its writing, so a half-closed connection still gets its answer.
func splice(ctx context.Context, conn *net.TCPConn, stream *yamux.Stream) {
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		_, _ = io.Copy(stream, conn)
		stream.Close()
	}()
	if _, err := io.Copy(conn, stream); err != nil {
		conn.Close()
	}
	_ = conn.CloseWrite()
	<-sent
}

func config() *yamux.Config {
	c := yamux.DefaultConfig()
	// A pipe says when its other end is gone, and a busy host may miss a ping.
	c.EnableKeepAlive, c.LogOutput = false, io.Discard
	return c
}

// streams are closed by whoever owns them.
type streams struct {
	io.Reader
	io.Writer
}

func (streams) Close() error { return nil }
