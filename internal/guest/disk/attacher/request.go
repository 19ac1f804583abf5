package attacher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// annotationNodeID lets a detach go ahead after the node's CSINode has gone.
const annotationNodeID = "csi.alpha.kubernetes.io/node-id"

func (a *attacher) publishRequest(
	ctx context.Context, volume *corev1.PersistentVolume, node string,
) (*csi.ControllerPublishVolumeRequest, error) {
	capability, err := a.capability(volume.Spec)
	if err != nil {
		return nil, err
	}
	secrets, err := a.secretsOf(ctx, volume)
	if err != nil {
		return nil, err
	}
	nodeID, err := a.nodeID(ctx, node)
	if err != nil {
		return nil, err
	}
	return &csi.ControllerPublishVolumeRequest{
		VolumeId: volume.Spec.CSI.VolumeHandle, NodeId: nodeID, Secrets: secrets,
		VolumeCapability: capability, VolumeContext: volume.Spec.CSI.VolumeAttributes,
		Readonly: volume.Spec.CSI.ReadOnly && a.can(csi.ControllerServiceCapability_RPC_PUBLISH_READONLY),
	}, nil
}

func (a *attacher) capability(volume corev1.PersistentVolumeSpec) (*csi.VolumeCapability, error) {
	mode, err := a.accessMode(volume.AccessModes)
	capability := &csi.VolumeCapability{AccessMode: &csi.VolumeCapability_AccessMode{Mode: mode}}
	if lo.FromPtr(volume.VolumeMode) == corev1.PersistentVolumeBlock {
		capability.AccessType = &csi.VolumeCapability_Block{Block: &csi.VolumeCapability_BlockVolume{}}
	} else {
		capability.AccessType = &csi.VolumeCapability_Mount{Mount: &csi.VolumeCapability_MountVolume{
			FsType: cmp.Or(volume.CSI.FSType, a.DefaultFSType), MountFlags: volume.MountOptions,
		}}
	}
	return capability, err
}

func (a *attacher) unpublishRequest(ctx context.Context, attachment *volumeAttachment) (*csi.ControllerUnpublishVolumeRequest, error) {
	volume, err := a.volumeOf(ctx, attachment)
	if err != nil {
		return nil, err
	}
	secrets, err := a.secretsOf(ctx, volume)
	if err != nil {
		return nil, err
	}
	nodeID, err := a.nodeID(ctx, attachment.Spec.NodeName)
	if err != nil {
		if nodeID = attachment.Annotations[annotationNodeID]; nodeID == "" {
			return nil, err
		}
	}
	return &csi.ControllerUnpublishVolumeRequest{VolumeId: volume.Spec.CSI.VolumeHandle, NodeId: nodeID, Secrets: secrets}, nil
}

// nodeID is what the driver calls a node. The Node itself is never consulted.
func (a *attacher) nodeID(ctx context.Context, node string) (string, error) {
	csiNode, err := a.client.StorageV1().CSINodes().Get(ctx, node, metav1.GetOptions{})
	if err != nil {
		return "", err
	}
	for _, driver := range csiNode.Spec.Drivers {
		if driver.Name == a.Driver {
			return driver.NodeID, nil
		}
	}
	return "", fmt.Errorf("CSINode %s does not contain driver %s", node, a.Driver)
}

// secretsOf fails for a Secret that has gone, whether or not the driver would read it.
func (a *attacher) secretsOf(ctx context.Context, volume *corev1.PersistentVolume) (map[string]string, error) {
	ref := volume.Spec.CSI.ControllerPublishSecretRef
	if ref == nil {
		return nil, nil
	}
	secret, err := a.client.CoreV1().Secrets(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	if err != nil {
		return nil, fmt.Errorf("failed to load secret %q: %w", ref.Namespace+"/"+ref.Name, err)
	}
	return lo.MapValues(secret.Data, func(value []byte, _ string) string { return string(value) }), nil
}

// accessMode finds the one CSI mode that covers all of a volume's.
func (a *attacher) accessMode(modes []corev1.PersistentVolumeAccessMode) (csi.VolumeCapability_AccessMode_Mode, error) {
	switch countsWriters := a.can(csi.ControllerServiceCapability_RPC_SINGLE_NODE_MULTI_WRITER); {
	case slices.Contains(modes, corev1.ReadWriteMany):
		return csi.VolumeCapability_AccessMode_MULTI_NODE_MULTI_WRITER, nil
	case countsWriters && slices.Contains(modes, corev1.ReadWriteOncePod):
		return csi.VolumeCapability_AccessMode_SINGLE_NODE_SINGLE_WRITER, nil
	case countsWriters && !slices.Contains(modes, corev1.ReadOnlyMany):
		return csi.VolumeCapability_AccessMode_SINGLE_NODE_MULTI_WRITER, nil
	case !slices.Contains(modes, corev1.ReadOnlyMany):
		return csi.VolumeCapability_AccessMode_SINGLE_NODE_WRITER, nil
	case !slices.Contains(modes, corev1.ReadWriteOnce):
		return csi.VolumeCapability_AccessMode_MULTI_NODE_READER_ONLY, nil
	}
	return csi.VolumeCapability_AccessMode_UNKNOWN,
		errors.New("CSI does not support ReadOnlyMany and ReadWriteOnce on the same PersistentVolume")
}
