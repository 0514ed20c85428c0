package run

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/base/progress"
	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/expand/defaults"
	"github.com/capz-armguard/armguard/internal/expand/topology"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/inventory"
	"github.com/capz-armguard/armguard/internal/source/load"
	"github.com/capz-armguard/armguard/internal/target/crdpattern"
	"github.com/capz-armguard/armguard/internal/target/crdschema"
)

// Options is what is known of the management cluster beyond the input.
type Options struct {
	// Old is the earlier revision, if any. An object that it has too is validated as an update.
	Old *load.Set
	// AdditionalCRDs are the ASO kinds that are installed beyond CAPZ's.
	AdditionalCRDs crdpattern.Pattern
	// Definitions are the user's own CRDs.
	Definitions crdschema.Definitions
	// Policies, if any, hold in every namespace in place of the input's.
	Policies []*object.Policy
	// Unrelated are patterns for the deployers and sources that make nothing in Azure, which a plan then passes over.
	Unrelated []string
	// Stored says that the objects come from a cluster, which has admitted them.
	Stored bool
	// LookUp, if set, returns what Azure has to say about each subject.
	LookUp   func(context.Context, []*graph.Subject) ([][]*rule.Finding, error)
	Progress *progress.Meter

	// names are those that a cluster has given the objects of each topology.
	names map[object.Key]topology.Names
}

// relation is the work of finding what surrounds each object of one scope.
type relation struct {
	scope    load.Scope
	options  Options
	resolver graph.Resolver
	earlier  earlier
}

// isShared is true of what is in the scope only to check the rest against.
func (r relation) isShared(revision check.Revision) bool {
	return writtenFileOf(revision).Position < r.scope.Shared
}

// relate returns a revision for each entry, and then for each object that is rendered from one. Each has all its
// defaults, and is resolved in the light of all the others.
func (r relation) relate(ctx context.Context) ([]check.Revision, error) {
	input := r.newInput()
	entries, err := r.renderTopologies(ctx, input)
	if err != nil {
		return nil, err
	}
	if err := r.applyOwners(ctx, input, entries); err != nil {
		return nil, err
	}
	resolver := r.resolver
	resolver.Source = input.Index
	resolver.Memo = &graph.Memo{}

	revisions := make([]check.Revision, len(input.Files))
	err = r.options.Progress.Each(ctx, "Relating objects", len(revisions), func(i int) error {
		file := input.Files[i]
		revisions[i] = check.Revision{Subject: &graph.Subject{Object: file.Object}, File: file, Topology: file.Topology, Made: file.Made}
		if file.Unread != nil {
			return nil
		}
		subject, err := resolver.Resolve(ctx, file.Object)
		if r.options.Policies != nil {
			subject.Policies = r.options.Policies
		}
		machine, _ := object.MachineOf(file.Object)
		file.RoleAssumed = machine.Identity == infrav1.VMIdentitySystemAssigned && machine.SystemAssignedIdentityRole == nil
		subject.Object, _ = defaults.Role(subject)
		file.Object = subject.Object
		file.Subject = subject
		revisions[i].Subject = subject
		return err
	})
	return revisions, err
}

func (r relation) newInput() *rule.Input {
	input := &rule.Input{
		Files:             make([]*rule.File, len(r.scope.Entries)),
		AdditionalCRDs:    r.options.AdditionalCRDs,
		Stored:            r.options.Stored,
		UsesCAPZ:          len(r.options.AdditionalCRDs) > 0,
		Classes:           sets.New[object.Key](),
		RenderedTemplates: sets.New[object.Key](),
		Exists:            func(key object.Key) bool { return r.earlier.objects[key].Subject != nil },
		Variables:         sets.New[string](),
	}
	if len(r.options.AdditionalCRDs) == 0 {
		input.Operator = r.scope.Operator
	}
	for i, entry := range r.scope.Entries {
		input.Files[i] = &rule.File{Written: &entry.Written, Object: entry.Object, Position: i, Input: input}
		note(input, entry)
	}
	input.Index = r.indexOf(input.Files)
	return input
}

