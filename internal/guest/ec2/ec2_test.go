//go:build linux

package ec2_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	. "github.com/onsi/gomega"
	gomegatypes "github.com/onsi/gomega/types"
	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/guest/disk/backend"
	"github.com/kubewedge/wedge/internal/guest/ec2"
	"github.com/kubewedge/wedge/internal/protocol"
	"github.com/kubewedge/wedge/internal/testkit/awstest"
)

func TestMain(m *testing.M) {
	awstest.Isolate()
	os.Exit(m.Run())
}

const zoneA, zoneB, a1, a2, b1 = "us-east-1a", "us-east-1b", "i-fa1", "i-fa2", "i-fb1"

// A fixture is a cloud on a real backend, with three instances, behind the real SDK. Its time passes by hand.
type fixture struct {
	*WithT
	*sdk.Client
	ctx     context.Context
	config  aws.Config
	dir     string
	cloud   *ec2.Cloud
	disks   *mountable
	elapsed atomic.Int64
}

// mountable saves the tests from needing root for a real mount.
type mountable struct {
	*backend.Backend
	mounted atomic.Bool
}

func (m *mountable) Mounted(string, string) (bool, error) { return m.mounted.Load(), nil }

func start(t *testing.T) *fixture {
	f := &fixture{WithT: NewWithT(t), ctx: t.Context(), dir: t.TempDir()}
	disks, err := backend.Open(f.dir)
	f.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { disks.Close() })
	f.disks = &mountable{Backend: disks}
	f.serve(t)
	for id, node := range map[string]string{a1: "a-1", a2: "a-2", b1: "b-1"} {
		f.report(protocol.Instance{ID: id, Node: node, Zone: protocol.CloudRegion + node[:1]}, protocol.InstanceRunning)
	}
	return f
}

func (f *fixture) serve(t *testing.T) {
	var err error
	f.cloud, err = ec2.Open(f.disks, ec2.Options{Dir: f.dir, Now: f.now})
	f.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(f.cloud.Close)
	server := httptest.NewServer(f.cloud)
	t.Cleanup(server.Close)
	f.config, err = config.LoadDefaultConfig(f.ctx,
		config.WithRegion(protocol.CloudRegion), config.WithBaseEndpoint(server.URL), config.WithRetryMaxAttempts(1))
	f.Expect(err).NotTo(HaveOccurred())
	f.config.HTTPClient = smithyhttp.ClientDoFunc(sendCopy)
	f.Client = sdk.NewFromConfig(f.config)
}

// sendCopy stands in for the retry that these tests turn off. The SDK closes a request's body as soon as the reply
// begins, and net/http, if it has yet to see that body's end, then drops the connection under a long reply.
func sendCopy(r *http.Request) (*http.Response, error) {
	r.Body = io.NopCloser(bytes.NewReader(lo.Must(io.ReadAll(r.Body))))
	return http.DefaultTransport.RoundTrip(r)
}

func (f *fixture) now() time.Time { return time.Unix(1_800_000_000, f.elapsed.Load()) }

func (f *fixture) pass(d time.Duration) {
	f.elapsed.Add(int64(d))
	f.Expect(f.cloud.Settle()).To(Succeed())
}

func (f *fixture) report(i protocol.Instance, state string) {
	i.State, i.Type, i.Address, i.AttachLimit = state, "m5.large", "10.0.0.9", 2
	f.Expect(f.disks.Register(backend.Node{Name: i.Node, Zone: i.Zone})).To(Succeed())
	f.Expect(f.cloud.Report(i)).To(Succeed())
}

func (f *fixture) inject(faults ...protocol.DiskFault) {
	for i := range faults {
		faults[i].Cloud.On = true
	}
	f.Expect(f.disks.Inject(faults)).To(Succeed())
	f.pass(0)
}

func (f *fixture) journal() (lines []protocol.DiskCall) {
	var text strings.Builder
	ended, cancel := context.WithCancel(f.ctx)
	cancel()
	f.Expect(backend.Follow(ended, f.dir, &text)).To(Succeed())
	for decoder := json.NewDecoder(strings.NewReader(text.String())); decoder.More(); {
		lines = append(lines, protocol.DiskCall{})
		f.Expect(decoder.Decode(&lines[len(lines)-1])).To(Succeed())
	}
	return lines
}

// effects are the lines of the journal that are no calls to EC2.
func (f *fixture) effects() []string {
	return lo.FilterMap(f.journal(), func(line protocol.DiskCall, _ int) (string, bool) {
		return strings.TrimSpace(line.Call + " " + line.Node), line.Cloud == nil
	})
}

func tagged(resource types.ResourceType, pairs ...string) []types.TagSpecification {
	tags := lo.Map(lo.Chunk(pairs, 2), func(p []string, _ int) types.Tag { return types.Tag{Key: &p[0], Value: &p[1]} })
	return []types.TagSpecification{{ResourceType: resource, Tags: tags}}
}

func volumeFor(claim string) *sdk.CreateVolumeInput {
	return &sdk.CreateVolumeInput{
		AvailabilityZone: new(zoneA), Size: new(int32(1)), VolumeType: types.VolumeTypeGp3,
		TagSpecifications: tagged(types.ResourceTypeVolume, "kubernetes.io/created-for/pvc/name", claim, "x", "<&>"),
	}
}

// available makes a volume in zone a.
func (f *fixture) available(claim string) string {
	made, err := f.CreateVolume(f.ctx, volumeFor(claim))
	f.Expect(err).NotTo(HaveOccurred())
	f.pass(time.Minute)
	return *made.VolumeId
}

func (f *fixture) attach(volume, instance, device string) error {
	return errOf(f.AttachVolume(f.ctx, &sdk.AttachVolumeInput{VolumeId: &volume, InstanceId: &instance, Device: &device}))
}

func (f *fixture) attached(claim, instance, device string) string {
	id := f.available(claim)
	f.Expect(f.attach(id, instance, device)).To(Succeed())
	f.pass(time.Minute)
	return id
}

func (f *fixture) detach(volume, instance string, force bool) error {
	return errOf(f.DetachVolume(f.ctx, &sdk.DetachVolumeInput{VolumeId: &volume, InstanceId: &instance, Force: &force}))
}

func (f *fixture) volume(id string) types.Volume {
	out, err := f.DescribeVolumes(f.ctx, &sdk.DescribeVolumesInput{VolumeIds: []string{id}})
	f.Expect(err).NotTo(HaveOccurred())
	return out.Volumes[0]
}

// state is the volume's, followed by that of each attachment.
func (f *fixture) state(id string) string {
	v := f.volume(id)
	return lo.Reduce(v.Attachments, func(all string, a types.VolumeAttachment, _ int) string {
		return all + " " + string(a.State)
	}, string(v.State))
}

func (f *fixture) instances(ids ...string) ([]types.Instance, error) {
	out, err := f.DescribeInstances(f.ctx, &sdk.DescribeInstancesInput{InstanceIds: ids})
	if err != nil {
		return nil, err
	}
	return lo.FlatMap(out.Reservations, func(r types.Reservation, _ int) []types.Instance { return r.Instances }), nil
}

func (f *fixture) instance(id string) types.Instance {
	found, err := f.instances(id)
	f.Expect(err).NotTo(HaveOccurred())
	return found[0]
}

func errOf[T any](_ T, err error) error { return err }

func beRefused(code string) gomegatypes.GomegaMatcher {
	return WithTransform(func(err error) any {
		if refusal, ok := errors.AsType[smithy.APIError](err); ok {
			return refusal.ErrorCode()
		}
		return []error{err}
	}, Equal(code))
}
