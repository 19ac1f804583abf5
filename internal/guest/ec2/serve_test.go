//go:build linux

package ec2_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/guest/ec2"
	"github.com/kubewedge/wedge/internal/protocol"
)

func TestACallThatCannotBeReadIsTheStandInsOwnFailure(t *testing.T) {
	for reason, authorization := range map[string]string{
		"no Signature Version 4": "", "invalid URL escape": "AWS4-HMAC-SHA256 Credential=x/20270101/us-east-1/ec2/aws4_request",
	} {
		f, reply := start(t), httptest.NewRecorder()
		request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader("Action=%zz"))
		request.Header = http.Header{"Authorization": {authorization}, "Content-Type": {"application/x-www-form-urlencoded"}}
		f.cloud.ServeHTTP(reply, request)
		f.Expect(reply).To(HaveHTTPStatus(http.StatusBadRequest))
		f.Expect(f.journal()).To(HaveExactElements(And(HaveField("Unable", true), HaveField("Error", ContainSubstring(reason)))))
	}
}

type panicking struct{ ec2.Backend }

func (panicking) Make(protocol.DiskCall, string, bool) error { panic("a bug") }

func TestAPanicIsTheStandInsOwnFailure(t *testing.T) {
	f := start(t)
	create := url.Values{"Action": {"CreateVolume"}, "AvailabilityZone": {zoneA}, "Size": {"1"}}
	f.Expect(errOf(lo.Must(ec2.Open(panicking{f.disks}, ec2.Options{})).Answer("ec2", create))).NotTo(Succeed())
	f.Expect(f.journal()).To(HaveExactElements(And(HaveField("Unable", true), HaveField("Error", HaveSuffix("a bug")))))
}
