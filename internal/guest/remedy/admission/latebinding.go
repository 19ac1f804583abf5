package admission

import (
	"context"
	"encoding/json"

	admissionv1 "k8s.io/api/admission/v1"
	storagev1 "k8s.io/api/storage/v1"
)

// LateBinding makes new StorageClasses wait for a pod, so that a volume is made
// in a zone where that pod can run. A class's mode cannot be changed later.
func LateBinding(_ context.Context, request *admissionv1.AdmissionRequest) (Decision, error) {
	var class storagev1.StorageClass
	if err := json.Unmarshal(request.Object.Raw, &class); err != nil {
		return Decision{}, err
	}
	if mode := class.VolumeBindingMode; mode != nil && *mode == storagev1.VolumeBindingWaitForFirstConsumer {
		return Decision{}, nil
	}
	return Decision{
		Changes: set("/volumeBindingMode", storagev1.VolumeBindingWaitForFirstConsumer),
		Warning: "volumeBindingMode was changed to WaitForFirstConsumer",
	}, nil
}
