package offline

import (
	"context"
	"errors"
	"slices"

	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/crdpattern"
	"github.com/capz-armguard/armguard/internal/defaults"
	"github.com/capz-armguard/armguard/internal/engine"
	"github.com/capz-armguard/armguard/internal/feature"
	"github.com/capz-armguard/armguard/internal/manifest"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/report"
	"github.com/capz-armguard/armguard/internal/resolve"
	"github.com/capz-armguard/armguard/internal/rule"
)

// Options is what is known of the management cluster beyond the input.
type Options struct {
	// Old is the earlier revision, which may be empty. An object that it has too is judged as an update.
	Old *Set
	// AdditionalCRDs are the ASO kinds that are installed beyond CAPZ's.
	AdditionalCRDs crdpattern.Pattern
	// Stored says that the objects come from a cluster, which has admitted them.
	Stored bool
	// More, if set, returns further findings for each subject.
	More func(context.Context, []*resolve.Subject) [][]*rule.Finding
}

// Validate judges every object of the set in the light of all the others. It applies defaults to them.
func Validate(ctx context.Context, judge *engine.Engine, set *Set, options Options) (*report.Report, error) {
	old := options.Old
	stored, err := old.byKey(ctx, judge.Gates())
	if err != nil {
		return nil, err
	}
	revisions, err := set.resolve(ctx, resolve.Resolver{Gates: judge.Gates(), FollowReferences: options.More != nil}, stored)
	if err != nil {
		return nil, err
	}
	for _, revision := range revisions {
		// As at admission, both revisions stand under today's policies.
		if earlier := stored[object.KeyOf(revision.Object)]; earlier.Subject != nil {
			earlier.Policies = revision.Policies
		}
	}
	if !options.Stored {
		set.addCAPZFaults(revisions, stored)
	}
	set.addSharedResources(revisions)
	findings := make([][]*rule.Finding, len(set.Entries))
	set.inParallel("Judging objects", len(set.Entries), func(i int) {
		revisions[i].File.AdditionalCRDs = options.AdditionalCRDs
		switch entry := set.Entries[i]; {
		case entry.Unrecognised:
			findings[i] = entry.Found
		case options.Stored:
			findings[i] = append(revisions[i].Found, judge.Audit(revisions[i].Subject)...)
		default:
			findings[i] = judge.Judge(engine.Request{New: revisions[i], Old: stored[object.KeyOf(entry.Object)]})
			entry.softenPatched(findings[i])
		}
	})

	if options.More != nil {
		subjects := make([]*resolve.Subject, len(revisions))
		for i, revision := range revisions {
			subjects[i] = revision.Subject
		}
		for i, more := range options.More(ctx, subjects) {
			findings[i] = append(findings[i], more...)
		}
	}

	result := report.New(set.Objects(), set.SkippedObjects+set.SkippedOther, slices.Concat(old.Unreadable, set.Unreadable))
	result.AddUnlisted(limit(findings))
	unfilled := unfilledVariables{}
	for i, located := range set.locate(findings) {
		for _, f := range unfilled.replace(located) {
			result.Add(report.NewFinding(set.Entries[i].Object, f.Finding, f.spot))
		}
	}
	return result, nil
}

func (s *Set) byKey(ctx context.Context, gates feature.Gates) (map[object.Key]engine.Revision, error) {
	revisions, err := s.resolve(ctx, resolve.Resolver{Gates: gates}, nil)
	byKey := map[object.Key]engine.Revision{}
	for i, revision := range revisions {
		if key := object.KeyOf(revision.Object); key.Name != "" && !s.Entries[i].Unrecognised {
			byKey[key] = revision
		}
	}
	return byKey, err
}

// resolve applies the defaults in the order of the mutating webhooks, and then finds what surrounds each entry.
func (s *Set) resolve(ctx context.Context, resolver resolve.Resolver, stored map[object.Key]engine.Revision) ([]engine.Revision, error) {
	var objects []object.Object
	for _, entry := range s.Entries {
		if !entry.Unrecognised {
			objects = append(objects, entry.Object)
		}
	}
	index := resolve.NewIndex(objects)
	s.reportAmbiguous(index)

	resolver.Source, resolver.Memo = index, &resolve.Memo{}
	for _, obj := range objects {
		owner, err := resolver.Owner(ctx, obj)
		if err != nil {
			return nil, err
		}
		if old := stored[object.KeyOf(obj)]; old.Subject != nil {
			owner = old.Owner // What it filled in at creation is still there.
			defaults.FromStored(obj, old.Object)
		}
		defaults.FromOwner(obj, owner)
		defaults.CAPZ(obj)
	}

	revisions, errs := make([]engine.Revision, len(s.Entries)), make([]error, len(s.Entries))
	s.inParallel("Relating objects", len(s.Entries), func(i int) {
		entry := s.Entries[i]
		revisions[i] = engine.Revision{Found: entry.Found, File: &rule.File{NamespaceAssumed: entry.NamespaceAssumed, Index: index}}
		revisions[i].Subject, errs[i] = resolver.Resolve(ctx, entry.Object)
	})
	for _, revision := range revisions {
		if m, isMachine := object.MachineOf(revision.Object); isMachine && m.Identity == infrav1.VMIdentitySystemAssigned {
			revision.File.RoleAssumed = m.SystemAssignedIdentityRole == nil
			defaults.Role(revision.Subject)
		}
	}
	return revisions, errors.Join(errs...)
}

func (s *Set) reportAmbiguous(index *resolve.Index) {
	first := map[object.Key]manifest.Spot{}
	var locator manifest.Locator
	for _, entry := range s.Entries {
		key := object.KeyOf(entry.Object)
		if key.Name == "" || !index.Ambiguous(key) {
			continue
		}
		if spot, seen := first[key]; seen {
			entry.Found = append(entry.Found, repeatedObjectFinding(spot))
		} else {
			first[key] = locator.Locate(entry.Origin, "metadata.name", true)
		}
	}
}
