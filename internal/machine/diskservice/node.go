package diskservice

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/base/patience"
	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/protocol"
)

const registrationTimeout = 5 * time.Minute

// AddNode installs the driver on a node whose agent is serving and, unless the
// group leaves it stopped, returns once the node's CSINode lists it. Disks are
// zonal, so a node in no zone gets no driver.
func (s *Service) AddNode(ctx context.Context, node infra.Node, group infra.NodeGroup) error {
	if node.Zone == "" || s.config.BackendOnly {
		return nil
	}
	if group.DriverPod && node.Zone != group.Zone {
		return fmt.Errorf("the driver's pods of group %s serve zone %s only: %w",
			group.Name, group.Zone, errors.ErrUnsupported)
	}
	var err error
	if group.DriverPod {
		err = s.addDaemonSet(ctx, group)
	} else {
		_, err = machine.Call(ctx, s.host, node.Name, protocol.DefineService, protocol.Service{
			Name:    protocol.DiskDriver,
			Command: append([]string{protocol.DiskProgram}, s.driverArgs(node.Name, node.Zone, group)...),
			Env:     s.tokenEnv(),
			Stopped: group.DriverStopped,
		})
	}
	if err != nil || group.DriverStopped {
		return err
	}
	return s.awaitRegistration(ctx, node.Name)
}

func (s *Service) driverArgs(node, zone string, group infra.NodeGroup) []string {
	return []string{
		"node", "--backend=" + s.backendAddress(), "--name=" + node, "--zone=" + zone,
		"--attach-limit=" + strconv.Itoa(group.AttachLimit),
	}
}

func (s *Service) awaitRegistration(ctx context.Context, node string) error {
	err := patience.Poll(ctx, registrationTimeout, func(ctx context.Context) error {
		csiNode, err := s.client.StorageV1().CSINodes().Get(ctx, node, metav1.GetOptions{})
		if err != nil {
			return err
		}
		for _, driver := range csiNode.Spec.Drivers {
			if driver.Name == protocol.DiskDriverName {
				return nil
			}
		}
		return errors.New("its CSINode does not list the driver")
	})
	if err != nil {
		return fmt.Errorf("waiting for the disk driver to register on %s (see %s/%s.log there, or its pod): %w",
			node, protocol.LogDir, protocol.DiskDriver, err)
	}
	return nil
}
