package diskservice

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/guest/api"
	"github.com/kubewedge/wedge/internal/machine"
)

const (
	registrationPoll    = 100 * time.Millisecond
	registrationTimeout = 5 * time.Minute
)

// AddNode installs the driver on a node whose agent is serving and, unless the
// group leaves it stopped, returns once the node's CSINode lists it. Disks are
// zonal, so a node in no zone gets no driver.
func (s *Service) AddNode(ctx context.Context, node infra.Node, group infra.NodeGroup) error {
	if node.Zone == "" {
		return nil
	}
	_, err := machine.Call(ctx, s.exec, node.Name, api.DefineService, api.Service{
		Name: api.DiskDriver,
		Command: []string{
			api.DiskProgram, "node",
			"--backend=" + s.backendAddress(),
			"--name=" + node.Name,
			"--zone=" + node.Zone,
			"--attach-limit=" + strconv.Itoa(group.AttachLimit),
		},
		Env:     s.tokenEnv(),
		Stopped: group.DriverStopped,
	})
	if err != nil || group.DriverStopped {
		return err
	}
	return s.awaitRegistration(ctx, node.Name)
}

func (s *Service) awaitRegistration(ctx context.Context, node string) error {
	lastSeen := errors.New("nothing")
	err := wait.PollUntilContextTimeout(ctx, registrationPoll, registrationTimeout, true, func(ctx context.Context) (bool, error) {
		csiNode, err := s.client.StorageV1().CSINodes().Get(ctx, node, metav1.GetOptions{})
		if err != nil {
			if ctx.Err() == nil {
				lastSeen = err
			}
			return false, nil
		}
		for _, driver := range csiNode.Spec.Drivers {
			if driver.Name == api.DiskDriverName {
				return true, nil
			}
		}
		lastSeen = errors.New("its CSINode does not list the driver")
		return false, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for the disk driver to register on %s (see %s/%s.log there): %w; last seen: %v",
			node, api.LogDir, api.DiskDriver, err, lastSeen)
	}
	return nil
}
