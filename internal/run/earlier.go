package run

import (
	"context"

	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/source/load"
)

// history is the earlier revision, with each object among those of its own scope.
type history struct {
	// ofScope and ofGroup hold the same revisions, by the keys of their scopes and of their groups.
	ofScope, ofGroup map[string][]pastRevision
}

type pastRevision struct {
	check.Revision
	scope string
	// entry is where it is written.
	entry *load.Entry
}

func relateOld(ctx context.Context, gates feature.Gates, options Options) (history, error) {
	old := history{ofScope: map[string][]pastRevision{}, ofGroup: map[string][]pastRevision{}}
	if options.Old == nil {
		return old, nil
	}
	for _, scope := range options.Old.Scopes() {
		r := relation{scope: scope, options: options, resolver: graph.Resolver{Gates: gates}}
		revisions, err := r.relateAndFindShared(ctx)
		if err != nil {
			return old, err
		}
		for _, revision := range revisions {
			if r.isShared(revision) || revision.Object.GetName() == "" {
				continue
			}
			past := pastRevision{Revision: revision, scope: scope.Key, entry: scope.Entries[writtenFileOf(revision).Position]}
			old.ofScope[scope.Key] = append(old.ofScope[scope.Key], past)
			if root := past.entry.Root; root != nil {
				old.ofGroup[root.Group.Key] = append(old.ofGroup[root.Group.Key], past)
			}
		}
	}
	return old, nil
}

// earlier is what one scope had in the earlier revision.
type earlier struct {
	objects map[object.Key]check.Revision
	// unread has what was not decoded, which may be several sources of one name.
	unread map[unreadKey]check.Revision
}

type unreadKey struct {
	object.Key
	problem string
}

func unreadKeyOf(revision check.Revision) unreadKey {
	key := unreadKey{Key: object.KeyOf(revision.Object)}
	if source := revision.File.Unread.Source; source != nil {
		key.problem = source.Problem + source.Detail + source.Path.String()
	}
	return key
}

// of also follows a group that has become a variant since, or has stopped being one. A new variant has no past, whatever
// names its objects share with another's.
func (h history) of(scope load.Scope) earlier {
	e := earlier{objects: map[object.Key]check.Revision{}, unread: map[unreadKey]check.Revision{}}
	add := func(past pastRevision) {
		if past.File.Unread != nil {
			e.unread[unreadKeyOf(past.Revision)] = past.Revision
		} else {
			e.objects[object.KeyOf(past.Object)] = past.Revision
		}
	}
	for _, past := range h.ofScope[scope.Key] {
		add(past)
	}
	isDone := map[string]bool{}
	for _, entry := range scope.Entries[scope.Shared:] {
		if entry.Root == nil || isDone[entry.Root.Group.Key] {
			continue
		}
		isDone[entry.Root.Group.Key] = true
		for _, past := range h.ofGroup[entry.Root.Group.Key] {
			if (past.scope == "") != (scope.Key == "") {
				add(past)
			}
		}
	}
	return e
}

// revisionOf returns an object's earlier revision, if any. As at admission, both stand under today's policies.
func (e earlier) revisionOf(current check.Revision) check.Revision {
	if current.File.Unread != nil {
		return e.unread[unreadKeyOf(current)]
	}
	revision := e.objects[object.KeyOf(current.Object)]
	if revision.Subject == nil {
		return check.Revision{}
	}
	return underPolicies(revision, current.Policies)
}

func underPolicies(revision check.Revision, policies []*object.Policy) check.Revision {
	subject := *revision.Subject
	subject.Policies = policies
	revision.Subject = &subject
	return revision
}
