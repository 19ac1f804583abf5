package partition

import (
	"bytes"
	"context"
	"fmt"
	"net/netip"
	"os/exec"
	"strconv"
)

const chain = "WEDGE-PARTITION"

// In the mangle table these two hooks see the packets of the machine and of its
// pods alike, with the server's real address in place of a Service's, and out of
// reach of the rules by which kube-proxy accepts open connections.
var hooks = []string{"PREROUTING", "POSTROUTING"}

// A firewall is the program that keeps the rules of one IP version.
type firewall string

const (
	ipv4 firewall = "iptables"
	ipv6 firewall = "ip6tables"
)

func firewallOf(server netip.AddrPort) firewall {
	if server.Addr().Is4() {
		return ipv4
	}
	return ipv6
}

// drop stops both directions: an open watch would otherwise go on delivering.
func (f firewall) drop(ctx context.Context, server netip.AddrPort) error {
	if !f.hasChain(ctx) {
		if err := f.run(ctx, "--new-chain", chain); err != nil {
			return err
		}
	}
	ip, port := server.Addr().String(), strconv.Itoa(int(server.Port()))
	rules := [][]string{
		{chain, "--protocol", "tcp", "--destination", ip, "--dport", port, "--jump", "DROP"},
		{chain, "--protocol", "tcp", "--source", ip, "--sport", port, "--jump", "DROP"},
	}
	for _, hook := range hooks {
		rules = append(rules, []string{hook, "--jump", chain})
	}
	for _, rule := range rules {
		if f.run(ctx, "--check", rule...) == nil {
			continue
		}
		if err := f.run(ctx, "--insert", rule...); err != nil {
			return err
		}
	}
	return nil
}

func (f firewall) clear(ctx context.Context) error {
	if !f.hasChain(ctx) {
		return nil
	}
	if err := f.run(ctx, "--flush", chain); err != nil {
		return err
	}
	for _, hook := range hooks {
		if f.run(ctx, "--check", hook, "--jump", chain) != nil {
			continue
		}
		if err := f.run(ctx, "--delete", hook, "--jump", chain); err != nil {
			return err
		}
	}
	return f.run(ctx, "--delete-chain", chain)
}

func (f firewall) hasChain(ctx context.Context) bool { return f.run(ctx, "--list-rules", chain) == nil }

func (f firewall) run(ctx context.Context, action string, args ...string) error {
	cmd := exec.CommandContext(ctx, string(f), append([]string{"--wait", "--table", "mangle", action}, args...)...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", cmd, err, bytes.TrimSpace(out))
	}
	return nil
}