// note records what an entry says about the input as a whole.
func note(input *rule.Input, entry *load.Entry) {
	kind := object.KindOf(entry.Object)
	if object.IsAzureInfrastructure(kind) {
		input.UsesCAPZ = true
	}
	if selectsNamespaces(entry.Object) {
		input.SelectsNamespaces = true
	}
	if cluster, isCluster := entry.Object.(*object.Cluster); isCluster && cluster.Class.Name != "" {
		input.Classes.Insert(cluster.Class)
	}

	input.HasDoubts = input.HasDoubts || entry.Written.Doubt != nil

	unfilled := entry.Written.Variables
	if unfilled == nil {
		return
	}
	for _, use := range unfilled.Uses {
		input.Variables.Insert(strings.ToLower(use.Name))
	}
	_, hasPolicy := entry.Object.GetAnnotations()[object.ReconcilePolicyAnnotation]
	hidesPolicy := unfilled.Overlaps(fieldpath.Annotation(object.ReconcilePolicyAnnotation)) || hasPolicy && unfilled.Overlaps(fieldpath.New("metadata", "name"))
	if kind == object.NamespaceKind && hidesPolicy {
		input.UnknownNamespace = entry.Object
	}
	credential, isSecret := entry.Object.(*object.Credential)
	if isSecret && credential.HasSubscription && unfilled.Overlaps(fieldpath.New("metadata")) {
		input.UnnamedCredential = credential
	}
}

func selectsNamespaces(obj object.Object) bool {
	if identity, isIdentity := obj.(*infrav1.AzureClusterIdentity); isIdentity {
		return identity.Spec.AllowedNamespaces != nil && identity.Spec.AllowedNamespaces.Selector != nil
	}
	return object.KindOf(obj) == object.PolicyKind
}

// applyOwners gives each cluster the defaults that follow from its owner and its earlier revision, and indexes the
// result. Owners are ASO objects, which have no such defaults themselves.
func (r relation) applyOwners(ctx context.Context, input *rule.Input, entries []*load.Entry) error {
	resolver := r.resolver
	resolver.Source = input.Index
	changed := false
	for i, entry := range entries {
		if entry.Written.Unread != nil || input.Files[i].Topology != nil {
			continue
		}
		owner, err := resolver.Owner(ctx, entry.Object)
		if err != nil {
			return err
		}
		var stored object.Object
		if earlier := r.earlier.objects[object.KeyOf(entry.Object)]; earlier.Subject != nil {
			owner = earlier.Owner // What it filled in at creation is still there.
			stored = earlier.Object
		}
		input.Files[i].Object, _ = entry.Under(owner, stored)
		changed = changed || input.Files[i].Object != entry.Object
	}
	if changed {
		input.Index = r.indexOf(input.Files)
	}
	return nil
}

func (r relation) indexOf(files []*rule.File) *graph.Index {
	objects := make([]object.Object, 0, len(files))
	for _, file := range files {
		if file.Unread == nil {
			objects = append(objects, file.Object)
		}
	}
	index := graph.NewIndex(objects)
	index.Definitions = r.options.Definitions
	index.Subscriptions = r.scope.Subscriptions
	index.AssumesBuiltIn = r.options.Stored
	return index
}

// relateAndFindShared also notes on each file which of its Azure resources an earlier cluster creates too.
func (r relation) relateAndFindShared(ctx context.Context) ([]check.Revision, error) {
	revisions, err := r.relate(ctx)
	if err != nil {
		return nil, err
	}
	created := make([]inventory.Created, len(revisions))
	err = r.options.Progress.Each(ctx, "Listing resources", len(revisions), func(i int) error {
		created[i] = inventory.HashCreated(revisions[i].Subject)
		return nil
	})
	creators := make(inventory.Creators, 2*len(revisions))
	for i, revision := range revisions {
		revision.File.Shared = creators.Add(revision.Subject, created[i])
	}
	return revisions, err
}
