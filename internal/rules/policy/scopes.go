package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capz-armguard/armguard/internal/armid"
	"github.com/capz-armguard/armguard/internal/idfields"
	"github.com/capz-armguard/armguard/internal/inventory"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/resolve"
	"github.com/capz-armguard/armguard/internal/rule"
	"github.com/capz-armguard/armguard/internal/scope"
)

func checkScopes(p *rule.Pass) {
	all := fences(p)
	if len(all) == 0 {
		return
	}
	list := targetsOf(p.Subject, p.IDs())
	for _, f := range all {
		f.checkTargets(list)
	}
}

func (f fence) checkTargets(list []target) {
	// What is created inside a violation is the same fault, and so is every ID without the same subscription.
	outside, undetermined := map[string]bool{}, map[string]bool{}
	for i := range list {
		switch t := &list[i]; {
		case t.Err != nil:
			if cause := t.cause(); !undetermined[cause] {
				undetermined[cause] = true
				f.undetermined(t)
			}
		case f.allows(t) || f.nodeGroup().CoversSplit(t.segments):
		case t.Relation == inventory.Creates && t.access != grant && liesIn(t.ID, outside):
		default:
			outside[strings.ToLower(t.ID.String())] = true
			verb, further := "creating", []string(nil)
			switch t.access {
			case pointAt:
				verb, further = "using", f.policy.Spec.AllowedReferences
			case grant:
				verb, further = "a role on", f.policy.Spec.AllowedRoleScopes
			}
			f.violation(t.Path, t.ID.String()+t.grant, "does not allow %s %q", verb, t.ID).
				Fix("stay inside the allowed scopes: %s", oneOf(slices.Concat(f.policy.Spec.AllowedOwners, further)))
		}
	}
}

func liesIn(id armid.ID, scopes map[string]bool) bool {
	for text := strings.ToLower(id.String()); text != ""; text = text[:strings.LastIndex(text, "/")] {
		if scopes[text] {
			return true
		}
	}
	return false
}

func (f fence) allows(t *target) bool {
	switch {
	case f.policy.Owners.CoversSplit(t.segments):
		return true
	case t.access == pointAt:
		return f.policy.References.CoversSplit(t.segments)
	case t.access == grant:
		return f.policy.RoleScopes.CoversSplit(t.segments)
	}
	return t.ASO != nil && f.standsForShared(t)
}

// standsForShared admits the ASO objects through which CAPZ looks at a network that its cluster may point at, or
// joins a fleet. Once CAPZ sets out to create the network instead, the object is outside.
func (f fence) standsForShared(t *target) bool {
	holder := f.Cluster().HolderObject()
	isPassive := t.ASO.Annotations[object.ReconcilePolicyAnnotation] == "skip" || t.ID.Type.Is(armid.FleetMember)
	if holder == nil || t.ASO.Path != nil || !isPassive {
		return false
	}
	return slices.ContainsFunc(targetsOf(&resolve.Subject{Object: holder, Clusters: f.Clusters}, idfields.Values(holder)), func(shared target) bool {
		if shared.Err != nil || shared.Use != inventory.Shareable || !f.allows(&shared) {
			return false
		}
		isItsGroup := t.ID.Type.Is(armid.ResourceGroup) && scope.Exactly(t.ID).Covers(shared.ID)
		isItsSubnet := t.ID.Type.Is(armid.Subnet) && scope.Exactly(shared.ID).Covers(t.ID)
		return isItsGroup || isItsSubnet || scope.Exactly(shared.ID).Covers(t.ID) && shared.ID.Type.Is(t.ID.Type)
	})
}

// nodeGroup is the default node group of an AKS cluster that is inside the fence, or else empty.
func (f fence) nodeGroup() scope.Set {
	plane := f.Cluster().AKS
	if plane == nil {
		return nil
	}
	spec, subscription := &plane.Spec, f.Cluster().Placement().Subscription
	cluster, clusterErr := armid.TemplateOf(armid.AKSCluster).Fill(subscription, spec.ResourceGroupName, plane.Name)
	group, groupErr := armid.TemplateOf(armid.ResourceGroup).Fill(subscription, fmt.Sprintf("MC_%s_%s_%s", spec.ResourceGroupName, plane.Name, spec.Location))
	if clusterErr != nil || groupErr != nil || group.Group != spec.NodeResourceGroupName || !f.policy.Owners.Covers(cluster) {
		return nil
	}
	return scope.Set{scope.Exactly(group)}
}

func (f fence) undetermined(t *target) {
	path, remedy := t.Path, "give a well-formed name or ARM ID"
	var unfilled *armid.UnfilledError
	var noCredential *inventory.NoCredentialError
	var unknownType *inventory.UnknownTypeError
	switch {
	case errors.As(t.Err, &noCredential):
		remedy = fmt.Sprintf("create that Secret first, with %s, or name another in the annotation %s", object.SubscriptionKey, object.CredentialFromAnnotation)
	case errors.As(t.Err, &unknownType):
		remedy = "leave such objects to a namespace without a policy"
	case errors.Is(t.Err, errOpenRole):
		remedy = "set the scope"
	case errors.As(t.Err, &unfilled):
		remedy = "set it"
		if t.ByName && f.Cluster().HolderObject() == f.Object && unfilled.Placeholder == "subscription" {
			path, remedy = field.NewPath("spec", "subscriptionID"), "set subscriptionID to the subscription's GUID"
		} else if t.ByName && unfilled.Placeholder == "subscription" {
			remedy = "use a cluster that has a subscriptionID"
		}
	}
	f.violation(path, t.cause()+t.grant, "cannot tell whether this is inside its fence: %v", t.Err).Fix("%s", remedy)
}
