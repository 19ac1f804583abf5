package proxy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/kubewedge/wedge/internal/protocol"
)

// claimFailure gives the flight to this hold, unless the hold has had its share. The caller holds the lock.
func (h *hold) claimFailure(f *flight) {
	if f.failure == nil && (h.Times == 0 || h.Caught+h.claimed < h.Times) {
		h.claimed++
		f.failure = h
	}
}

// settle ends a hold's claim on the flight. If the request can be failed, and the hold is still
// in force, it is counted, and the response is what its caller gets. Otherwise that is nil.
func (f *flight) settle(failable bool) *http.Response {
	f.holds.mu.Lock()
	defer f.holds.mu.Unlock()
	h := f.failure
	if h == nil {
		return nil
	}
	h.claimed--
	if f.failure = nil; !failable || ended(h.active) {
		return nil
	}
	failed := protocol.FailedRequest{
		Service: f.service, Resource: f.resource, Name: f.name, Status: h.Status, TookEffect: h.LoseReply,
		Verb: f.verbs[slices.IndexFunc(f.verbs, func(verb string) bool { return slices.Contains(h.Verbs, verb) })],
	}
	if len(h.Failed) < protocol.MaxFailedRequests {
		h.Failed = append(h.Failed, failed)
	}
	h.count()
	return refusal(failed)
}

// reasons are what client-go's IsNotFound and its like look at.
var reasons = map[int]string{
	400: "BadRequest", 401: "Unauthorized", 403: "Forbidden", 404: "NotFound", 405: "MethodNotAllowed",
	406: "NotAcceptable", 409: "Conflict", 410: "Expired", 413: "RequestEntityTooLarge", 415: "UnsupportedMediaType",
	422: "Invalid", 429: "TooManyRequests", 500: "InternalError", 503: "ServiceUnavailable", 504: "Timeout",
}

// refusal is a Status as the API server sends one. client-go would try again by
// itself, unseen by its caller, after a Retry-After header or a broken connection.
func refusal(r protocol.FailedRequest) *http.Response {
	status := struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Status     string `json:"status"`
		Message    string `json:"message"`
		Reason     string `json:"reason,omitempty"`
		Code       int    `json:"code"`
	}{"v1", "Status", "Failure", "", reasons[r.Status], r.Status}
	status.Message = fmt.Sprintf("%s (injected by wedge into %s %s)", http.StatusText(r.Status), r.Verb, r.Resource)
	if r.Status == http.StatusConflict && r.Verb == "create" {
		status.Reason = "AlreadyExists"
	}
	body, _ := json.Marshal(status) // Strings and numbers always encode.
	return &http.Response{
		StatusCode: r.Status, Header: http.Header{"Content-Type": {"application/json"}},
		Body: io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)),
	}
}

// RoundTrip is the way of one request to the API server, on which it or its reply may be lost.
func (f *flight) RoundTrip(out *http.Request) (*http.Response, error) {
	if f.failure != nil && !f.failure.LoseReply {
		if refused := f.settle(true); refused != nil {
			return refused, nil
		}
	}
	response, err := f.carry(out, f.traps)
	if refused := f.settle(err == nil && response.StatusCode < http.StatusMultipleChoices); refused != nil {
		response.Body.Close()
		return refused, nil
	}
	if err == nil && f.watch {
		response.Body = heldWatch{response.Body, f}
	}
	return response, err
}

// A heldWatch passes on nothing, not even its end, while it is held.
type heldWatch struct {
	io.ReadCloser
	flight *flight
}

func (s heldWatch) Read(buffer []byte) (int, error) {
	n, err := s.ReadCloser.Read(buffer)
	if gone := s.flight.wait(); gone != nil {
		return 0, gone
	}
	return n, err
}
