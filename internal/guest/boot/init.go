//go:build linux

package boot

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/kubewedge/wedge/internal/guest/agent"
	"github.com/kubewedge/wedge/internal/guest/clock"
	"github.com/kubewedge/wedge/internal/protocol"
)

// listenerFD follows the three standard streams.
const listenerFD = 3

// Init is a machine's first process, as [Launch] starts it. It runs the agent
// as a child, since reaping orphans would steal the agent's exit statuses.
func Init() error {
	// Anywhere else, what follows would rearrange the host's own mounts.
	if os.Getpid() != 1 {
		return errors.New("init is for wedge to start, as the first process of a new machine")
	}
	runtime.LockOSThread()
	unix.Umask(0o022)
	agentExited, err := bringUp()
	if err != nil {
		fmt.Print(err)
		return err
	}
	fmt.Print(booted)
	os.Stdout.Close()
	return <-agentExited
}

func bringUp() (<-chan error, error) {
	stdin := bufio.NewReader(os.Stdin)
	var m Machine
	line, err := stdin.ReadBytes('\n')
	if err := cmp.Or(err, json.Unmarshal(line, &m)); err != nil {
		return nil, fmt.Errorf("reading the machine's description: %w", err)
	}
	go func() {
		if next, _ := stdin.ReadByte(); next != stay {
			os.Exit(0)
		}
	}()
	closeStrayFiles()
	if err := unix.Sethostname([]byte(m.Name)); err != nil {
		return nil, fmt.Errorf("setting the host name: %w", err)
	}
	if err := enterRoot(m); err != nil {
		return nil, err
	}
	if err := configureNetwork(m); err != nil {
		return nil, fmt.Errorf("setting up the network: %w", err)
	}
	if m.outermost() {
		inherited := os.NewFile(listenerFD, "listener")
		listener, err := net.FileListener(inherited)
		inherited.Close()
		if err != nil {
			return nil, err
		}
		go forward(listener, m.Forward.String())
	}
	return startAgent(m)
}

// closeStrayFiles drops what the launcher itself inherited, such as a pipe or a
// lock of its shell, which a kept machine would otherwise hold for good.
func closeStrayFiles() {
	open, _ := os.ReadDir("/proc/self/fd")
	for _, entry := range open {
		fd, _ := strconv.Atoi(entry.Name())
		// All that this program opened is marked to close on exec.
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		if err == nil && fd > listenerFD && flags&unix.FD_CLOEXEC == 0 {
			unix.Close(fd)
		}
	}
}

// startAgent returns once the agent listens.
func startAgent(m Machine) (<-chan error, error) {
	command := []string{filepath.Join(ProgramDir, protocol.AgentProgram), "serve", "--booted"}
	if m.Clock != "" {
		command = clock.Enter(command[0], clockFile, command...)
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exited := make(chan error, 1)
	go func() { exited <- reapUntil(cmd.Process.Pid) }()
	for {
		select {
		case err := <-exited:
			return nil, err
		case <-time.After(5 * time.Millisecond):
			if conn, err := net.Dial("unix", agent.Socket); err == nil {
				return exited, conn.Close()
			}
		}
	}
}

func reapUntil(agentPID int) error {
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, 0, nil)
		if pid == agentPID {
			return fmt.Errorf("the agent ended with wait status %#x", status)
		}
		if err != nil && !errors.Is(err, unix.EINTR) {
			return fmt.Errorf("waiting for the agent: %w", err)
		}
	}
}

// forward is the only way in from the host: a socket belongs to the network
// namespace in which it was made, whoever holds it.
func forward(listener net.Listener, to string) {
	for {
		outside, err := listener.Accept()
		if err != nil {
			fmt.Fprintln(os.Stderr, "no longer accepting connections from the host:", err)
			listener.Close()
			return
		}
		go func() {
			defer outside.Close()
			inside, err := net.Dial("tcp", to)
			if err != nil {
				return
			}
			go func() {
				_, _ = io.Copy(inside, outside)
				inside.Close()
			}()
			_, _ = io.Copy(outside, inside)
		}()
	}
}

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
