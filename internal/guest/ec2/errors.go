package ec2

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
)

// An Error is EC2's refusal. Any other error means that the stand-in could not do as EC2 would.
type Error struct {
	Code    string `xml:"Code"`
	Message string `xml:"Message"`
}

func (e Error) Error() string { return e.Code + ": " + e.Message }

func refuse(code, format string, args ...any) error { return Error{code, fmt.Sprintf(format, args...)} }

const (
	invalidValue       = "InvalidParameterValue"
	invalidCombination = "InvalidParameterCombination"
	incorrectState     = "IncorrectState"
)

var errDryRun = Error{"DryRunOperation", "Request would have succeeded, but DryRun flag is set."}

func errLacks(format string, args ...any) error {
	return fmt.Errorf("the stand-in for EC2 has no "+format, args...)
}

// refusalOf gives the stand-in's own failures a code that no SDK tries again.
func refusalOf(err error) (refusal Error, ours bool) {
	if refusal, ok := errors.AsType[Error](err); ok {
		return refusal, false
	}
	return Error{"UnsupportedOperation", err.Error()}, true
}

var statuses = map[string]int{
	"AuthFailure":                  http.StatusUnauthorized,
	"UnauthorizedOperation":        http.StatusForbidden,
	"NoSuchEntity":                 http.StatusNotFound,
	errDryRun.Code:                 http.StatusPreconditionFailed,
	"InternalError":                http.StatusInternalServerError,
	"InternalFailure":              http.StatusInternalServerError,
	"InsufficientInstanceCapacity": http.StatusInternalServerError,
	"InsufficientVolumeCapacity":   http.StatusInternalServerError,
	"RequestLimitExceeded":         http.StatusServiceUnavailable,
	"ServiceUnavailable":           http.StatusServiceUnavailable,
	"Unavailable":                  http.StatusServiceUnavailable,
}

// status is that of the HTTP response, by which an SDK decides whether to try again.
func (e Error) status() int { return cmp.Or(statuses[e.Code], http.StatusBadRequest) }
