package offline

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/engine"
	"github.com/capz-armguard/armguard/internal/inventory"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/resolve"
	"github.com/capz-armguard/armguard/internal/rule"
)

var sharedResourceRule = rule.Rule{
	ID: "duplicate-resource", Severity: rule.Warning,
	Summary: "No two clusters create the same Azure resource.",
	Doc: "The first to come takes the resource as its own, and deletes it with itself; a resource group goes with all " +
		"that is in it. It is a warning because a resource that exists beforehand is only used. An owner annotation on " +
		"a group, `vnet.id` on a network, or ASO's `reconcile-policy: skip` says so. Files only.",
}

// idHash stands for an ID, since a fleet's IDs would take more memory than its manifests.
type idHash uint64

var idSeed = maphash.MakeSeed()

func hashOf(id string) idHash { return idHash(maphash.String(idSeed, id)) }

// addSharedResources reports, once for each object, the first resource that an earlier cluster creates too.
func (s *Set) addSharedResources(revisions []engine.Revision) {
	clusters, created := make([]object.Key, len(revisions)), make([][]idHash, len(revisions))
	s.inParallel("Listing resources", len(revisions), func(i int) {
		if clusters[i] = clusterKey(revisions[i].Cluster()); clusters[i].Name != "" {
			for _, id := range inventory.CreatedIDs(revisions[i].Subject) {
				created[i] = append(created[i], hashOf(id))
			}
		}
	})

	creators := make(map[idHash]*object.Key, 2*len(revisions))
	for i, ids := range created {
		var shared []idHash
		for _, id := range ids {
			if creator := creators[id]; creator == nil {
				creators[id] = &clusters[i]
			} else if *creator != clusters[i] {
				shared = append(shared, id)
			}
		}
		if len(shared) > 0 {
			revisions[i].Found = append(revisions[i].Found, sharedResourceFinding(revisions[i].Subject, *creators[shared[0]], shared))
		}
	}
}

func clusterKey(cluster resolve.Cluster) object.Key {
	if cluster.CAPI != nil {
		return object.KeyOf(cluster.CAPI)
	}
	return cluster.Holder()
}

func sharedResourceFinding(subject *resolve.Subject, creator object.Key, shared []idHash) *rule.Finding {
	resources := inventory.Of(subject)
	first := resources[slices.IndexFunc(resources, func(r inventory.Resource) bool {
		return r.Relation == inventory.Creates && hashOf(strings.ToLower(r.ID.String())) == shared[0]
	})]
	problem := fmt.Sprintf("%s also creates %q", creator, first.ID)
	if count := sets.New(shared...).Len(); count > 1 {
		problem += fmt.Sprintf(", the first of %d such resources", count)
	}
	return &rule.Finding{
		Rule: sharedResourceRule.ID, Severity: rule.Warning, Path: first.Path, Problem: problem,
		Remedy: "give each cluster its own, or mark the resource as one that exists already",
	}
}
