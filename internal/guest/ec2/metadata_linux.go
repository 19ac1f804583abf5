package ec2

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"

	"golang.org/x/sys/unix"
)

// The offsets of the addresses in an IPv4 header, and its least length.
const sourceAt, destinationAt, headerLength = 12, 16, 20

// WatchMetadata puts it in the journal, as a call that the stand-in lacks, if a packet for the metadata service's
// address passes this machine. It only looks: it neither answers nor sends. The closer ends the watch.
func (c *Cloud) WatchMetadata(address netip.Addr) (io.Closer, error) {
	packets, err := capture(address)
	if err != nil {
		return nil, fmt.Errorf("watching for packets to %s: %w", address, err)
	}
	go c.WatchPackets(packets)
	return packets, nil
}

// WatchPackets reads the header of one such packet at a time, until the file is closed.
func (c *Cloud) WatchPackets(packets io.Reader) {
	seen := map[netip.Addr]bool{}
	for header := make([]byte, headerLength); ; {
		if _, err := packets.Read(header); errors.Is(err, os.ErrClosed) {
			return
		} else if err != nil {
			c.journal(callFor("metadata"), fmt.Errorf("lost sight of the packets to the metadata address: %w", err))
			return
		}
		if source := netip.AddrFrom4([4]byte(header[sourceAt:])); !seen[source] {
			seen[source] = true
			c.journal(callFor("metadata"), errLacks("metadata service, which a program at %s has tried to reach; "+
				"give it AWS_EC2_METADATA_DISABLED=true", source))
		}
	}
}

// capture has the kernel pass on the headers of the packets to one address, and nothing else.
func capture(to netip.Addr) (*os.File, error) {
	fd, err := unix.Socket(unix.AF_PACKET, unix.SOCK_DGRAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: destinationAt},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: binary.BigEndian.Uint32(to.AsSlice()), Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: headerLength},
		{Code: unix.BPF_RET | unix.BPF_K},
	}
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	// Packets begin to arrive with the bind, so none gets in before the filter.
	if err = unix.SetsockoptSockFprog(fd, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, program); err == nil {
		ip := binary.NativeEndian.Uint16(binary.BigEndian.AppendUint16(nil, unix.ETH_P_IP))
		err = unix.Bind(fd, &unix.SockaddrLinklayer{Protocol: ip})
	}
	if err != nil {
		unix.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), "packets"), nil
}
