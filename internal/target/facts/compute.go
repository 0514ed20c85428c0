package facts

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/region"
)

// The providers that have questions of their own.
const (
	Compute = "Microsoft.Compute"
	Network = "Microsoft.Network"
)

const computeVersion = "2024-03-01"

// Plain leaves of a region's name only what cannot alter a path or a filter.
func Plain(location string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return -1
	}, region.Canonical(location))
}

// inRegion returns the path of something that a provider has for one region.
func inRegion(subscription, namespace, location string, segments ...string) string {
	return under(ScopeOf(subscription), namespace, append([]string{"locations", Plain(location)}, segments...)...)
}

// Size is a VM size as one subscription may use it in some regions.
type Size struct {
	ResourceType string        `json:"resourceType"`
	Name         string        `json:"name"`
	Family       string        `json:"family,omitempty"`
	Locations    []string      `json:"locations,omitempty"`
	LocationInfo []zonesOfSize `json:"locationInfo,omitempty"`
	Capabilities Capabilities  `json:"capabilities,omitempty"`
	Restrictions []struct {
		Type       string   `json:"type"`
		ReasonCode string   `json:"reasonCode"`
		Values     []string `json:"values,omitempty"`
		Info       struct {
			Locations []string `json:"locations,omitempty"`
			Zones     []string `json:"zones,omitempty"`
		} `json:"restrictionInfo,omitzero"`
	} `json:"restrictions,omitempty"`
}

type zonesOfSize struct {
	Location string        `json:"location"`
	Zones    []string      `json:"zones,omitempty"`
	Details  []zoneDetails `json:"zoneDetails,omitempty"`
}

type zoneDetails struct {
	Zones        []string     `json:"name"`
	Capabilities Capabilities `json:"capabilities"`
}

// The capabilities of a size that are read.
const (
	PremiumDisks          = "PremiumIO"
	EphemeralOSDisk       = "EphemeralOSDiskSupported"
	AcceleratedNetworking = "AcceleratedNetworkingEnabled"
	EncryptionAtHost      = "EncryptionAtHostSupported"
	UltraDisks            = "UltraSSDAvailable"
	Generations           = "HyperVGenerations"
	Architecture          = "CpuArchitectureType"
	DiskControllers       = "DiskControllerTypes"

	vCPUs, memory                       = "vCPUs", "MemoryGB"
	cacheBytes, temporaryMiB, nvmeInMiB = "CachedDiskBytes", "MaxResourceVolumeMB", "NvmeDiskSizeInMiB"
)

func (s *Size) key() string {
	if s.ResourceType != "virtualMachines" {
		return ""
	}
	return strings.ToLower(strings.Join(s.regions(), ",") + " " + s.Name)
}

func (s *Size) regions() []string {
	regions := slices.Clone(s.Locations)
	for _, info := range s.LocationInfo {
		regions = append(regions, info.Location)
	}
	for i, name := range regions {
		regions[i] = Plain(name)
	}
	slices.Sort(regions)
	return slices.Compact(regions)
}

func (s *Size) trim() {
	s.Capabilities = s.Capabilities.only(vCPUs, memory, Generations, Architecture, DiskControllers, PremiumDisks, EphemeralOSDisk,
		AcceleratedNetworking, EncryptionAtHost, UltraDisks, cacheBytes, temporaryMiB, nvmeInMiB)
	// What is left out counts as off, or as none.
	s.Capabilities = slices.DeleteFunc(s.Capabilities, func(c capability) bool { return strings.EqualFold(c.Value, "False") || c.Value == "0" })
	for i := range s.LocationInfo {
		info := &s.LocationInfo[i]
		slices.Sort(info.Zones)
		info.Details = slices.DeleteFunc(info.Details, func(d zoneDetails) bool { return !d.Capabilities.Has(UltraDisks) })
		for j := range info.Details {
			slices.Sort(info.Details[j].Zones)
			info.Details[j].Capabilities = info.Details[j].Capabilities.only(UltraDisks)
		}
	}
	for _, restriction := range s.Restrictions {
		slices.Sort(restriction.Info.Zones)
	}
}

