package facts

import (
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/armid"
)

// This file has what AKS and the database servers offer in a region.

// The providers of those.
const (
	ContainerService = "Microsoft.ContainerService"
	PostgreSQL       = "Microsoft.DBforPostgreSQL"
	MySQL            = "Microsoft.DBforMySQL"
)

const aksVersion = "2025-02-01"

// KubernetesVersions are those of AKS.
type KubernetesVersions struct {
	Values []MinorVersion `json:"values"`
}

// MinorVersion is one such as "1.33", with its patches.
type MinorVersion struct {
	Version      string `json:"version"`
	Capabilities struct {
		SupportPlan []string `json:"supportPlan,omitempty"`
	} `json:"capabilities,omitzero"`
	Patches map[string]struct {
		Upgrades []string `json:"upgrades"`
	} `json:"patchVersions"`
}

func (v *KubernetesVersions) trim() {
	slices.SortFunc(v.Values, func(a, b MinorVersion) int { return strings.Compare(a.Version, b.Version) })
	for _, minor := range v.Values {
		slices.Sort(minor.Capabilities.SupportPlan)
		for _, patch := range minor.Patches {
			slices.Sort(patch.Upgrades)
		}
	}
}

var errNothingListed = &Problem{Reason: NotReadable, Text: "Azure lists nothing for this region"}

// KubernetesVersions lists those that AKS offers in a region.
func (f Facts) KubernetesVersions(subscription, location string) Fact[KubernetesVersions] {
	offered := ask[KubernetesVersions](f, &Question{Path: inRegion(subscription, ContainerService, location, "kubernetesVersions"), Version: aksVersion, Lifetime: Catalogue})
	if offered.Problem == nil && len(offered.Value.Values) == 0 {
		return Fact[KubernetesVersions]{Problem: errNothingListed}
	}
	return offered
}

// UpgradeProfile is where one AKS cluster may go, even from a version that is no longer offered.
type UpgradeProfile struct {
	Properties struct {
		ControlPlane struct {
			Version  string `json:"kubernetesVersion"`
			Upgrades []struct {
				Version string `json:"kubernetesVersion"`
			} `json:"upgrades"`
		} `json:"controlPlaneProfile"`
	} `json:"properties"`
}

// Upgrades returns the versions, sorted.
func (p *UpgradeProfile) Upgrades() (versions []string) {
	for _, upgrade := range p.Properties.ControlPlane.Upgrades {
		versions = append(versions, upgrade.Version)
	}
	slices.Sort(versions)
	return versions
}

// UpgradeProfile asks for that of a cluster.
func (f Facts) UpgradeProfile(cluster armid.ID) Fact[UpgradeProfile] {
	return ask[UpgradeProfile](f, &Question{Path: cluster.String() + "/upgradeProfiles/default", Version: aksVersion})
}

// PostgreSQLOffer is what a subscription may use of flexible servers.
type PostgreSQLOffer struct {
	Name string `json:"name"`
	// Restricted is "Enabled" where the subscription may make no server.
	Restricted string `json:"restricted,omitempty"`
	Editions   []struct {
		Name  string `json:"name"`
		Sizes []struct {
			Name    string   `json:"name"`
			Zones   []string `json:"supportedZones,omitempty"`
			HAModes []string `json:"supportedHaMode,omitempty"`
		} `json:"supportedServerSkus"`
	} `json:"supportedServerEditions"`
	Versions []Named `json:"supportedServerVersions"`
}

func (o *PostgreSQLOffer) key() string { return "offer " + strings.ToLower(o.Name) }

// PostgreSQL lists the offers of a region.
func (f Facts) PostgreSQL(subscription, location string) Fact[List[*PostgreSQLOffer]] {
	return offersIn[*PostgreSQLOffer](f, inRegion(subscription, PostgreSQL, location, "capabilities"), "2025-08-01")
}

// MySQLOffer is what a subscription may use of flexible servers in one zone, or for the zone "none" in any.
type MySQLOffer struct {
	Zone     string   `json:"zone"`
	HAModes  []string `json:"supportedHAMode,omitempty"`
	Editions []struct {
		Name     string `json:"name"`
		Versions []struct {
			Name  string  `json:"name"`
			Sizes []Named `json:"supportedSkus"`
		} `json:"supportedServerVersions"`
	} `json:"supportedFlexibleServerEditions"`
}

func (o *MySQLOffer) key() string { return "zone " + strings.ToLower(o.Zone) }

// MySQL lists the offers of a region.
func (f Facts) MySQL(subscription, location string) Fact[List[*MySQLOffer]] {
	return offersIn[*MySQLOffer](f, inRegion(subscription, MySQL, location, "capabilities"), "2021-05-01")
}

func offersIn[T item](f Facts, path, version string) Fact[List[T]] {
	offers := ask[List[T]](f, &Question{Path: path, Version: version, Lifetime: Catalogue})
	if offers.Problem == nil && len(offers.Value.Value) == 0 {
		return Fact[List[T]]{Problem: errNothingListed}
	}
	return offers
}
