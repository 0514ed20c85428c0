package plan

import (
	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// protect marks the deletions that a label forbids. Scaling down and removing a security rule do not count.
func (c *comparison) protect() {
	for _, change := range c.changes {
		isRuleEdit := change.Type == armid.SecurityRule && change.resource.definedIn.successor != nil
		deletes := change.Action == Delete || change.Action == Replace
		if deletes && !change.isScaling && !isRuleEdit {
			change.ProtectedBy = c.protectorOf(change.resource)
		}
	}
}

// protectorOf returns the labelled object that a resource belongs to, or nil. An object that stays counts with its new
// label, since it is written before anything is pruned.
func (c *comparison) protectorOf(res *resource) object.Object {
	o := res.definedIn
	if res.aso != nil && res.aso.EmbeddedIn != nil {
		entry := res.aso.ASO
		if o.successor != nil {
			if next := o.successor.Object.(*object.ASOManaged).Find(object.KeyOf(entry)); next != nil {
				entry = next
			}
		}
		if object.IsProtected(entry) {
			return entry
		}
	}
	// A Cluster's label covers its infrastructure and control plane. Its workers come and go, unless it goes itself.
	cluster := c.old.clusterPointingAt(o)
	if cause := c.deletedWith(o); cause != nil && cause == c.old.clusterOf(o) {
		cluster = cause
	}
	for _, candidate := range []*Object{o, c.old.machinePoolOf(o), cluster} {
		if candidate != nil && candidate.successor != nil {
			candidate = candidate.successor
		}
		if candidate != nil && object.IsProtected(candidate.Object) {
			return candidate.Object
		}
	}
	return nil
}
