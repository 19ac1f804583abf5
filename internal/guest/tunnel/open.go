package tunnel

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"github.com/hashicorp/yamux"
)

// A Runner runs [Main] inside the cluster, on the given streams, until it ends.
type Runner func(ctx context.Context, stdin io.Reader, stdout io.Writer) error

// A Tunnel is open until it is closed, or its machine is gone.
type Tunnel struct {
	// Port is where the end inside listens.
	Port int

	cancel  context.CancelFunc
	running sync.WaitGroup
}

var dialer = net.Dialer{Timeout: 10 * time.Second}

// Open returns once the end inside listens, and the address has answered. The
// context bounds that wait, and not the tunnel's life.
func Open(ctx context.Context, address string, run Runner) (*Tunnel, error) {
	probe, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	probe.Close()
	// A file is handed to a command as it is, and no copy then waits on it.
	stdin, toInside, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	fromInside, stdout := io.Pipe()
	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	t := &Tunnel{cancel: cancel}
	context.AfterFunc(life, func() { toInside.Close(); fromInside.Close() })
	t.running.Go(func() {
		defer stdin.Close()
		stdout.CloseWithError(cmp.Or(run(life, stdin, stdout), errors.New("the end inside the cluster exited")))
	})

	defer context.AfterFunc(ctx, cancel)()
	var port uint16
	if err := binary.Read(fromInside, binary.BigEndian, &port); err != nil {
		t.Close()
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	session, err := yamux.Server(streams{fromInside, toInside}, config())
	if err != nil {
		t.Close()
		return nil, err
	}
	t.Port = int(port)
	t.running.Go(func() { t.forward(life, session, address) })
	return t, nil
}

func (t *Tunnel) forward(ctx context.Context, session *yamux.Session, address string) {
	defer t.cancel()
	for {
		stream, err := session.AcceptStream()
		if err != nil {
			return
		}
		t.running.Go(func() {
			defer stream.Close()
			if conn, err := dialer.DialContext(ctx, "tcp", address); err == nil {
				defer conn.Close()
				splice(ctx, conn.(*net.TCPConn), stream)
			}
		})
	}
}

// Close ends both ends and every connection. It may be called twice.
func (t *Tunnel) Close() {
	t.cancel()
	t.running.Wait()
}
