package run

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/internal/cache/binaries"
	"github.com/kubewedge/wedge/internal/machine/capacity"
	"github.com/kubewedge/wedge/internal/run/provider"
	"github.com/kubewedge/wedge/scenarios"
)

// A Check is one thing that trials need of this machine.
type Check struct {
	Name string `json:"name"`
	OK   bool   `json:"ok"`
	// Detail says what is missing, and how to get it.
	Detail string `json:"detail,omitempty"`
	// Fix is the shell command that mends it, if one is known.
	Fix string `json:"fix,omitempty"`
}

func checked(name string, err error) Check {
	if err != nil {
		return Check{Name: name, Detail: err.Error(), Fix: exit.FixCommand(err)}
	}
	return Check{Name: name, OK: true}
}

// Doctor checks the provider on a version, which the user may or may not have asked for, and reports
// whether trials can run. If no provider can, fix is the command that mends the machine, where one is known.
func Doctor(ctx context.Context, c provider.Choice, version string, asked bool) (checks []Check, fix string, ok bool) {
	for _, p := range c.Candidates() {
		err := errors.Join(p.Check(ctx, version, asked), checkRoom(p.Traits().Costs))
		checks, ok = append(checks, checked("provider "+p.Name, err)), ok || err == nil
	}
	if !ok {
		fix = fixCommand(checks, c.Traits().NeedsRoot && runtime.GOOS == "linux" && os.Geteuid() != 0)
	}
	cache := checkCache()
	checks, ok = append(checks, cache), ok && cache.OK
	if c.Traits().FastClock {
		p, err := c.Open()
		if err == nil {
			err = provider.FastClock(p)
		}
		checks = append(checks, checked("faster clock", err))
	}
	return checks, fix, ok
}

// checkCache writes to it, as every run does.
func checkCache() Check {
	cache, err := binaries.Open(io.Discard)
	if err != nil {
		return checked("cache", err)
	}
	probe := filepath.Join(cache.Dir, "doctor-"+rand.Text())
	defer os.Remove(probe)
	if err := os.WriteFile(probe, []byte("probe"), 0o644); err != nil {
		return checked("cache", fmt.Errorf("writing to the cache: %w; name another folder in WEDGE_CACHE", err))
	}
	return Check{Name: "cache", OK: true, Detail: cache.Dir}
}

// checkRoom fails unless the largest cluster of the catalogue fits.
func checkRoom(costs *capacity.Costs) (shortages error) {
	if costs == nil {
		return nil
	}
	sizes := lo.Map(scenarios.Catalogue(), func(s *scenarios.Scenario, _ int) capacity.Size { return capacity.SizeOf(s) })
	for _, limit := range capacity.Limits(*costs) {
		shortages = errors.Join(shortages, limit.Check(sizes))
	}
	return shortages
}

// fixCommand mends the first provider that can be mended, which is the one that a run would choose.
func fixCommand(providers []Check, lacksRoot bool) string {
	var steps []string
	if i := slices.IndexFunc(providers, func(c Check) bool { return c.Fix != "" }); i >= 0 {
		steps = append(steps, providers[i].Fix)
	}
	if lacksRoot {
		steps = append(steps, "sudo "+os.Args[0]+" doctor")
	}
	return strings.Join(steps, " && ")
}
