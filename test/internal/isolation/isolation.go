// Package isolation runs a test where it can reach no host but itself.
package isolation

import (
	"fmt"
	"net"
)

// Check fails unless loopback is the only network interface that is up, and has only loopback addresses. No packet can
// then leave, for the metadata address or any other. It sends none to find that out.
func Check() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	addresses, err := net.InterfaceAddrs()
	if err != nil {
		return err
	}
	return check(interfaces, addresses)
}

func check(interfaces []net.Interface, addresses []net.Addr) error {
	for _, link := range interfaces {
		if link.Flags&net.FlagUp != 0 && link.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the network interface %s is up", link.Name)
		}
	}
	for _, address := range addresses {
		if prefix, isIP := address.(*net.IPNet); !isIP || !prefix.IP.IsLoopback() {
			return fmt.Errorf("this host has the address %s", address)
		}
	}
	return nil
}
