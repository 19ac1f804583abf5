//go:build linux

package backend

import (
	"github.com/samber/lo"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/kubewedge/wedge/internal/protocol"
)

// Register makes a node known.
func (b *Backend) Register(node Node) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.state.Nodes[node.Name] = node
	return b.save()
}

// Attach lets the node use the disk.
func (b *Backend) Attach(id, node string) error {
	call := protocol.DiskCall{Call: protocol.DiskAttach, Disk: id, Node: node}
	return b.perform(&call, func() error { return b.attach(id, node) })
}

func (b *Backend) attach(id, nodeName string) error {
	disk, exists := b.state.Disks[id]
	node, known := b.state.Nodes[nodeName]
	switch {
	case !exists:
		return errNoDisk(id)
	case !known:
		return status.Errorf(codes.NotFound, "node %s does not exist", nodeName)
	case disk.Attachments[nodeName] != nil:
		return nil
	case disk.Zone != "" && disk.Zone != node.Zone:
		return status.Errorf(codes.InvalidArgument, "disk %s is in zone %s, but node %s is in zone %s",
			id, disk.Zone, nodeName, node.Zone)
	case len(disk.Attachments) > 0 && !disk.MultiAttach:
		return errInUse(id, disk)
	case node.AttachLimit > 0 && b.countAttached(nodeName) >= node.AttachLimit:
		return status.Errorf(codes.ResourceExhausted, "node %s has reached its attach limit of %d", nodeName, node.AttachLimit)
	}
	disk.Attachments[nodeName] = &attachment{}
	return nil
}

func (b *Backend) countAttached(node string) int {
	return lo.CountBy(lo.Values(b.state.Disks), func(disk *storedDisk) bool { return disk.Attachments[node] != nil })
}

// Detach takes the disk from the node, even from under a mount, whose reads and
// writes then fail. A disk that is not attached there is no error.
func (b *Backend) Detach(id, node string) error {
	call := protocol.DiskCall{Call: protocol.DiskDetach, Disk: id, Node: node}
	return b.perform(&call, func() error { return b.detach(&call) })
}

func (b *Backend) detach(call *protocol.DiskCall) (err error) {
	disk, ok := b.state.Disks[call.Disk]
	if !ok || disk.Attachments[call.Node] == nil {
		return nil
	}
	if err := disk.Attachments[call.Node].unplug(); err != nil {
		return err
	}
	if device := disk.Attachments[call.Node].device; device != nil {
		if call.Mounted, err = device.Mounted(); err != nil {
			return err
		}
		// Mounted or not: the node may be about to mount it.
		if err := device.Fence(); err != nil {
			return err
		}
		device.Close()
	}
	delete(disk.Attachments, call.Node)
	return nil
}
