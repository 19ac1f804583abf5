//go:build linux

package local

import "net/netip"

// Every cluster has a network namespace of its own, so all use the same addresses.
var (
	controlPlaneAddress = machineAddress(0)
	apiAddress          = netip.AddrPortFrom(controlPlaneAddress.Addr(), 6443)
	dnsAddress          = netip.AddrPortFrom(controlPlaneAddress.Addr(), 53)

	podRange     = netip.MustParsePrefix("10.244.0.0/16")
	serviceRange = netip.MustParsePrefix("10.96.0.0/16")
	// apiService is the Service named kubernetes, which always has the first address.
	apiService = netip.AddrPortFrom(serviceRange.Addr().Next(), 443)
)

// maxNodes counts terminated nodes too: a machine's number is never used again.
const maxNodes = 250

// machineAddress numbers nodes from 1.
func machineAddress(number int) netip.Prefix {
	return netip.PrefixFrom(netip.AddrFrom4([4]byte{10, 0, 0, byte(number + 1)}), 24)
}

func podRangeOf(number int) netip.Prefix {
	first := podRange.Addr().As4()
	first[2] = byte(number)
	return netip.PrefixFrom(netip.AddrFrom4(first), 24)
}
