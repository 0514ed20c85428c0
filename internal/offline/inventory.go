package offline

import (
	"context"
	"fmt"
	"strings"

	"github.com/capz-armguard/armguard/internal/armid"
	"github.com/capz-armguard/armguard/internal/engine"
	"github.com/capz-armguard/armguard/internal/feature"
	"github.com/capz-armguard/armguard/internal/inventory"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/report"
	"github.com/capz-armguard/armguard/internal/resolve"
	"github.com/capz-armguard/armguard/internal/rule"
)

// Inventory lists the Azure resources of every object in the set, in the order of the input.
func Inventory(ctx context.Context, set *Set, gates feature.Gates) (*report.Inventory, error) {
	revisions, err := set.resolve(ctx, resolve.Resolver{Gates: gates, FollowReferences: true}, nil)
	if err != nil {
		return nil, err
	}
	result := &report.Inventory{Resources: []report.Resource{}}
	for i, revision := range revisions {
		for _, resource := range inventory.Of(revision.Subject) {
			if set.Entries[i].BlankPoolName && resource.Type == armid.AgentPool {
				resource.ID, resource.Err = armid.ID{}, inventory.ErrEmptyName
			}
			result.Resources = append(result.Resources, report.NewResource(revision.Object, resource))
		}
	}
	return result, nil
}

var sharedResourceRule = rule.Rule{
	ID: "duplicate-resource", Severity: rule.Warning,
	Summary: "No two clusters create the same Azure resource.",
	Doc: "The first to come takes the resource as its own, and deletes it with itself; a resource group goes with all " +
		"that is in it. It is a warning because a resource that exists beforehand is only used. An owner annotation on " +
		"a group, `vnet.id` on a network, or ASO's `reconcile-policy: skip` says so. Files only.",
}

// addSharedResources reports, once for each object, the first resource that an earlier cluster creates too.
func (s *Set) addSharedResources(revisions []engine.Revision) {
	created := make([][]inventory.Resource, len(revisions))
	s.inParallel("Listing the resources of objects", len(revisions), func(i int) { created[i] = inventory.Of(revisions[i].Subject) })

	creators := map[string]object.Key{}
	for i := range revisions {
		cluster := revisions[i].Cluster()
		own := cluster.Holder()
		if cluster.CAPI != nil {
			own = object.KeyOf(cluster.CAPI)
		}
		var shared []inventory.Resource
		for _, resource := range created[i] {
			if own.Name == "" || resource.Relation != inventory.Creates || resource.Err != nil {
				continue
			}
			id := strings.ToLower(resource.ID.String())
			if creator, taken := creators[id]; !taken {
				creators[id] = own
			} else if creator != own {
				shared = append(shared, resource)
			}
		}
		if len(shared) == 0 {
			continue
		}
		id := shared[0].ID.String()
		problem := fmt.Sprintf("%s also creates %q", creators[strings.ToLower(id)], id)
		if len(shared) > 1 {
			problem += fmt.Sprintf(", the first of %d such resources", len(shared))
		}
		revisions[i].Found = append(revisions[i].Found, &rule.Finding{
			Rule: sharedResourceRule.ID, Severity: rule.Warning, Path: shared[0].Path, Problem: problem,
			Remedy: "give each cluster its own, or mark the resource as one that exists already",
		})
	}
}
