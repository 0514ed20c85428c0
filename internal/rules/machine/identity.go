package machine

import (
	"cmp"
	"strings"

	"github.com/google/uuid"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/arm/roles"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/expand/defaults"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

func checkUserIdentities(p *rule.Pass, m *object.Machine) {
	listed := len(m.UserAssignedIdentities) > 0
	wanted := m.Identity == infrav1.VMIdentityUserAssigned
	if wanted && !listed {
		p.At(p.Field(&m.UserAssignedIdentities), "identity is UserAssigned, but none is listed").Fix("list at least one")
	} else if !wanted && rule.HasItems(p, m.UserAssignedIdentities) {
		p.At(p.Field(&m.Identity), "userAssignedIdentities are listed, but identity is %.100q", m.Identity).
			Fix("set it to UserAssigned, or remove the list")
	}
}

func checkSystemIdentity(p *rule.Pass, m *object.Machine) {
	name := m.RoleName()
	wanted := m.Identity == infrav1.VMIdentitySystemAssigned
	switch {
	case m.SystemAssignedIdentityRole != nil && !wanted:
		p.At(p.Field(&m.SystemAssignedIdentityRole), "a role is given, but identity is %.100q", m.Identity).
			Fix("set identity to SystemAssigned, or remove the role").Keyed(m.Identity)
	case m.IsTemplate && name != "":
		p.At(p.RoleName(), "every machine of a template would get this one role assignment").Fix("remove the name, and CAPZ picks one for each").
			Keyed(name)
	case m.RoleAssignmentName != "" && m.Role().Name != "":
		p.At(p.Field(&m.RoleAssignmentName), "the role's name is given twice").
			Fix("remove roleAssignmentName, which is deprecated").RestingOn(p.Role("name"))
	case wanted && name != "" && uuid.Validate(name) != nil:
		p.At(p.RoleName(), "the role's name %.100q is not a UUID", name).Fix("use one, or leave the name to CAPZ").Keyed(name)
	case wanted:
		checkRoleNameUnchanged(p, m)
	}

	// CAPZ defaults a pool's scope and definition even from an empty subscription, which arm-id-format then reports.
	isTemplateWithRole := m.IsTemplate && m.SystemAssignedIdentityRole != nil
	isMachineWithoutSubscription := !m.IsPool && !m.IsTemplate && p.Cluster().LacksSubscription() && !hidesSubscription(p)
	staysEmpty := isTemplateWithRole || isMachineWithoutSubscription
	if !wanted || !staysEmpty {
		return
	}
	if m.Role().Scope == "" {
		p.At(p.Role("scope"), "the role has no scope, and CAPZ cannot default it here").Fix("set it")
	}
	if m.Role().DefinitionID == "" {
		p.At(p.Role("definitionID"), "the role has no definition, and CAPZ cannot default it here").Fix("set it")
	}
}

func checkRoleNameUnchanged(p *rule.Pass, m *object.Machine) {
	if p.Old == nil || !m.IsPool {
		return // A machine's whole role is immutable.
	}
	old, _ := object.MachineOf(p.Old.Object)
	was := old.RoleName()
	if name := m.RoleName(); old.Identity == infrav1.VMIdentitySystemAssigned && name != was {
		// A file without a name does not show the one that CAPZ picked, which this may be.
		p.At(p.RoleName(), "the role's name cannot change").Fix("keep %s", cmp.Or(was, "the one that CAPZ picked")).WarnIf(was == "").
			Keyed(was + " " + name)
	}
}

func checkRoleBreadth(p *rule.Pass, m *object.Machine) {
	isErrorAlready := m.IsTemplate && m.SystemAssignedIdentityRole != nil && m.Role().Scope == ""
	if m.Identity != infrav1.VMIdentitySystemAssigned || isErrorAlready {
		return
	}
	role := m.Role()
	name := roles.Name(cmp.Or(role.DefinitionID, defaults.ContributorRole))
	isBroad := name == "Contributor" || name == "Owner"
	scope, err := armid.Parse(armid.TidySlashes(role.Scope))
	isWholeSubscription := role.Scope == "" || err == nil && scope.Type.Is(armid.Subscription)
	if isBroad && isWholeSubscription {
		p.At(p.Role("scope"), "every machine will be %s of the whole subscription", name).
			Fix("set the scope to the cluster's resource group").Keyed(role.Scope)
	}
}

func checkForeignDefault(p *rule.Pass, m *object.Machine) {
	written := m.Role().Scope
	own := p.Cluster().Placement().Subscription
	if !strings.HasSuffix(written, "/") {
		return
	}
	scope, err := armid.Parse(strings.TrimSuffix(written, "/"))
	if err == nil && scope.Type.Is(armid.Subscription) && armid.Conflict(scope.Subscription, own) {
		p.At(p.Role("scope"), "the scope is subscription %s, but the cluster is in %s, so CAPZ may have taken it from a namesake", scope.Subscription, own).
			Fix("set the scope yourself, and remove any role that was assigned there").Keyed(written)
	}
}

// hidesSubscription reports whether a variable stands for what holds the cluster's subscription.
func hidesSubscription(p *rule.Pass) bool {
	cluster := p.Cluster()
	return p.Graph.ValueOf(cluster.DefinedIn()).At(cluster.SubscriptionPath()).HoldsVariable()
}
