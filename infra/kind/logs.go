package kind

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/guest/api"
)

var loggedUnits = []string{api.Kubelet, "containerd", api.AgentProgram}

// SaveLogs writes MACHINE/PROGRAM.log, for machines that are off or gone too.
func (c *cluster) SaveLogs(ctx context.Context, dir string) error {
	errs := []error{c.fetchLogs(ctx, c.ControlPlane())}
	for _, w := range c.allWorkers() {
		if c.isRunning(w) {
			errs = append(errs, c.fetchLogs(ctx, w.Name))
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for machine, all := range c.logs {
		errs = append(errs, os.MkdirAll(filepath.Join(dir, machine), 0o755))
		for program, log := range splitLogs(all) {
			errs = append(errs, os.WriteFile(filepath.Join(dir, machine, program+".log"), []byte(log), 0o644))
		}
	}
	return errors.Join(errs...)
}

// keepLogs comes before a power cut, which must happen whether or not it works.
func (c *cluster) keepLogs(ctx context.Context, w *worker) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	_ = c.fetchLogs(ctx, w.Name)
}

// printLogs puts "==> NAME <==" before each log, so that one command fetches them all.
const printLogs = `
for unit; do echo "==> $unit <=="; journalctl --no-pager --output=cat --unit="$unit"; done
for file in ` + api.LogDir + `/*.log /var/log/pods/kube-system_*/*/*.log; do
	[ ! -f "$file" ] || { echo; echo "==> $file <=="; cat "$file"; }
done`

func (c *cluster) fetchLogs(ctx context.Context, machine string) error {
	var all strings.Builder
	if err := c.Exec(ctx, machine, infra.Command{Args: append([]string{"sh", "-c", printLogs, "sh"}, loggedUnits...), Stdout: &all}); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.logs[machine] = all.String()
	return nil
}

// splitLogs joins the logs of a container's several runs under its name.
func splitLogs(all string) map[string]string {
	logs := map[string]string{}
	for _, section := range strings.Split("\n"+all, "\n==> ")[1:] {
		source, log, _ := strings.Cut(section+"\n", " <==\n")
		if strings.HasPrefix(source, "/var/log/pods/") {
			source = path.Dir(source)
		}
		logs[strings.TrimSuffix(path.Base(source), ".log")] += strings.TrimRight(log, "\n") + "\n"
	}
	return logs
}

// withKubeletLog adds the likeliest explanation to the error of a node that is
// about to be removed.
func (c *cluster) withKubeletLog(ctx context.Context, machine string, err error) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	var log strings.Builder
	tail := infra.Command{Args: []string{"journalctl", "--no-pager", "--output=cat", "--lines=12", "--unit=kubelet"}, Stdout: &log}
	if c.Exec(ctx, machine, tail) != nil || log.Len() == 0 {
		return err
	}
	return fmt.Errorf("%w\nthe kubelet of %s last said:\n%s", err, machine, strings.TrimSpace(log.String()))
}
