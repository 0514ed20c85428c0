package fetch

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/capz-armguard/armguard/internal/base/wildcard"
)

// Hosts says which may be contacted.
type Hosts struct {
	// IsLimited is set if only those may that match one of the Patterns. A pattern without a port holds for every port.
	IsLimited bool
	Patterns  []string
}

// Allows takes a host with or without a port.
func (h Hosts) Allows(host string) bool {
	name := host
	if port := (&url.URL{Host: host}).Port(); port != "" {
		name = strings.TrimSuffix(host, ":"+port)
	}
	return !h.IsLimited || wildcard.MatchAny(h.Patterns, host) || wildcard.MatchAny(h.Patterns, name)
}

// HostError is for a host that may not be contacted.
type HostError struct{ Host string }

func (e *HostError) Error() string {
	if isLinkLocal(e.Host) {
		return fmt.Sprintf("%s is a link-local address, which is never contacted", e.Host)
	}
	return fmt.Sprintf("the host %.300s is not allowed; add it to `fetchHosts` in .armguard.yaml", e.Host)
}

// isLinkLocal is true of the address at which a cloud gives out a machine's credentials.
func isLinkLocal(host string) bool {
	address, err := netip.ParseAddr((&url.URL{Host: host}).Hostname())
	return err == nil && address.Unmap().IsLinkLocalUnicast()
}

func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return name == "localhost" || err == nil && address.IsLoopback()
}

// visits admits and records the hosts of one source.
type visits struct {
	allowed Hosts
	lock    sync.Mutex
	hosts   []string
}

func (v *visits) admit(hosts ...string) error {
	v.lock.Lock()
	defer v.lock.Unlock()
	for _, host := range hosts {
		if !v.allowed.Allows(host) || isLinkLocal(host) {
			return &HostError{Host: host}
		}
		if host = strings.ToLower(host); !slices.Contains(v.hosts, host) {
			v.hosts = append(v.hosts, host)
		}
	}
	return nil
}

func (v *visits) list() []string {
	v.lock.Lock()
	defer v.lock.Unlock()
	return slices.Sorted(slices.Values(v.hosts))
}
