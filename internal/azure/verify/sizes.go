package verify

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/region"
	"github.com/capz-armguard/armguard/internal/azure/armclient"
	"github.com/capz-armguard/armguard/internal/base/suggest"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/graph"
)

// The least that CAPZ asks of a size.
const leastVCPUs, leastMemoryGB = 2, 2

func (r *Run) checkMachines(ctx context.Context, node *graph.Node, result *Result) {
	if d := demandOf(node); d.size != "" {
		place := node.Cluster().Placement()
		r.checkDemand(ctx, Question{Node: node, Subscription: place.Subscription}, place.Location, d, result)
	}
	for _, resource := range node.Resources() {
		r.checkASOPools(ctx, node, resource, result)
	}
}

func (r *Result) sizeNotChecked(size doc.Value, problem *armclient.Problem) {
	if r.SizeProblem == nil {
		r.SizePath, r.SizeProblem = size.Place().Path, problem
	}
}

func (r *Run) checkDemand(ctx context.Context, question Question, location string, d demand, result *Result) {
	subscription := question.Subscription
	location = region.Canonical(location)
	if subscription == "" || location == "" {
		result.sizeNotChecked(d.value(d.sizeField), &armclient.Problem{Reason: idNotKnown, Text: "the cluster's subscription and region are not known"})
		return
	}
	sizes := ask(ctx, r, question, func(s *armclient.Session) armclient.Answer[armclient.Sizes] {
		return s.Sizes(ctx, subscription, location)
	})
	if sizes.Problem != nil {
		result.sizeNotChecked(d.value(d.sizeField), sizes.Problem)
		return
	}
	size := sizes.Value[strings.ToLower(d.size)]
	if !result.checkOffered(d, size, sizes.Value, location) {
		return
	}
	result.checkCapabilities(d, size)
	if d.count > 0 {
		r.checkQuota(ctx, question, location, d, size, result)
	}
}

// checkQuota adds the machines to those that the run has counted so far.
func (r *Run) checkQuota(ctx context.Context, question Question, location string, d demand, size *armclient.Size, result *Result) {
	subscription := question.Subscription
	quotas := ask(ctx, r, question, func(s *armclient.Session) armclient.Answer[armclient.Quotas] {
		return s.Quotas(ctx, subscription, location)
	})
	if quotas.Problem != nil {
		result.sizeNotChecked(d.value(d.sizeField), quotas.Problem)
		return
	}
	names := []string{armclient.RegionalQuota, size.Family}
	if d.isSpot {
		names = []string{armclient.SpotQuota}
	}
	for _, name := range names {
		key := strings.ToLower(subscription + " " + location + " " + name)
		r.claimed[key] += d.count * size.VCPUs
		if free, limited := quotas.Value[strings.ToLower(name)]; limited && r.claimed[key] > free {
			result.add(&quotaRule, d.value(d.sizeField), key, "with these %d machines, %d more vCPUs are needed of the quota %q in %s, where %d are free", d.count, r.claimed[key], name, location, free).
				Fix("ask Azure for more quota, or use fewer or smaller machines").RestingOn(d.spotUnlessSet()...)
		}
	}
}

func (r *Result) checkOffered(d demand, size *armclient.Size, all armclient.Sizes, location string) bool {
	const listThem = "pick one from `az vm list-skus`"
	asked := fmt.Sprint(d.size, " ", location, " ", d.zones)
	switch {
	case size == nil:
		var names []string
		for _, other := range all {
			names = append(names, other.Name)
		}
		slices.Sort(names)
		r.add(&sizeRule, d.value(d.sizeField), asked, "the size %.100q is not offered in %.64q", d.size, location).
			Fix("%s", suggest.DidYouMean(d.size, names, listThem))
		return false
	case size.Restriction != "":
		r.add(&sizeRule, d.value(d.sizeField), asked, "the size %q is withheld from this subscription in %.64q (%.64s)", size.Name, location, size.Restriction).
			Fix(listThem)
		return false
	case d.madeByCAPZ && isTooSmallForCAPZ(size):
		r.add(&sizeRule, d.value(d.sizeField), asked, "the size %q is too small for CAPZ", size.Name).
			Fix("use one with at least %d vCPUs and %d GB of memory", leastVCPUs, leastMemoryGB)
	case d.madeByCAPZ && size.Name != d.size:
		r.add(&sizeRule, d.value(d.sizeField), asked, "CAPZ will not find the size %.100q in this letter case", d.size).Fix("write %q", size.Name)
	}
	if lacking := without(d.zones, size.Zones); len(lacking) > 0 {
		r.add(&sizeRule, d.value(d.sizeField), asked, "the size %q is not offered in the zones %.20q of %.64q", size.Name, lacking, location).
			Fix("use another size, or its zones: %s", cmp.Or(strings.Join(size.Zones, ", "), "none"))
	}
	return true
}

// isTooSmallForCAPZ takes a figure of 0 for one that Azure has not given.
func isTooSmallForCAPZ(size *armclient.Size) bool {
	lacksVCPUs := size.VCPUs > 0 && size.VCPUs < leastVCPUs
	lacksMemory := size.MemoryGB > 0 && math.Round(size.MemoryGB) < leastMemoryGB
	return lacksVCPUs || lacksMemory
}

func (r *Result) checkCapabilities(d demand, size *armclient.Size) {
	need := func(field any, supported bool, what string) {
		if field != nil && !supported {
			r.add(&capabilityRule, d.value(field), fmt.Sprint(size.Name, " ", what, " ", d.zones), "the size %q does not support %s", size.Name, what).
				Fix("use a size that does, or do without")
		}
	}
	need(d.premium, size.PremiumDisks, "premium disks")
	need(d.accelerated, size.AcceleratedNetworking, "accelerated networking")
	need(d.hostEncryption, size.EncryptionAtHost, "encryption at host")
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
