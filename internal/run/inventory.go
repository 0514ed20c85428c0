package run

import (
	"context"
	"slices"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/inventory"
	"github.com/capz-armguard/armguard/internal/source/load"
	"github.com/capz-armguard/armguard/internal/source/render"
)

// Resource is an Azure resource with the object that has it.
type Resource struct {
	inventory.Resource
	Object object.Object
	// Cluster is set if the object is rendered from a topology, and IsRandom if the ID then has a made-up name in it.
	Cluster  *object.Cluster
	IsRandom bool
	// Root names the rendering that has the object, if any.
	Root string
}

// Listing is the Azure resources of a set.
type Listing struct {
	// Resources are in the order of the input.
	Resources []Resource
	// Revisions are all the objects, with their surroundings.
	Revisions []check.Revision
	// Verdicts are those of the given rules, which should say where the list is incomplete.
	Verdicts []check.Verdict
}

// List lists the Azure resources of every object in the set.
func List(ctx context.Context, rules *check.Engine, set *load.Set, options Options) (*Listing, error) {
	listing := &Listing{}
	set = newSide(set, render.NewRevision(set.Renderings)).Set
	resolver := graph.Resolver{Gates: rules.Gates(), FollowReferences: true}
	for _, scope := range set.Scopes() {
		r := relation{scope: scope, options: options, resolver: resolver}
		revisions, err := r.relate(ctx)
		if err != nil {
			return nil, err
		}
		revisions = slices.DeleteFunc(revisions, r.isShared)
		resources := make([][]Resource, len(revisions))
		verdicts := make([]check.Verdict, len(revisions))
		err = options.Progress.Each(ctx, "Listing resources", len(revisions), func(i int) (err error) {
			resources[i] = resourcesOf(revisions[i], scope.Entries[writtenFileOf(revisions[i]).Position])
			verdicts[i], err = rules.Evaluate(ctx, check.Request{New: revisions[i]})
			return err
		})
		if err != nil {
			return nil, err
		}
		listing.Revisions = append(listing.Revisions, revisions...)
		listing.Resources = append(listing.Resources, slices.Concat(resources...)...)
		listing.Verdicts = append(listing.Verdicts, check.Combine(verdicts)...)
	}
	return listing, nil
}

var poolNamePath = fieldpath.New("spec", "name")

func resourcesOf(revision check.Revision, entry *load.Entry) []Resource {
	if revision.Use == graph.UsedByClusterClass && revision.File.Input.RenderedTemplates.Has(object.KeyOf(revision.Object)) {
		return nil // What is made from it is listed.
	}
	var resources []Resource
	for _, resource := range inventory.Of(revision.Subject) {
		// Defaulting hides a name that is written, but empty.
		if resource.Type == armid.AgentPool && revision.File.Spellings.At(poolNamePath) == "" {
			resource.ID = armid.ID{}
			resource.Err = inventory.ErrEmptyName
		}
		listed := Resource{Resource: resource, Object: revision.Object}
		if entry.Root != nil {
			listed.Root = entry.Root.Name
		}
		if made := revision.Made; made != nil {
			listed.Cluster = made.Rendering.Cluster
			listed.IsRandom = made.Rendering.HasRandom(resource.ID.String())
		}
		resources = append(resources, listed)
	}
	return resources
}
