package plan

import (
	"reflect"
	"slices"

	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"
	infrav1exp "sigs.k8s.io/cluster-api-provider-azure/exp/api/v1beta1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/change"
)

// updateScaleSet reads an AzureMachinePool, its MachinePool and its bootstrap configuration as one, since CAPZ sends a
// change of one together with what is pending in the others.
func (c *comparison) updateScaleSet(o *Object, pool *infrav1exp.AzureMachinePool) {
	first := len(c.changes)
	parent := c.current.machinePoolOf(o)
	own, ofParent := editsOf(o), editsOf(parent)
	own = c.moveRole(o, own)
	sendsModel := slices.ContainsFunc(own, func(e edit) bool { return isModelEdit(change.ScaleSet, e) }) ||
		slices.ContainsFunc(ofParent, func(e edit) bool {
			return isModelEdit(change.ScaleSetPool, e) && (e.name() != versionField || pool.Spec.Template.Image == nil)
		})
	c.explain(o, change.ScaleSet, own)
	c.inheritTags(o)
	for _, e := range ofParent {
		switch {
		case e.name() != versionField:
			c.explainMachinePool(o, change.ScaleSetPool, e, false)
		case pool.Spec.Template.Image != nil:
			c.apply(o, change.Outcome{Effect: change.Deferred, Reason: "the pool names its image, so a new version alone changes no machine"}, e)
		default:
			c.apply(o, change.Outcome{Effect: change.Rolls, Reason: change.NewImageReason}, e)
		}
	}
	for _, e := range bootstrapEditsOf(parent) {
		c.apply(o, change.Outcome{Effect: change.Deferred, Reason: change.NewMachinesReason}, e)
	}
	if sendsModel {
		c.sendPending(first)
	}
}

const versionField = "template.spec.version"

// bootstrapEditsOf returns the differences in the bootstrap configuration of a MachinePool, which may be nil.
func bootstrapEditsOf(pool *Object) []edit {
	if pool == nil || pool.Old == nil {
		return nil
	}
	old := pool.Old.Graph.Get(pool.Old.Object.(*object.MachineGroup).Bootstrap)
	current := pool.Graph.Get(pool.Object.(*object.MachineGroup).Bootstrap)
	if reflect.DeepEqual(old, current) {
		return nil
	}
	return editsBetween(old, current)
}

func isModelEdit(table *change.Table, e edit) bool {
	outcome, _ := table.Find(e.name())
	return outcome.Effect == change.Rolls || outcome.Effect == change.NewModel
}

// sendPending moves the fields that would have waited for a new model into the change that brings one.
func (c *comparison) sendPending(first int) {
	changes := c.changes[first:]
	find := func(action Action) int {
		return slices.IndexFunc(changes, func(other *Change) bool { return other.Action == action && other.resource.grant == nil })
	}
	ignored, sent := find(Ignored), find(Roll)
	if sent < 0 {
		sent = find(Update)
	}
	if ignored < 0 || sent < 0 {
		return
	}
	waiting := changes[ignored]
	fields := waiting.Fields
	waiting.Fields, waiting.Reason = nil, ""
	for _, field := range fields {
		outcome := change.Outcome{Effect: change.Deferred}
		switch object.KindOf(field.Object) {
		case object.AzureMachinePoolKind:
			outcome, _ = change.ScaleSet.Find(edit{Field: field}.name())
		case object.MachinePoolKind:
			outcome, _ = change.ScaleSetPool.Find(edit{Field: field}.name())
		}
		if outcome.Effect == change.Ignored {
			waiting.Fields = append(waiting.Fields, field)
			waiting.addReason(outcome.Reason)
		} else {
			changes[sent].Fields = append(changes[sent].Fields, field)
		}
	}
	if len(waiting.Fields) == 0 {
		c.changes = slices.Delete(c.changes, first+ignored, first+ignored+1)
	}
}

// moveRole adds the edits to a role that comes or goes with its identity, or that becomes a new assignment by its scope or
// name. It returns the other edits.
func (c *comparison) moveRole(o *Object, edits []edit) []edit {
	isOfRole := func(e edit) bool { return e.Path.Has("systemAssignedIdentityRole", "roleAssignmentName") }
	if !slices.ContainsFunc(edits, isOfRole) {
		return edits
	}
	was := o.Old.Object.(*infrav1exp.AzureMachinePool)
	is := o.Object.(*infrav1exp.AzureMachinePool)
	keepsIdentity := was.Spec.Identity == infrav1.VMIdentitySystemAssigned && is.Spec.Identity == was.Spec.Identity
	added := without(c.current.resourcesOf(o)[1:], c.old.resourcesOf(o.Old)[1:])
	if keepsIdentity && len(added) == 0 {
		return edits
	}
	for _, e := range edits {
		if isOfRole(e) && keepsIdentity {
			c.edit(added[0], Create, "the role has another scope or name; CAPZ leaves the earlier assignment in place", e.Field)
		} else if isOfRole(e) {
			c.apply(o, change.Outcome{Effect: change.Deferred, Reason: change.NextModelReason}, e)
		}
	}
	return slices.DeleteFunc(edits, isOfRole)
}

// updateMachinePool adds the edits of an AKS pool's MachinePool.
func (c *comparison) updateMachinePool(o *Object, table *change.Table, isAutoscaled bool) {
	for _, e := range editsOf(c.current.machinePoolOf(o)) {
		c.explainMachinePool(o, table, e, isAutoscaled)
	}
}

func (c *comparison) explainMachinePool(o *Object, table *change.Table, e edit, isAutoscaled bool) {
	_, isManaged := e.Object.GetAnnotations()[clusterv1.ReplicasManagedByAnnotation]
	if e.name() == "replicas" && (isAutoscaled || isManaged) {
		c.apply(o, change.Outcome{Effect: change.Ignored, Reason: autoscaledReason}, e)
	} else {
		c.explain(o, table, []edit{e})
	}
}
