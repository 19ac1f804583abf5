package engine

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"regexp"
	"strings"
)

// Containers lists the names of those with the label, running or not.
func (e Engine) Containers(ctx context.Context, label string) ([]string, error) {
	names, err := e.Output(ctx, "ps", "--all", "--filter=label="+label, "--format={{.Names}}")
	return strings.Fields(names), err
}

// A State is what the engine knows of a container.
type State struct {
	Running bool
	Network string
	// Address is valid while the container runs.
	Address netip.Addr
	// Proxies are its HTTP_PROXY and like variables.
	Proxies []string
	// Mounts are the paths in it that come from outside.
	Mounts []string
}

var proxyVariable = regexp.MustCompile(`(?i)^(https?|no)_proxy=`)

// Inspect describes a container that is on one network.
func (e Engine) Inspect(ctx context.Context, container string) (State, error) {
	reply, err := e.Output(ctx, "container", "inspect", container)
	if err != nil {
		return State{}, err
	}
	var found [1]struct {
		State           struct{ Running bool }
		Config          struct{ Env []string }
		Mounts          []struct{ Destination string }
		NetworkSettings struct {
			Networks map[string]struct{ IPAddress netip.Addr }
		}
	}
	if err := json.Unmarshal([]byte(reply), &found); err != nil {
		return State{}, fmt.Errorf("reading the state of %s: %w", container, err)
	}
	state := State{Running: found[0].State.Running}
	for name, network := range found[0].NetworkSettings.Networks {
		state.Network, state.Address = name, network.IPAddress
	}
	for _, mount := range found[0].Mounts {
		state.Mounts = append(state.Mounts, mount.Destination)
	}
	for _, variable := range found[0].Config.Env {
		if proxyVariable.MatchString(variable) {
			state.Proxies = append(state.Proxies, variable)
		}
	}
	return state, nil
}

// Kill returns once the container's processes are gone. They get no warning.
func (e Engine) Kill(ctx context.Context, container string) error {
	if err := e.Do(ctx, "kill", "--signal=KILL", container); err != nil {
		if state, inspectErr := e.Inspect(ctx, container); inspectErr != nil || state.Running {
			return err
		}
		return nil
	}
	return e.Do(ctx, "wait", container)
}

// Remove kills and removes the containers with the label, and their anonymous volumes.
func (e Engine) Remove(ctx context.Context, label string) error {
	containers, err := e.Containers(ctx, label)
	if err != nil || len(containers) == 0 {
		return err
	}
	args := []string{"rm", "--force", "--volumes"}
	if e.Name == Podman {
		args = append(args, "--time=0", "--ignore")
	}
	return e.Do(ctx, append(args, containers...)...)
}

// RemoveVolumes removes those with the label.
func (e Engine) RemoveVolumes(ctx context.Context, label string) error {
	volumes, err := e.Output(ctx, "volume", "ls", "--quiet", "--filter=label="+label)
	if err != nil || volumes == "" {
		return err
	}
	return e.Do(ctx, append([]string{"volume", "rm", "--force"}, strings.Fields(volumes)...)...)
}

// AwaitLog returns once that many lines of the container's log have matched.
func (e Engine) AwaitLog(ctx context.Context, container string, line *regexp.Regexp, count int) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	log, writer := io.Pipe()
	defer log.Close()
	go func() { writer.CloseWithError(e.Stream(ctx, nil, writer, "logs", "--follow", container)) }()
	var seen strings.Builder
	lines := bufio.NewScanner(log)
	for lines.Scan() {
		seen.WriteString(lines.Text() + "\n")
		if line.Match(lines.Bytes()) {
			if count--; count == 0 {
				return nil
			}
		}
	}
	cause := lines.Err()
	if cause == nil {
		cause = errors.New("the container stopped")
	}
	return fmt.Errorf("%w; its log ends:\n%s", cause, LastLines(seen.String()))
}

// ImageLabels fails if the engine does not have the image.
func (e Engine) ImageLabels(ctx context.Context, image string) (map[string]string, error) {
	reply, err := e.Output(ctx, "image", "inspect", image)
	if err != nil {
		return nil, err
	}
	var found [1]struct {
		Config struct{ Labels map[string]string }
	}
	if err := json.Unmarshal([]byte(reply), &found); err != nil {
		return nil, fmt.Errorf("reading the description of %s: %w", image, err)
	}
	return found[0].Config.Labels, nil
}
