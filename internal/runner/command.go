package runner

import (
	"strconv"

	"al.essio.dev/pkg/shellescape"

	"github.com/kubewedge/wedge/internal/component"
)

// command is the command line that runs a job's trial again.
func (r *Runner) command(job Job, with []*component.Component) string {
	args := []string{"wedge", "run", job.Scenario.Source(), "--provider", r.Provider.Name, "--k8s", job.Kubernetes, "--seed", strconv.FormatInt(job.Seed, 10)}
	for _, c := range with {
		args = append(args, "--with", c.Source)
		for _, override := range c.Set {
			args = append(args, "--set", c.Name+":"+override)
		}
	}
	if job.NoFault {
		args = append(args, "--no-fault")
	}
	if r.Clock > 0 {
		args = append(args, "--clock", strconv.Itoa(r.Clock))
	}
	if r.StorageClass != "" {
		args = append(args, "--storage-class", r.StorageClass)
	}
	return shellescape.QuoteCommand(append(args, r.Flags...))
}
