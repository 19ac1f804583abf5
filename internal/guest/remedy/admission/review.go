// Package admission holds the remedies that are admission webhooks.
package admission

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A review holds two versions of an object of at most 3 MiB.
const maxReviewBytes = 7 << 20

// A Policy decides on one request. An error refuses it too.
type Policy func(context.Context, *admissionv1.AdmissionRequest) (Decision, error)

// The zero Decision admits an object as it is.
type Decision struct {
	// Refusal, if not empty, is why the request is refused.
	Refusal string
	// Changes are made to an admitted object, and Warning tells its author of them.
	Changes []Change
	Warning string
}

// A Change is one operation of a JSON patch.
type Change struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

func set(path string, value any) []Change { return []Change{{Op: "add", Path: path, Value: value}} }

func (p Policy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var review admissionv1.AdmissionReview
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxReviewBytes)).Decode(&review)
	if err == nil && review.Request == nil {
		err = errors.New("it has no request")
	}
	if err == nil {
		review.Response, err = p.respond(r.Context(), review.Request)
	}
	if err != nil {
		http.Error(w, "reviewing: "+err.Error(), http.StatusBadRequest)
		return
	}
	review.Request = nil
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(review); err != nil {
		slog.Warn("could not reply", "error", err)
	}
}

func (p Policy) respond(ctx context.Context, request *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error) {
	decision, err := p(ctx, request)
	if err != nil {
		return nil, err
	}
	log := slog.With("resource", request.Resource.Resource, "namespace", request.Namespace, "name", request.Name)
	response := &admissionv1.AdmissionResponse{UID: request.UID, Allowed: decision.Refusal == ""}
	switch {
	case !response.Allowed:
		log.Info("refused", "why", decision.Refusal)
		response.Result = &metav1.Status{Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden, Message: decision.Refusal}
	case len(decision.Changes) > 0:
		log.Info("changed", "why", decision.Warning)
		response.Warnings = []string{decision.Warning}
		response.PatchType = new(admissionv1.PatchTypeJSONPatch)
		response.Patch, err = json.Marshal(decision.Changes)
	}
	return response, err
}
