package attacher

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
)

func (w *world) anotherDriver() {
	const name = "ebs.csi.aws.com"
	w.options.Driver, w.attachment.Spec.Attacher, w.csiNode.Spec.Drivers[0].Name = name, name, name
}

func TestAnotherDriverGetsAllOfTheVolumeAndItsAnswerIsKept(t *testing.T) {
	simulate(t, func(w *world) {
		w.anotherDriver()
		w.options.Capabilities = append(w.options.Capabilities, csi.ControllerServiceCapability_RPC_SINGLE_NODE_MULTI_WRITER)
		w.options.DefaultFSType, w.driver.publishContext = "xfs", map[string]string{"devicePath": "/dev/xvdaa"}
		w.volume.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOncePod}
		w.volume.Spec.MountOptions, w.volume.Spec.CSI.ReadOnly = []string{"noatime"}, true
		w.volume.Spec.CSI.VolumeAttributes = map[string]string{"partition": "1"}
		w.start()

		request := w.driver.published.Load()
		w.Expect(request).To(And(HaveField("Readonly", false), HaveField("VolumeContext", HaveKey("partition"))))
		w.Expect(request.GetVolumeCapability()).To(And(
			HaveField("GetMount().FsType", "xfs"), HaveField("GetMount().MountFlags", ConsistOf("noatime")),
			HaveField("AccessMode.Mode", csi.VolumeCapability_AccessMode_SINGLE_NODE_SINGLE_WRITER)))
		w.Expect(w.storedAttachment()).To(And(
			HaveField("Status.AttachmentMetadata", w.driver.publishContext),
			HaveField("Finalizers", ConsistOf("external-attacher/ebs-csi-aws-com"))))
		for _, action := range w.client.Actions() {
			w.Expect(action.GetVerb()).To(BeElementOf("get", "list", "watch", "patch"))
		}
	})
}

func TestAnInlineBlockVolumeNeedsNoPersistentVolume(t *testing.T) {
	simulate(t, func(w *world) {
		w.volume.Spec.VolumeMode = new(corev1.PersistentVolumeBlock)
		w.attachment.Spec.Source.PersistentVolumeName, w.attachment.Spec.Source.InlineVolumeSpec = nil, &w.volume.Spec
		w.volume = nil
		w.start()
		w.Expect(w.driver.published.Load().GetVolumeCapability().GetBlock()).NotTo(BeNil())
		w.Expect(w.storedAttachment()).To(HaveField("Status.Attached", true))
	})
}

func TestADriverThatAttachesNothingIsNotCalled(t *testing.T) {
	simulate(t, func(w *world) {
		w.options.Capabilities = nil
		w.start()
		w.Expect(w.driver.called()).To(BeEmpty())
		w.Expect(w.storedAttachment()).To(And(HaveField("Status.Attached", true), HaveField("Finalizers", BeEmpty())))
	})
}

func TestAnotherDriversAttachmentIsLeftAlone(t *testing.T) {
	simulate(t, func(w *world) {
		w.options.Driver = "ebs.csi.aws.com"
		w.start()
		w.pass(time.Hour)
		w.Expect(w.storedAttachment()).To(HaveField("Status.Attached", false))
	})
}

func TestALongErrorIsCutBetweenCharacters(t *testing.T) {
	cut := volumeError(errors.New("x" + strings.Repeat("é", 600)))
	NewWithT(t).Expect(cut.Message).To(Equal("x" + strings.Repeat("é", 511)))
}
