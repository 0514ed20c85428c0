package armclient

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/region"
)

// Size is a VM size as one subscription may use it in one region.
type Size struct {
	Name, Family string
	// Restriction is Azure's reason for withholding the size in the whole region, or empty.
	Restriction string
	// Zones offer the size, and UltraZones offer it with Ultra disks.
	Zones, UltraZones []string
	VCPUs             int
	MemoryGB          float64
	// LocalDiskGiB is the largest place for an ephemeral OS disk, or 0 if that is not known.
	LocalDiskGiB int

	PremiumDisks, EphemeralOSDisk, AcceleratedNetworking, EncryptionAtHost bool
	// UltraWithoutZone is set where a machine outside any zone can have Ultra disks.
	UltraWithoutZone bool
}

// Sizes are by lower-case name.
type Sizes map[string]*Size

// sku has the few fields that are needed, of a list of many megabytes.
type sku struct {
	ResourceType string       `json:"resourceType"`
	Name         string       `json:"name"`
	Family       string       `json:"family"`
	Capabilities capabilities `json:"capabilities"`
	LocationInfo []struct {
		Zones       []string `json:"zones"`
		ZoneDetails []struct {
			Name         []string     `json:"name"`
			Capabilities capabilities `json:"capabilities"`
		} `json:"zoneDetails"`
	} `json:"locationInfo"`
	Restrictions []struct {
		Type            string `json:"type"`
		ReasonCode      string `json:"reasonCode"`
		RestrictionInfo struct {
			Zones []string `json:"zones"`
		} `json:"restrictionInfo"`
	} `json:"restrictions"`
}

type capabilities []struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (list capabilities) text(name string) string {
	for _, c := range list {
		if c.Name == name {
			return c.Value
		}
	}
	return ""
}

func (list capabilities) has(name string) bool { return strings.EqualFold(list.text(name), "True") }

func (list capabilities) number(name string) int {
	n, _ := strconv.Atoi(list.text(name)) // Absent is 0.
	return n
}

func (s sku) size() *Size {
	c := s.Capabilities
	size := &Size{
		Name: s.Name, Family: s.Family, VCPUs: c.number("vCPUs"),
		LocalDiskGiB: max(c.number("CachedDiskBytes")>>30, c.number("MaxResourceVolumeMB")>>10, c.number("NvmeDiskSizeInMiB")>>10),
		PremiumDisks: c.has("PremiumIO"), EphemeralOSDisk: c.has("EphemeralOSDiskSupported"),
		AcceleratedNetworking: c.has("AcceleratedNetworkingEnabled"), UltraWithoutZone: c.has("UltraSSDAvailable"),
		EncryptionAtHost: c.has("EncryptionAtHostSupported"),
	}
	size.MemoryGB, _ = strconv.ParseFloat(c.text("MemoryGB"), 64) // Absent is 0.
	for _, location := range s.LocationInfo {
		size.Zones = append(size.Zones, location.Zones...)
		for _, details := range location.ZoneDetails {
			if details.Capabilities.has("UltraSSDAvailable") {
				size.UltraZones = append(size.UltraZones, details.Name...)
			}
		}
	}
	for _, restriction := range s.Restrictions {
		if restriction.Type == "Location" {
			size.Restriction = restriction.ReasonCode
		}
		size.Zones = slices.DeleteFunc(size.Zones, func(zone string) bool { return slices.Contains(restriction.RestrictionInfo.Zones, zone) })
	}
	slices.Sort(size.Zones)
	return size
}

// Sizes lists a region's VM sizes.
func (s *Session) Sizes(ctx context.Context, subscription, location string) Answer[Sizes] {
	path, location := "/subscriptions/"+subscription+"/providers/Microsoft.Compute/skus", plain(location)
	return cached(ctx, s, s.client.sizes, path+" "+location, catalogueAge, func() (Sizes, *Problem) {
		sizes := Sizes{}
		link := s.link(path, url.Values{"api-version": {"2021-07-01"}, "$filter": {"location eq '" + location + "'"}})
		problem := list(ctx, s, link, func(entry sku) {
			if entry.ResourceType == "virtualMachines" {
				sizes[strings.ToLower(entry.Name)] = entry.size()
			}
		})
		// Every region has sizes. Azure lists none for a region that it does not know or has not opened to the subscription.
		if problem == nil && len(sizes) == 0 {
			problem = &Problem{Reason: NotReadable, Text: "Azure lists no VM sizes in this region"}
		}
		return sizes, problem
	})
}

// Quotas are the free vCPUs, by the lower-case name of a quota.
type Quotas map[string]int

// The quotas that are not a family's.
const (
	RegionalQuota = "cores"
	SpotQuota     = "lowprioritycores"
)

// Quotas lists a region's free vCPUs.
func (s *Session) Quotas(ctx context.Context, subscription, location string) Answer[Quotas] {
	type usage struct {
		Name struct {
			Value string `json:"value"`
		} `json:"name"`
		CurrentValue int `json:"currentValue"`
		Limit        int `json:"limit"`
	}
	path := "/subscriptions/" + subscription + "/providers/Microsoft.Compute/locations/" + plain(location) + "/usages"
	return cached(ctx, s, s.client.quotas, path, s.client.options.Period, func() (Quotas, *Problem) {
		quotas := Quotas{}
		return quotas, list(ctx, s, s.link(path, url.Values{"api-version": {"2024-03-01"}}), func(u usage) {
			quotas[strings.ToLower(u.Name.Value)] = max(u.Limit-u.CurrentValue, 0)
		})
	})
}

// plain leaves of a region's name only what cannot alter a path or a filter.
func plain(location string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return -1
	}, region.Canonical(location))
}
