package run

import (
	"context"

	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/source/load"
)

// history is the earlier revision, with each object among those of its own scope.
type history struct {
	// ofScope and ofGroup hold the same nodes, by the keys of their scopes and of their groups.
	ofScope, ofGroup map[string][]placed
}

// placed is a node with the key of its scope, and the entry in which it is written.
type placed struct {
	*graph.Node
	scope string
	entry *load.Entry
}

func (d *Driver) expandOld(ctx context.Context, options Options) (history, error) {
	old := history{ofScope: map[string][]placed{}, ofGroup: map[string][]placed{}}
	if options.Old == nil {
		return old, nil
	}
	for _, of := range options.Old.Scopes() {
		s, err := d.expand(ctx, of, nil, options)
		if err != nil {
			return old, err
		}
		for _, n := range s.own() {
			if n.Object.GetName() == "" {
				continue
			}
			past := placed{Node: n, scope: s.Key, entry: s.entryOf(n)}
			old.ofScope[s.Key] = append(old.ofScope[s.Key], past)
			if root := past.entry.Root; root != nil {
				old.ofGroup[root.Group.Key] = append(old.ofGroup[root.Group.Key], past)
			}
		}
	}
	return old, nil
}

// earlier is what one scope had in the earlier revision.
type earlier struct {
	objects map[object.Key]*graph.Node
	// unread has what was not decoded, which may be several sources of one name.
	unread map[unreadKey]*graph.Node
}

type unreadKey struct {
	object.Key
	problem string
}

func unreadKeyOf(n *graph.Node) unreadKey {
	key := unreadKey{Key: n.Key()}
	if source := n.Text.Unread.Source; source != nil {
		key.problem = source.Problem + source.Detail + source.Path.String()
	}
	return key
}

// of also follows a group that has become a variant since, or has stopped being one. A new variant has no past, whatever
// names its objects share with another's.
func (h history) of(scope load.Scope) earlier {
	e := earlier{objects: make(map[object.Key]*graph.Node, len(h.ofScope[scope.Key])), unread: map[unreadKey]*graph.Node{}}
	add := func(n *graph.Node) {
		if n.Text.Unread != nil {
			e.unread[unreadKeyOf(n)] = n
		} else {
			e.objects[n.Key()] = n
		}
	}
	for _, past := range h.ofScope[scope.Key] {
		add(past.Node)
	}
	isDone := map[string]bool{}
	for _, entry := range scope.Entries[scope.Shared:] {
		if entry.Root == nil || isDone[entry.Root.Group.Key] {
			continue
		}
		isDone[entry.Root.Group.Key] = true
		for _, past := range h.ofGroup[entry.Root.Group.Key] {
			if (past.scope == "") != (scope.Key == "") {
				add(past.Node)
			}
		}
	}
	return e
}

// revisionOf returns a node's earlier revision, or nil.
func (e earlier) revisionOf(current *graph.Node) *graph.Node {
	if current.Text.Unread != nil {
		return e.unread[unreadKeyOf(current)]
	}
	return e.objects[current.Key()]
}
