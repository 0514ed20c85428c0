package subscription

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/base/printable"
	"github.com/capz-armguard/armguard/internal/base/suggest"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/lower/sent"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// server is a flexible one of PostgreSQL or MySQL.
type server struct {
	pass *rule.Pass
	sent.Request
	location, tier, size, version, zone, availability doc.Text
	outdated                                          time.Time
}

// serverOffer is what a region has for one server. A list is nil where Azure does not say.
type serverOffer struct {
	tiers, sizes, versions, zones, modes []string
}

func checkDatabases(p *rule.Pass) {
	for _, r := range placed(p) {
		if !r.Type.Is(armid.PostgreSQLServer) && !r.Type.Is(armid.MySQLServer) || regionOf(r.Location()) == "" {
			continue
		}
		s := &server{
			pass: p, Request: r, location: r.Location(), tier: r.Text("sku", "tier"), size: r.Text("sku", "name"), version: r.Text("properties", "version"),
			zone: r.Text("properties", "availabilityZone"), availability: r.Text("properties", "highAvailability", "mode"),
		}
		read := s.ofMySQL
		if r.Type.Is(armid.PostgreSQLServer) {
			read = s.ofPostgreSQL
		}
		if offer, problem := read(); problem != nil {
			p.UnansweredOnce(r, r.Cause(), problem, fmt.Sprintf("what %s offers in %s was", facts.NamespaceOf(r.Type), regionOf(s.location)))
		} else {
			s.check(offer)
		}
	}
}

func (s *server) ofPostgreSQL() (offer serverOffer, _ *facts.Problem) {
	listed := s.Azure.PostgreSQL(s.Subscription, regionOf(s.location))
	if s.outdated = listed.Outdated; listed.Problem != nil {
		return offer, listed.Problem
	}
	for _, each := range listed.Value.Value {
		if strings.EqualFold(each.Restricted, "Enabled") {
			continue
		}
		offer.versions = append(offer.versions, facts.Names(each.Versions)...)
		for _, edition := range each.Editions {
			if offer.tiers = append(offer.tiers, edition.Name); s.tier.IsOther(edition.Name) {
				continue
			}
			for _, size := range edition.Sizes {
				if offer.sizes = append(offer.sizes, size.Name); s.size.Is(size.Name) {
					offer.zones, offer.modes = size.Zones, size.HAModes
				}
			}
		}
	}
	return offer, nil
}

func (s *server) ofMySQL() (offer serverOffer, _ *facts.Problem) {
	listed := s.Azure.MySQL(s.Subscription, regionOf(s.location))
	if s.outdated = listed.Outdated; listed.Problem != nil {
		return offer, listed.Problem
	}
	for _, each := range listed.Value.Value {
		offer.modes = append(offer.modes, each.HAModes...)
		if len(each.Editions) > 0 && !strings.EqualFold(each.Zone, "none") {
			offer.zones = append(offer.zones, each.Zone)
		}
		for _, edition := range each.Editions {
			offer.tiers = append(offer.tiers, edition.Name)
			for _, version := range edition.Versions {
				if offer.versions = append(offer.versions, version.Name); !s.tier.IsOther(edition.Name) {
					offer.sizes = append(offer.sizes, facts.Names(version.Sizes)...)
				}
			}
		}
	}
	return offer, nil
}

func (s *server) check(offer serverOffer) {
	region := regionOf(s.location)
	lacks := func(value doc.Text, offered []string) bool { return len(offered) > 0 && value.IsOther(offered...) }
	if offer.tiers != nil && !lacks(s.tier, offer.tiers) && !lacks(s.size, offer.sizes) && !lacks(s.version, offer.versions) &&
		!lacks(s.zone, offer.zones) && !lacks(s.availability, append(offer.modes, "Disabled")) {
		return // Then it does not matter whether the server exists.
	}
	running := cmp.Or(s.Existing().Value, &facts.Resource{})
	isNew := s.Existing().Problem != nil
	report := func(value doc.Text, what string, offered []string) *rule.Finding {
		const most = 8
		slices.Sort(offered)
		choices := slices.Compact(offered)
		return s.pass.At(value, "%s does not offer the %s %.100q in %q", facts.NamespaceOf(s.Type), what, value.Text, region).
			Fix("%s", suggest.DidYouMean(value.Text, choices, "use one that it does: "+printable.Few(choices, most))).
			Keyed(value.Text + " " + region).RestingOn(s.location).AsOf(s.outdated).WarnIf(s.MayExistUnseen())
	}
	switch {
	case offer.tiers == nil && isNew:
		s.pass.At(s.location, "the subscription may make no server of %s in %q", facts.NamespaceOf(s.Type), region).
			Fix("use another region, or ask Azure's support for access to this one").Keyed(region).AsOf(s.outdated).WarnIf(s.MayExistUnseen())
	case s.size.Is(running.SKU.Name):
	case lacks(s.tier, offer.tiers):
		report(s.tier, "tier", offer.tiers)
	case lacks(s.size, offer.sizes):
		report(s.size, "size", offer.sizes).RestingOn(s.tier)
	}
	if lacks(s.version, offer.versions) && !s.version.Is(running.Properties.Version) {
		report(s.version, "version", offer.versions)
	}
	if isNew && lacks(s.zone, offer.zones) {
		report(s.zone, "zone", offer.zones).RestingOn(s.size)
	}
	if isNew && lacks(s.availability, offer.modes) && !s.availability.Is("Disabled") {
		report(s.availability, "high availability", offer.modes).RestingOn(s.size)
	}
}
