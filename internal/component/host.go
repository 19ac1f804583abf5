package component

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/base/patience"
	"github.com/kubewedge/wedge/internal/component/program"
)

// inherited is all that a program sees of the caller's environment. On a
// tenant it sees the rest too, which the kubeconfig's credential plugin may need.
var inherited = []string{"PATH", "HOME", "USER", "TMPDIR", "LANG", "TZ"}

// programFile is a bare name for the PATH to find, or else a full path.
func (c *Component) programFile() string {
	if name := c.Program.Command[0]; !strings.ContainsRune(name, filepath.Separator) {
		return name
	}
	return c.path(c.Program.Command[0])
}

func (in *Installation) startProgram(ctx context.Context) error {
	c := in.component
	if c.Program == nil {
		return nil
	}
	kubeconfig, err := filepath.Abs(cmp.Or(in.kubeconfig, in.cluster.Kubeconfig()))
	if err != nil {
		return err
	}
	values := map[string]string{kubeconfigPlaceholder: kubeconfig}
	spec := program.Spec{Command: []string{c.programFile()}, Dir: c.dir(), Env: in.environment(), Output: &in.output}
	for _, arg := range c.Program.Command[1:] {
		spec.Command = append(spec.Command, expand(arg, values))
	}
	for _, name := range slices.Sorted(maps.Keys(c.Program.Env)) {
		spec.Env = append(spec.Env, name+"="+expand(c.Program.Env[name], values))
	}
	spec.Env = append(spec.Env, "KUBECONFIG="+kubeconfig)
	spec.Sleep = patience.SleepOf(ctx)
	if err = in.joinClock(&spec); err == nil {
		in.process, err = program.Start(spec)
	}
	if err != nil {
		return fmt.Errorf("starting the program: %w", err)
	}
	return nil
}

func (in *Installation) joinClock(spec *program.Spec) (err error) {
	clock, fast := in.cluster.(infra.Clock)
	if !fast {
		return nil
	}
	if spec.Command[0], err = exec.LookPath(spec.Command[0]); err != nil {
		return err
	}
	command, env := clock.Join(in.component.Name, spec.Command)
	spec.Command, spec.Env = command, append(spec.Env, env...)
	return nil
}

func (in *Installation) environment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		isCredential := slices.ContainsFunc(in.component.Credentials, func(c Credential) bool { return c.Env == name })
		return !isCredential && !slices.Contains(inherited, name) && !in.isTenant()
	})
}

func (in *Installation) pendingProgram(context.Context) (string, error) {
	if in.process == nil {
		return "", nil
	}
	if exits, how := in.process.Exits(); exits > 0 {
		return "", fmt.Errorf("the program ended before it was ready: %w", how)
	}
	return "", nil
}

// A tail keeps a program's latest output in memory, so that none of it reaches
// a file before it is redacted.
type tail struct {
	mu   sync.Mutex
	text []byte
}

const tailSize = 4 << 20

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.text = append(t.text, p...); len(t.text) > 2*tailSize {
		// A cut inside a line could leave half of a credential unrecognised.
		_, kept, _ := bytes.Cut(t.text[len(t.text)-tailSize:], []byte("\n"))
		t.text = bytes.Clone(kept)
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}
