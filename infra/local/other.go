//go:build !linux

package local

import (
	"context"
	"fmt"
	"runtime"

	"github.com/kubewedge/wedge/infra"
)

var errNotLinux = fmt.Errorf("the local provider needs Linux, and this is %s; use --provider kind", runtime.GOOS)

func (provider) Check(context.Context, infra.Spec) error   { return errNotLinux }
func (provider) Prepare(context.Context, infra.Spec) error { return errNotLinux }

func (provider) Create(context.Context, infra.Spec) (infra.Cluster, error) { return nil, errNotLinux }

func (provider) List(context.Context) ([]infra.Listing, error) { return nil, nil }
func (provider) Remove(context.Context, string) error          { return errNotLinux }
