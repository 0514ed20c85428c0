package plan

import (
	"cmp"

	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/request"
)

// This file is about the objects that are written: the requests that they gain, lose and change.

// write adds the resources that the creation or the update of an object makes and drops, and notes what its edits do.
func (c *comparison) write(o *Object) {
	if o.Old == nil {
		for _, res := range o.resources() {
			if !o.IsUncertain {
				c.create(res, o.String()+" is new")
			}
		}
		return
	}
	switch obj := o.Object.(type) {
	case *object.ASO, *object.ASOManaged:
		c.updateASO(o)
	case *object.MachineGroup:
		// The edits of a MachinePool are noted by its pool, if that is known.
		if o.key().Kind != object.MachinePoolKind || o.lackingType() != "" {
			c.updateMachines(o, obj)
		}
	case *object.Cluster:
		if o.Provider() != object.OtherProvider {
			o.edits() // They show in the requests of its parts, or else are reported by themselves.
		}
	default:
		if object.Describe(obj).IsProtectable {
			c.updateCAPZ(o)
		}
	}
}

func (c *comparison) create(res *resource, reason string) *Change {
	ifOwn, isForeign := res.ownership()
	switch {
	case res.Lifecycle == request.ReadOnly:
		return c.add(Ignored, res, "its reconcile policy is skip, so ASO only reads it")
	case isForeign:
		return c.add(Ignored, res, "it is not CAPZ's to create")
	}
	created := c.add(Create, res, reason)
	created.Machines = res.machines()
	if res.isStandIn {
		created.addReason(standInReason)
	}
	if ifOwn != "" {
		created.Condition = unlessItExists
	}
	return created
}

const unlessItExists = "unless it exists"

const standInReason = "its class or its infrastructure is not among the input, so its resources cannot be listed"

// clusterSources are the edits of the Cluster that an object is part of, and of what says where that lives.
func (o *Object) clusterSources() sources {
	from := sources{}
	if cluster := o.capiCluster(); cluster != nil {
		from.add(cluster)
		from.add(cluster.find(cluster.Cluster().DefiningKey()))
	}
	return from
}

// sources are the edits of all that an object's requests are made from.
func (o *Object) sources() sources {
	from := o.clusterSources()
	from.add(o)
	pool := o.machinePool()
	from.add(pool)
	if pool != nil && pool.Old != nil && o.key().Kind == object.AzureMachinePoolKind {
		was, is := pool.Old.Object.(*object.MachineGroup).Bootstrap, pool.Object.(*object.MachineGroup).Bootstrap
		bootstrap := editsBetween(pool.Old.Graph.Get(was), pool.Graph.Get(is))
		from[was], from[is] = bootstrap, bootstrap
		o.edits().all = append(o.edits().all, bootstrap.all...)
	}
	return from
}

// add passes over a nil object.
func (s sources) add(o *Object) {
	if o != nil {
		s[o.key()] = o.edits()
	}
}

// areEdited is a quick test that lets most objects skip the building of their bodies.
func (s sources) areEdited() bool {
	for _, each := range s {
		if len(each.all) > 0 {
			return true
		}
	}
	return false
}

// holdWhilePaused is for the changes of the objects that are written.
func (c *comparison) holdWhilePaused() {
	for _, change := range c.changes {
		cluster := change.Object.capiCluster()
		switch {
		case cluster == nil || !cluster.Object.(*object.Cluster).Paused:
		case change.Action == Delete:
			// A deletion stays in the plan, since it happens as soon as the Cluster is resumed.
			change.Condition = cmp.Or(change.Condition, "if the Cluster is resumed")
		default:
			change.Action, change.Reason = Ignored, "the Cluster is paused, so nothing is sent until it is resumed"
		}
	}
}
