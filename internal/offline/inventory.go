package offline

import (
	"context"

	"github.com/capz-armguard/armguard/internal/armid"
	"github.com/capz-armguard/armguard/internal/feature"
	"github.com/capz-armguard/armguard/internal/inventory"
	"github.com/capz-armguard/armguard/internal/report"
	"github.com/capz-armguard/armguard/internal/resolve"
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
