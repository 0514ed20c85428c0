// Package plan says what going from one revision of some objects to another does to Azure.
//
// It compares their requests, in steps. Each object gives the resources that it makes and drops, and each difference in a
// body is led back to the edit that causes it. What will be refused is taken back. Then deletions follow through to all that
// lies inside a deleted resource, and what is made again becomes a replacement.
package plan

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/arm/change"
	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/base/progress"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Action is what happens to a resource.
type Action string

// The actions, as `armguard plan` prints them.
const (
	Unknown Action = "unknown"
	Delete  Action = "delete"
	Replace Action = "replace"
	Roll    Action = "roll"
	Detach  Action = "detach"
	Refused Action = "refused"
	Update  Action = "update"
	Create  Action = "create"
	Ignored Action = "ignored"
)

// Actions are all of them, with those that may destroy first.
var Actions = []Action{Unknown, Delete, Replace, Roll, Detach, Refused, Update, Create, Ignored}

func (a Action) compare(b Action) int {
	return cmp.Compare(slices.Index(Actions, a), slices.Index(Actions, b))
}

// Object is a Kubernetes object in one revision.
type Object struct {
	*graph.Node
	// Scope tells apart the management clusters. An object of the scope "" is in all of them.
	Scope string
	// Entrance names the entry point or the destination that leads to it. Those of one scope may be different clusters.
	Entrance string
	// Root names the rendering that has the object, if any.
	Root string

	// Old and Refusals are for the new revision. Old is nil for an object that is new.
	Old      *Object
	Refusals []Refusal
	// IsUncertain marks an object that may be in the other revision too, in a part that could not be rendered.
	IsUncertain bool
	// Ignored says why its deployer does not apply an object of the new revision.
	Ignored string
	// Fate is for an object of the old revision that no current one has for its Old.
	Fate Fate
	// Condition is that under which the object is applied, if any. IsUnreached is set if nothing shows that it ever is.
	Condition   string
	IsUnreached bool
	// HeedsAzurePolicy is set if the target has an Azure Policy, and its denials are not waived for the object.
	HeedsAzurePolicy bool

	revision *revision
	// successor is the same object in the new revision. It is set only in the old one.
	successor *Object
	// edited is nil until a request has asked for the object's edits.
	edited  *edits
	answers memo.Memo
}

// Refusal is a reason why the write of an object, or what is sent for it, will fail.
type Refusal struct {
	Path *fieldpath.Path
	// Resource is the ASO object that is refused, which may be one of several in the object.
	Resource object.Key
	Message  string
	// IsOfWhole is set if the write never gets past admission, so that none of its changes happen.
	IsOfWhole bool
	// IsInvalid is set if that is with the status Invalid, which a deployer with force answers by deleting the object.
	// IsOfChange is set if the object could still be created.
	IsInvalid, IsOfChange bool
	// IsDoubtful is set if Azure may accept it after all.
	IsDoubtful bool
}

// Plan is all that happens, with what destroys first.
type Plan struct {
	Changes []*Change
	Access  []Access
	// Notes are what it has assumed of the input.
	Notes []string
}

// Change is what happens to one resource, for one object.
type Change struct {
	Action Action
	// Attempts is the deletion, replacement or roll that Azure refuses. It still counts, since the controller goes on trying.
	Attempts Action
	// ID has "{subscription}" and the like for what is not known, and "*" for what Cluster API makes up. It is empty
	// for what is unknown, and for a refused object that has no resource.
	ID     string
	Type   armid.Type
	Object *Object
	Fields []Field
	Reason string
	// Condition is set if the change depends on something that the objects do not show. It is a clause such as "if …".
	Condition string
	// Remedy has the steps after which a rename or a move destroys nothing.
	Remedy string
	// Machines is how many are created, deleted or replaced, or 0 if that is not known.
	Machines int64
	// Risks are what a reviewer should look at, in the order of change.AllRisks.
	Risks []change.Risk
	// UsedBy is what still refers to a resource that is deleted or replaced.
	UsedBy []User
	// Role is the name of the one that a role assignment gives.
	Role string
	// Cluster is the one that the object is part of, or nil.
	Cluster *Object
	// ProtectedBy is the labelled object that forbids a deletion or a replacement.
	ProtectedBy object.Object
	// IsAllowed is set if the user has approved it.
	IsAllowed bool

	resource *resource
	// later is the resource that a replacement makes.
	later *resource
	// isScaling marks machines that are deleted because fewer are wanted.
	isScaling bool
	// hangs marks a resource that stays only because ASO cannot delete it.
	hangs bool
	// cause is the deletion of the owner or container that takes this resource with it.
	cause *Change
}

