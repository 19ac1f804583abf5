package selfmanaged

import (
	"context"
	"fmt"
	"os"

	"golang.org/x/sync/errgroup"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/cache/binaries"
	"github.com/kubewedge/wedge/internal/machine/diskservice"
	"github.com/kubewedge/wedge/internal/protocol"
)

// Programs are the files on this host that machines run beside Kubernetes.
type Programs struct {
	// Own has wedge's programs, by name. Every machine gets them.
	Own map[string]string
	// Provisioner is for the control plane, and is empty if the spec has no disks.
	Provisioner string
	// Extras has more programs for the control plane.
	diskservice.Extras
}

// FetchPrograms fills the cache with those that the spec needs.
func FetchPrograms(ctx context.Context, cache *binaries.Cache, spec infra.Spec, arch string) (p Programs, err error) {
	p.Own = map[string]string{}
	p.Own[protocol.AgentProgram], err = cache.Program(ctx, protocol.AgentProgram, arch)
	if err == nil && (spec.Disks != nil || spec.Cloud != nil) {
		p.Own[protocol.DiskProgram], err = cache.Program(ctx, protocol.DiskProgram, arch)
	}
	if err != nil || spec.Disks == nil {
		return p, err
	}
	if p.Provisioner = spec.Disks.Provisioner; p.Provisioner == "" {
		p.Provisioner, err = cache.Provisioner(ctx, arch)
	} else {
		_, err = os.Stat(p.Provisioner)
	}
	if err != nil {
		return p, fmt.Errorf("the provisioner: %w", err)
	}
	p.Extras, err = diskservice.FetchExtras(ctx, cache, spec, arch)
	return p, err
}

// A Step is one part of setting up a cluster or a node.
type Step = func(context.Context) error

// InOrder stops at the first step that fails.
func InOrder(steps ...Step) Step {
	return func(ctx context.Context) error {
		for _, step := range steps {
			if err := step(ctx); err != nil {
				return err
			}
		}
		return nil
	}
}

// Together cancels the other steps when one fails, and waits for them all.
func Together(steps ...Step) Step {
	return func(ctx context.Context) error {
		group, ctx := errgroup.WithContext(ctx)
		for _, step := range steps {
			group.Go(func() error { return step(ctx) })
		}
		return group.Wait()
	}
}
