//go:build linux && cluster

package ec2_test

import (
	"net"
	"net/netip"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// An address on loopback takes the place of the metadata service's, which no test dials.
func TestAPacketForTheWatchedAddressIsACallThatTheStandInLacks(t *testing.T) {
	f, watched := start(t), netip.MustParseAddr("127.19.0.254")
	watch, err := f.cloud.WatchMetadata(watched)
	f.Expect(err).NotTo(HaveOccurred())
	defer watch.Close()
	dial := func(from, to string) {
		listener, err := net.Listen("tcp", to+":0")
		f.Expect(err).NotTo(HaveOccurred())
		defer listener.Close()
		conn, err := (&net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(from)}}).Dial("tcp", listener.Addr().String())
		f.Expect(err).NotTo(HaveOccurred())
		conn.Close()
	}
	dial("127.19.0.1", "127.19.0.253")
	dial("127.19.0.2", watched.String())
	f.Eventually(f.journal, time.Minute).Should(HaveExactElements(
		And(HaveField("Unable", true), HaveField("Error", ContainSubstring("a program at 127.19.0.2 ")))))
}