// Field is a value that differs between the revisions. Nil stands for one that is absent.
type Field struct {
	// Object is the one that has the field.
	Object   object.Object
	Path     *fieldpath.Path
	Old, New any
	// Properties are those of the request that the edit changes, as far as the table of changes has them.
	Properties []string
	// IsUnknown is set if armguard does not know what the edit does.
	IsUnknown bool
}

// Compare makes the plan for two revisions. It fails only if ctx ends.
func Compare(ctx context.Context, old, current []*Object) (*Plan, error) {
	c, err := compare(ctx, old, current)
	if err != nil {
		return nil, err
	}
	c.findTakeovers()
	c.findExisting()
	c.deleteStrangers()
	c.findUsers()
	c.assess()
	c.addAlternatives()
	c.denyDeletions()
	c.applyLocks()
	c.finish()
	return &Plan{Changes: c.changes, Access: c.access(), Notes: c.notes}, ctx.Err()
}

// Forbidden returns the changes of a plan that a protect label forbids. It spares the work that only a reviewer needs.
func Forbidden(ctx context.Context, old, current []*Object) ([]*Change, error) {
	c, err := compare(ctx, old, current)
	if err != nil {
		return nil, err
	}
	c.changes = slices.DeleteFunc(c.changes, func(change *Change) bool { return change.ProtectedBy == nil })
	c.finish()
	return c.changes, ctx.Err()
}

func compare(ctx context.Context, old, current []*Object) (*comparison, error) {
	for _, o := range current {
		if o.Old != nil {
			o.Old.successor = o
		}
	}
	c := &comparison{edited: map[editKey]*Change{}}
	var both sync.WaitGroup
	both.Go(func() { c.old = newRevision(old) })
	c.current = newRevision(current)
	both.Wait()
	// Most objects are unchanged, and all the work for those is to find their clusters, which can be done side by side.
	if err := progress.InParallel(ctx, len(current), func(i int) error { current[i].Clusters(); return nil }); err != nil {
		return nil, err
	}
	for _, o := range current {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if o.Old != nil {
			o.Old.revision = c.old // It may be one that a controller has made, and so not among the old objects.
		}
		c.write(o)
	}
	for _, o := range current {
		if o.edited != nil {
			c.report(o, o.edited.all)
		}
	}
	c.holdWhilePaused()
	c.removeEntries()
	c.removeObjects()
	c.ignore()
	c.refuse()
	c.denyWrites()
	c.followOwners()
	c.followContents()
	c.findReplacements()
	c.protect()
	return c, nil
}

// finish puts the changes in order, and leaves in them only what may be shown.
func (c *comparison) finish() {
	// What nothing is known to apply counts only where it would destroy.
	c.changes = slices.DeleteFunc(c.changes, func(change *Change) bool { return change.Object.IsUnreached && change.Action.compare(Detach) > 0 })
	slices.SortStableFunc(c.changes, func(a, b *Change) int {
		return cmp.Or(a.Action.compare(b.Action), strings.Compare(strings.ToLower(a.ID), strings.ToLower(b.ID)))
	})
	for _, change := range c.changes {
		change.conceal()
		change.Condition = JoinConditions(change.Object.Condition, change.Condition)
		change.Cluster = change.Object.capiCluster()
		if change.Object.key().Kind == object.ClusterKind {
			change.Cluster = change.Object
		}
	}
}

// comparison is the work on two revisions.
type comparison struct {
	old, current *revision
	changes      []*Change
	edited       map[editKey]*Change
	notes        []string
	// lacksDefinitions is set once a note says so.
	lacksDefinitions bool
}

func (c *comparison) add(action Action, r *resource, reason string) *Change {
	change := &Change{Action: action, ID: r.id, Type: r.Type, Object: r.definedIn, Reason: reason, resource: r}
	c.changes = append(c.changes, change)
	return change
}

// addReason keeps each reason once.
func (c *Change) addReason(reason string) {
	switch {
	case c.Reason == "":
		c.Reason = reason
	case !strings.Contains(c.Reason, reason):
		c.Reason += "; " + reason
	}
}

// isRemoval is true of a resource that is deleted or detached, except by scaling down.
func (c *Change) isRemoval() bool { return !c.isScaling && (c.Action == Delete || c.Action == Detach) }

// IsEdited reports whether an object is new, or differs from its earlier revision.
func (o *Object) IsEdited() bool { return o.Old == nil || !reflect.DeepEqual(o.Object, o.Old.Object) }

func (o *Object) key() object.Key { return object.KeyOf(o.Object) }

// Name gives the object's name, with "*" for the characters that Cluster API makes up.
func (o *Object) Name() string { return o.withoutRandom(o.Object.GetName()) }

func (o *Object) withoutRandom(text string) string {
	return o.EnclosingTopology().WithoutRandom(text, "*")
}

func (o *Object) String() string { return o.withoutRandom(o.key().String()) }
