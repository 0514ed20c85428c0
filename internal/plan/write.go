package plan

import (
	"cmp"
	"slices"

	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"
	infrav1exp "sigs.k8s.io/cluster-api-provider-azure/exp/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/change"
)

const (
	unknownReason    = "armguard does not know what this does"
	pausedReason     = "the Cluster is paused, so nothing is sent until it is resumed"
	autoscaledReason = "the pool's size follows its autoscaler"
)

// write adds what the creation or the update of one object does.
func (c *comparison) write(o *Object) {
	first := len(c.changes)
	switch {
	case o.Old != nil:
		c.update(o)
	case !o.IsUncertain:
		for _, res := range c.current.resourcesOf(o) {
			c.create(res)
		}
	}
	if len(c.changes) == first {
		return
	}
	if cluster := c.current.clusterOf(o); cluster != nil && cluster.Object.(*object.Cluster).Paused {
		holdWhilePaused(c.changes[first:])
	}
}

func holdWhilePaused(changes []*Change) {
	for _, paused := range changes {
		// A deletion stays in the plan, since it happens as soon as the Cluster is resumed.
		if paused.Action == Delete {
			paused.Condition = cmp.Or(paused.Condition, "if the Cluster is resumed")
		} else {
			paused.Action, paused.Reason = Ignored, pausedReason
		}
	}
}

func (c *comparison) update(o *Object) {
	switch obj := o.Object.(type) {
	case *object.ASO, *object.ASOManaged:
		c.updateASO(o)
	case *object.Cluster:
		c.updateCluster(o)
	case *object.MachineGroup:
		c.updateMachines(o, obj)
	case *infrav1.AzureCluster:
		c.updateNamed(o, change.AzureCluster)
	case *infrav1.AzureManagedControlPlane:
		c.updateNamed(o, change.AKSControlPlane)
	case *infrav1.AzureMachine:
		c.explain(o, change.AzureMachine, editsOf(o))
		c.inheritTags(o)
	case *infrav1exp.AzureMachinePool:
		c.updateScaleSet(o, obj)
	case *infrav1.AzureManagedMachinePool:
		c.explain(o, change.AKSPool, editsOf(o))
		c.updateMachinePool(o, change.AKSMachinePool, obj.Spec.Scaling != nil)
	}
}

func (c *comparison) create(res *resource) *Change {
	switch {
	case res.aso != nil && policyOf(res) == object.SkipPolicy:
		return c.add(Ignored, res, "its reconcile policy is skip, so ASO only reads it")
	case res.isForeign:
		return c.add(Ignored, res, "it is not CAPZ's to create")
	}
	created := c.add(Create, res, res.definedIn.String()+" is new")
	created.Machines = res.machines
	if res.isStandIn {
		created.addReason(standInReason)
	}
	if res.ifOwn != "" {
		created.Condition = "unless it exists"
	}
	return created
}

const standInReason = "its class or its infrastructure is not among the input, so its resources cannot be listed"

// explain adds what a table says of each edit.
func (c *comparison) explain(o *Object, table *change.Table, edits []edit) {
	for _, e := range edits {
		outcome, isKnown := table.Find(e.name())
		if outcome.SendsAdditions && e.isAddedEntry() {
			outcome.Effect = change.InPlace
			outcome.Reason = change.InPlaceReason
		}
		e.IsUnknown = !isKnown
		c.apply(o, outcome, e)
	}
}

// apply adds an edit to the change of the resource that it belongs to.
func (c *comparison) apply(o *Object, outcome change.Outcome, e edit) {
	if outcome.Effect == change.None {
		return
	}
	res, isOwn := c.resourceFor(o, outcome.Of, e)
	switch {
	case !isOwn:
		outcome.Effect = change.Ignored
		outcome.Reason = "CAPZ does not manage the resource that this is for"
		e.IsUnknown = false
	case e.IsUnknown:
		outcome.Reason = unknownReason
	}
	var edited *Change
	if outcome.Effect == change.Fixed {
		edited = c.editFixed(res, e.Field)
	} else {
		edited = c.edit(res, ActionOf(outcome.Effect), outcome.Reason, e.Field)
	}
	if edited.Action != Ignored {
		edited.Condition = res.ifOwn
	}
}

// editFixed adds an edit that is expected to fail. Only a rule's finding refuses it, so that a plan and a validation
// agree. If that rule is waived, nothing is known of what happens.
func (c *comparison) editFixed(res *resource, field Field) *Change {
	field.IsUnknown = true
	edited := c.edit(res, Update, unknownReason, field)
	edited.isFixed = true
	return edited
}

// edit adds a field to the change that a resource has for an action. An object's changes are the last in the list.
func (c *comparison) edit(res *resource, action Action, reason string, field Field) *Change {
	var edited *Change
	for _, earlier := range slices.Backward(c.changes) {
		if earlier.Object != res.definedIn {
			break
		}
		if earlier.ID == res.id && earlier.Action == action {
			edited = earlier
		}
	}
	if edited == nil {
		edited = c.add(action, res, "")
	}
	if action == Roll {
		edited.Machines = res.machines
	}
	edited.addReason(reason)
	edited.Fields = append(edited.Fields, field)
	return edited
}

// ActionOf returns the action that an edit with an effect has.
func ActionOf(effect change.Effect) Action {
	switch effect {
	case change.Rolls:
		return Roll
	case change.Fixed:
		return Refused
	case change.Deferred, change.Ignored:
		return Ignored
	}
	return Update
}

// resourceFor returns the resource of a type whose name stands nearest to an edit. Without one, it returns the object's
// main resource, and false.
func (c *comparison) resourceFor(o *Object, kind armid.Type, e edit) (found *resource, isOwn bool) {
	resources := c.current.resourcesOf(o)
	if kind == "" && len(resources) > 0 {
		return resources[0], true
	}
	nearest := 0
	for _, res := range resources {
		if res.kind != kind || res.isForeign {
			continue
		}
		if shared := sharedSteps(res, e); shared > nearest {
			found, nearest = res, shared
		}
	}
	if found != nil {
		return found, true
	}
	return c.current.anchorOf(o), false
}

func sharedSteps(res *resource, e edit) int {
	ofResource, ofEdit := res.path.Steps(), e.Path.Steps()
	shared := 0
	for shared < min(len(ofResource), len(ofEdit)) && ofResource[shared].Text() == ofEdit[shared].Text() {
		shared++
	}
	return shared
}