func (s *Size) number(name string) int64 {
	n, _ := strconv.ParseInt(s.Capabilities.Text(name), 10, 64) // Absent is 0.
	return n
}

// VCPUs is 0 if Azure does not say.
func (s *Size) VCPUs() int64 { return s.number(vCPUs) }

// MemoryGB is 0 if Azure does not say.
func (s *Size) MemoryGB() float64 {
	n, _ := strconv.ParseFloat(s.Capabilities.Text(memory), 64) // Absent is 0.
	return n
}

// LocalDiskGiB is the largest place for an ephemeral OS disk, or 0 if that is not known.
func (s *Size) LocalDiskGiB() int64 {
	return max(s.number(cacheBytes)>>30, s.number(temporaryMiB)>>10, s.number(nvmeInMiB)>>10)
}

// Offer is where in one region a size may be used.
type Offer struct {
	// Restriction is Azure's reason for withholding the size in the whole region, or empty.
	Restriction string
	// Zones offer the size, and UltraZones offer it with Ultra disks.
	Zones, UltraZones []string
}

// In returns the offer in one of the size's regions.
func (s *Size) In(location string) (offer Offer) {
	isHere := func(name string) bool { return Plain(name) == Plain(location) }
	for _, info := range s.LocationInfo {
		if isHere(info.Location) {
			offer.Zones = append(offer.Zones, info.Zones...)
			for _, details := range info.Details {
				offer.UltraZones = append(offer.UltraZones, details.Zones...)
			}
		}
	}
	for _, restriction := range s.Restrictions {
		if regions := slices.Concat(restriction.Values, restriction.Info.Locations); len(regions) > 0 && !slices.ContainsFunc(regions, isHere) {
			continue
		}
		if restriction.Type == "Location" {
			offer.Restriction = restriction.ReasonCode
		}
		offer.Zones = slices.DeleteFunc(offer.Zones, func(zone string) bool { return slices.Contains(restriction.Info.Zones, zone) })
	}
	return offer
}

// Sizes are those of one region, by their names in lower case.
type Sizes map[string]*Size

// sizeList is Azure's answer, which in a snapshot is for all regions.
type sizeList struct {
	List[*Size]
	byRegion map[string]Sizes
}

func (l *sizeList) addPage(text []byte) error {
	err := l.List.addPage(text)
	l.byRegion = map[string]Sizes{}
	for _, size := range l.Value {
		for _, name := range size.regions() {
			if l.byRegion[name] == nil {
				l.byRegion[name] = Sizes{}
			}
			l.byRegion[name][strings.ToLower(size.Name)] = size
		}
	}
	return err
}

// Sizes lists a region's VM sizes.
func (f Facts) Sizes(subscription, location string) Fact[Sizes] {
	all := ask[sizeList](f, &Question{
		Path: under(ScopeOf(subscription), Compute, "skus"), Version: "2021-07-01", Lifetime: Catalogue,
		Query: url.Values{"$filter": {"location eq '" + Plain(location) + "'"}},
	})
	if all.Problem != nil {
		return Fact[Sizes]{Problem: all.Problem}
	}
	sizes := all.Value.byRegion[Plain(location)]
	if sizes == nil {
		// Every region has sizes. Azure lists none for one that it does not know, or has not opened to the subscription.
		return Fact[Sizes]{Problem: &Problem{Reason: NotReadable, Text: "no VM sizes are listed for this region"}}
	}
	return Fact[Sizes]{Value: &sizes, Outdated: all.Outdated}
}

// Usage is one quota.
type Usage struct {
	Name struct {
		Value string `json:"value"`
	} `json:"name"`
	CurrentValue float64 `json:"currentValue"`
	Limit        float64 `json:"limit"`
}

func (u *Usage) key() string { return strings.ToLower(u.Name.Value) }

// Free is how much of it is left.
func (u *Usage) Free() int64 { return int64(min(max(u.Limit-u.CurrentValue, 0), 1<<40)) }

// Usages lists the quotas of Compute or Network in a region.
func (f Facts) Usages(subscription, namespace, location string) Fact[List[*Usage]] {
	// Both providers have this version.
	return ask[List[*Usage]](f, &Question{Path: inRegion(subscription, namespace, location, "usages"), Version: computeVersion})
}
