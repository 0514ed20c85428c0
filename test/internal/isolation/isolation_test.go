package isolation

import (
	"net"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAnyWayOutFailsTheCheck(t *testing.T) {
	g := NewWithT(t)
	loopback := net.Interface{Name: "lo", Flags: net.FlagUp | net.FlagLoopback}
	local := &net.IPNet{IP: net.IPv4(127, 0, 0, 1), Mask: net.CIDRMask(8, 32)}
	other := &net.IPNet{IP: net.IPv4(192, 0, 2, 1), Mask: net.CIDRMask(24, 32)}

	g.Expect(check([]net.Interface{loopback, {Name: "tunl0"}}, []net.Addr{local})).To(Succeed())
	g.Expect(check([]net.Interface{loopback, {Name: "eth0", Flags: net.FlagUp}}, []net.Addr{local})).To(MatchError("the network interface eth0 is up"))
	g.Expect(check([]net.Interface{loopback}, []net.Addr{local, other})).To(MatchError("this host has the address 192.0.2.1/24"))
}
