package aks

import (
	"path"
	"regexp"
	"strings"
	"unicode"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/arm/region"
	"github.com/capz-armguard/armguard/internal/base/cidr"
	"github.com/capz-armguard/armguard/internal/check/rule"
)

func accessRules() []rule.Rule {
	return []rule.Rule{
		{
			ID: "aks-authorized-ranges", Severity: rule.Error, Check: onCluster(checkAuthorizedRanges),
			Summary: "Authorized ranges are well-formed, and belong to a public API server.",
			Doc:     "CAPZ takes no bare address. More than 200, or 2,000 with VNet integration, is a warning.",
		},
		{
			ID: "aks-private-zone", Severity: rule.Error, Check: onCluster(checkPrivateZone),
			Summary: "A private cluster's DNS zone is `system`, `none`, or one that AKS can use.",
			Doc: "One's own zone is named `[SUBZONE.]privatelink.REGION.azmk8s.io`, and needs a user-assigned identity or a service " +
				"principal. Only such a zone takes `fqdnSubdomain`. With `none`, the public name must stay on.",
		},
		{
			ID: "aks-dns-prefix", Severity: rule.Error, Check: onCluster(checkDNSPrefix),
			Summary: "The DNS prefix has at most 54 letters, digits and inner hyphens.",
			Doc:     "CAPZ asks for at least 2. A ManagedCluster with neither a prefix nor `fqdnSubdomain` is a warning.",
		},
		{
			ID: "aks-http-proxy", Severity: rule.Error, Check: onCluster(checkHTTPProxy),
			Summary: "`httpProxy` has the scheme `http`.",
			Doc:     "Only `httpsProxy` may have another.",
		},
	}
}

func checkAuthorizedRanges(p *rule.Pass, c *cluster) {
	ranges := c.APIServer.AuthorizedRanges
	for _, text := range ranges.Items {
		_, isRange := cidr.Parse(text.Text)
		_, isAddress := cidr.ParseAddress(text.Text)
		// A service tag is a word.
		mayBeTag := text.Text != "" && unicode.IsLetter(rune(text.Text[0]))
		if isManaged(text) && isWritten(text) && !isRange {
			malformed(p, text).ByWebhookIf(true)
		} else if text.IsSet() && !isRange && !isAddress {
			malformed(p, text).WarnIf(mayBeTag)
		}
	}
	most := 200
	if !c.APIServer.VNetIntegration.IsOff() {
		most = 2000
	}
	if ranges.IsSet() && c.APIServer.IsPrivate.IsOn {
		p.At(ranges, "a private cluster takes no authorized ranges").Fix("remove them")
	} else if len(ranges.Items) > most {
		p.At(ranges, "there are %d ranges", len(ranges.Items)).Fix("use at most %d", most).Warn()
	}
}

var privateZoneName = regexp.MustCompile(`(?i)^([a-z0-9-]{1,32}\.)?private(link)?\.([a-z0-9]+)\.azmk8s\.io$`)

func checkPrivateZone(p *rule.Pass, c *cluster) {
	api := &c.APIServer
	zone := api.PrivateZone
	id, err := armid.Parse(armid.TidySlashes(zone.Text))
	isOwn := err == nil && id.Type.Is(armid.PrivateDNSZone)
	switch {
	case isOwn:
		checkOwnZone(p, c)
	case zone.Is("none") && api.PublicFQDN.IsFalse():
		p.At(zone, "with no private zone and no public name, nothing can find the API server").
			Fix("use the zone system, or set enablePrivateClusterPublicFQDN to true").Given(api.PublicFQDN, "the public name")
	case zone.IsOther("system", "none") && !isManaged(zone): // CAPZ's field is a matter for the arm-id rules.
		p.At(zone, "%.200q is not the ID of a private DNS zone", zone.Text).Fix("use system, none, or a zone's whole ARM ID")
	}
	isPublicWithoutZone := api.IsPrivate.IsOff() && !isOwn
	lacksOwnZone := zone.IsAbsent() || zone.Is("system", "none") || isPublicWithoutZone
	if c.FQDNSubdomain.IsSet() && lacksOwnZone {
		p.At(c.FQDNSubdomain, "only a private cluster with its own zone takes a subdomain").Fix("use dnsPrefix")
	}
}

func checkOwnZone(p *rule.Pass, c *cluster) {
	api := &c.APIServer
	zone := api.PrivateZone
	name := privateZoneName.FindStringSubmatch(path.Base(zone.Text))
	location := region.Canonical(c.Location.Text)
	isPublicCloud := c.Location.IsSet() && !strings.HasPrefix(location, "china") && !strings.HasPrefix(location, "us")
	switch {
	case !api.IsPrivate.IsOn && (isManaged(zone) || api.IsPrivate.IsOff()):
		reportForCAPZ(p, zone, "only a private cluster uses a private zone").Fix("set enablePrivateCluster to true").RestingOn(api.IsPrivate)
	case name == nil || strings.HasSuffix(zone.Text, "/"):
		if isManaged(zone) || isPublicCloud {
			reportWithCAPZ(p, zone, "AKS cannot use a zone of this name").Fix("end the ID in [subzone.]privatelink.{region}.azmk8s.io").
				WarnIf(!isManaged(zone) && api.IsPrivate.HoldsVariable())
		}
	case c.Identity.Type.Is("SystemAssigned") && c.ServicePrincipal.IsKnown() && !c.HasServicePrincipal():
		p.At(zone, "a system-assigned identity cannot be given rights on the zone before the cluster is made").
			Fix("use a user-assigned identity").Given(c.Identity.Type, "the identity").RestingOn(api.IsPrivate)
	case isPublicCloud && !strings.EqualFold(name[3], location):
		p.At(zone, "the zone is for %s, but the cluster is in %.100s", name[3], location).Fix("use a zone of the cluster's region").Warn()
	}
}

var dnsPrefix = regexp.MustCompile(`^[[:alnum:]]([[:alnum:]-]{0,52}[[:alnum:]])?$`)

func checkDNSPrefix(p *rule.Pass, c *cluster) {
	prefix := c.DNSPrefix
	switch {
	case isManaged(prefix):
		isNamed := c.Document.DefinedIn.GetName() != ""
		isCheckedByCAPZ := isManagedNonTemplate(prefix) && isNamed && prefix.IsKnown()
		isValid := len(prefix.Text) >= 2 && dnsPrefix.MatchString(prefix.Text)
		if isCheckedByCAPZ && !isValid {
			reportWithCAPZ(p, prefix, "%.100q (%d characters) cannot be a DNS prefix", prefix.Text, len(prefix.Text)).
				Fix("set one of 2 to 54 letters, digits and inner hyphens; the default is the control plane's name")
		}
	case prefix.IsAbsent() && c.FQDNSubdomain.IsAbsent():
		p.At(prefix, "the API server has no DNS prefix").Fix("set one").Warn()
	case prefix.IsSet() && !dnsPrefix.MatchString(prefix.Text):
		p.At(prefix, "%.100q (%d characters) cannot be a DNS prefix", prefix.Text, len(prefix.Text)).Fix("use 1 to 54 letters, digits and inner hyphens")
	}
}

func checkHTTPProxy(p *rule.Pass, c *cluster) {
	if proxy := c.HTTPProxy; proxy.IsSet() && !strings.HasPrefix(strings.ToLower(proxy.Text), "http://") {
		finding := p.At(proxy, "the proxy's URL does not start with http://").Fix("use that scheme here").Conceal() // It may hold a password.
		finding.SupersededByErrors()
	}
}
