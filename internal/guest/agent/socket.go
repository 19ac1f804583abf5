package agent

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
)

// Socket is where a machine's agent listens.
const Socket = "/run/wedge-agent/agent.sock"

// Listen opens a socket that only this user can reach. It replaces one that a
// dead agent left, and refuses to replace a live one.
func Listen(ctx context.Context, socket string) (net.Listener, error) {
	// The folder is what guards the socket: it is private before the socket exists.
	dir := filepath.Dir(socket)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if err := os.Chmod(dir, 0o700); err != nil {
		return nil, err
	}
	if conn, err := new(net.Dialer).DialContext(ctx, "unix", socket); err == nil {
		conn.Close()
		return nil, fmt.Errorf("another agent is serving on %s; stop it first", socket)
	}
	if err := os.Remove(socket); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return new(net.ListenConfig).Listen(ctx, "unix", socket)
}
