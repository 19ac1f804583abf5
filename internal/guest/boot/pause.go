//go:build linux

package boot

import (
	"context"
	"os"
	"os/signal"

	"golang.org/x/sys/unix"
)

// Pause holds a pod's namespaces open until the context ends, and reaps the
// orphans of containers that share its PID namespace.
func Pause(ctx context.Context) {
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, unix.SIGCHLD)
	defer signal.Stop(ended)
	for {
		if pid, _ := unix.Wait4(-1, nil, unix.WNOHANG, nil); pid > 0 {
			continue
		}
		select {
		case <-ended:
		case <-ctx.Done():
			return
		}
	}
}
