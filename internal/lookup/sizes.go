package lookup

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capz-armguard/armguard/internal/azure"
	"github.com/capz-armguard/armguard/internal/region"
	"github.com/capz-armguard/armguard/internal/resolve"
	"github.com/capz-armguard/armguard/internal/suggest"
)

func (r *Run) checkMachines(ctx context.Context, subject *resolve.Subject, result *Result) {
	d, place := demandOf(subject), subject.Cluster().Placement()
	if d.size == "" {
		return
	}
	result.SizePath = d.sizePath
	if place.Subscription == "" || place.Location == "" {
		result.SizeProblem = &azure.Problem{Reason: idNotKnown, Text: "the cluster's subscription and region are not known"}
		return
	}
	question, location := Question{Subject: subject, Subscription: place.Subscription}, region.Canonical(place.Location)
	sizes := ask(ctx, r, question, func(s *azure.Session) azure.Answer[azure.Sizes] { return s.Sizes(ctx, place.Subscription, location) })
	if result.SizeProblem = sizes.Problem; sizes.Problem != nil {
		return
	}
	size := sizes.Value[strings.ToLower(d.size)]
	if !result.checkOffered(d, size, sizes.Value, location) {
		return
	}
	result.checkCapabilities(d, size)
	if d.count == 0 {
		return
	}

	quotas := ask(ctx, r, question, func(s *azure.Session) azure.Answer[azure.Quotas] { return s.Quotas(ctx, place.Subscription, location) })
	if result.SizeProblem = quotas.Problem; quotas.Problem != nil {
		return
	}
	names := []string{azure.RegionalQuota, size.Family}
	if d.isSpot {
		names = []string{azure.SpotQuota}
	}
	for _, name := range names {
		key := strings.ToLower(place.Subscription + " " + location + " " + name)
		r.claimed[key] += d.count * size.VCPUs
		if free, limited := quotas.Value[strings.ToLower(name)]; limited && r.claimed[key] > free {
			result.add(&quotaRule, d.sizePath, "with these %d machines, %d more vCPUs are needed of the quota %q in %s, where %d are free", d.count, r.claimed[key], name, location, free).
				Fix("ask Azure for more quota, or use fewer or smaller machines")
		}
	}
}

func (r *Result) checkOffered(d demand, size *azure.Size, all azure.Sizes, location string) bool {
	const listThem = "pick one from `az vm list-skus`"
	switch {
	case size == nil:
		var names []string
		for _, other := range all {
			names = append(names, other.Name)
		}
		slices.Sort(names)
		r.add(&sizeRule, d.sizePath, "the size %.100q is not offered in %.64q", d.size, location).Fix("%s", suggest.DidYouMean(d.size, names, listThem))
		return false
	case size.Restriction != "":
		r.add(&sizeRule, d.sizePath, "the size %q is withheld from this subscription in %.64q (%.64s)", size.Name, location, size.Restriction).Fix(listThem)
		return false
	case d.exactCase && size.Name != d.size:
		r.add(&sizeRule, d.sizePath, "CAPZ will not find the size %.100q in this letter case", d.size).Fix("write %q", size.Name)
	}
	if lacking := without(d.zones, size.Zones); len(lacking) > 0 {
		r.add(&sizeRule, d.sizePath, "the size %q is not offered in the zones %.20q of %.64q", size.Name, lacking, location).
			Fix("use another size, or its zones: %s", cmp.Or(strings.Join(size.Zones, ", "), "none"))
	}
	return true
}

func (r *Result) checkCapabilities(d demand, size *azure.Size) {
	need := func(path *field.Path, supported bool, what string) {
		if path != nil && !supported {
			r.add(&capabilityRule, path, "the size %q does not support %s", size.Name, what).Fix("use a size that does, or do without")
		}
	}
	need(d.premium, size.PremiumDisks, "premium disks")
	need(d.accelerated, size.AcceleratedNetworking, "accelerated networking")
	need(d.ephemeral, size.EphemeralOSDisk, "an ephemeral OS disk")
	if size.EphemeralOSDisk && size.LocalDiskGiB > 0 {
		need(d.ephemeral, d.osDiskGiB <= size.LocalDiskGiB, "an ephemeral OS disk this large")
	}
	if len(d.zones) > 0 {
		need(d.ultra, len(without(d.zones, size.UltraZones)) == 0, "Ultra disks in all of these zones")
	} else {
		// Cluster API may still pick a zone.
		need(d.ultra, size.UltraWithoutZone || len(size.UltraZones) > 0, "Ultra disks in this region")
	}
}

func without(zones, others []string) []string {
	return slices.DeleteFunc(slices.Clone(zones), func(zone string) bool { return slices.Contains(others, zone) })
}
