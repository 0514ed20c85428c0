package policy_test

import (
	"testing"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/testkit/breach"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	. "github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

const (
	group      = "ResourceGroup"
	resourceID = "metadata.annotations[serviceoperator.azure.com/resource-id]"
	prePause   = "metadata.annotations[sigs.k8s.io/cluster-api-provider-azure-pre-pause-reconcile-policy]"
)

func TestAStoredViolationMayStayOrShrinkButNotGainPower(t *testing.T) {
	outside := func(policy string) Manifest {
		return restricted(breach.Group("common").Set(group, ReconcilePolicy, policy))
	}
	stays := func(m, old Manifest) Case { return Warning(m, "not new").At("spec.azureName").Since(old) }
	gains := func(m, old Manifest) Case {
		return Error(m, "the update would let ASO do more there than it may now").At("spec.azureName").Since(old)
	}
	paused := outside("skip").Set(group, prePause, "manage")
	Run(t, nil, Table{"policy-scope": {
		stays(outside("skip"), outside("skip")),
		stays(outside("skip"), outside("manage")),
		stays(outside("manage").Set(group, "spec.tags.team", "a"), outside("manage")),
		stays(paused, outside("manage")),
		stays(outside("manage"), paused),
		gains(outside("manage"), outside("skip")),
		gains(outside("null"), outside("skip")),
		gains(outside("Skip"), outside("skip")).Despite("aso-reconcile-policy"),
		gains(outside("manage"), outside("detach-on-delete")),
		gains(paused, outside("skip")),
		gains(outside("skip").Set(group, "spec.operatorSpec.secretExpressions", "[{name: out, key: id, value: self.status.id}]"), outside("skip")),
		Error(outside("skip").Set(group, "spec.tags.team", "a"), "changes the spec of a resource that is only read").At("spec.azureName").Since(outside("skip")),
	}})
}

func TestCAPZCanUnpauseWhatAStoredHolderManages(t *testing.T) {
	holder := ASOManaged().Only("Secret", ASOCluster).Set(ASOCluster, "spec.resources[0].spec.azureName", "common")
	applied := func(azureName, policy string) Manifest {
		return restricted(holder.WithResourceGroup("cygnus-rg", azureName).Set(group, ReconcilePolicy, policy))
	}
	withHolder := func(c Case) Case {
		return c.At("spec.azureName").And(rule.Warning, "", "", "not new").On(ASOCluster, "spec.resources[0].spec.azureName")
	}
	Run(t, nil, Table{"policy-scope": {
		withHolder(Warning(applied("common", "null"), "not new")).Since(applied("common", "skip")),
		withHolder(Error(applied("other", "null"), "would let ASO do more")).Since(applied("other", "skip")),
	}})
}

func TestNoIDThatATenantCanWriteIsTrusted(t *testing.T) {
	const toGroup = "{group: resources.azure.com, kind: ResourceGroup, name: atlas-object}"
	grantUnder := func(owner Manifest) Manifest {
		return restricted(owner.Join(breach.Assignment("").Without("Secret")).Set("RoleAssignment", "spec.owner", toGroup))
	}
	refused := func(owner Manifest, ownersField string) Case {
		return Error(grantUnder(owner), `a role on "`+GroupID(Home, "common")).And(rule.Warning, "", "", "not new").On(group, ownersField).Since(restricted(owner))
	}
	claiming := breach.Group("kit").SetText(group, resourceID, GroupID(Home, "common"))
	Run(t, nil, Table{"policy-scope": {
		Clean(grantUnder(breach.Group("kit").SetText(group, "status.id", GroupID(Home, "common")))),
		refused(breach.Group("common").SetText(group, resourceID, GroupID(Home, "kit")), "spec.azureName"),
		refused(breach.Group("common").SetText(group, "status.id", GroupID(Home, "kit")), "spec.azureName"),
		// ASO takes the ID of a reference from the annotation.
		Error(restricted(claiming.AddASO("future/Thing", "thing", "{owner: {armId: "+GroupID(Home, "kit")+"}}").Set("Thing", "spec.peerReference", toGroup)), "does not allow using").
			And(rule.Warning, "", "", "not new").On(group, resourceID).Since(restricted(claiming)),
	}})
}

func TestOnlyAClustersOwnDefaultNodeGroupIsInside(t *testing.T) {
	const aks = "ManagedCluster"
	cluster := func(name, nodeGroup string) Manifest {
		return restricted(breach.Group("kit").AddASO("containerservice/"+aks, "aks", "{owner: {name: atlas-object}, location: North Europe, azureName: "+name+"}").
			Set(aks, "spec.nodeResourceGroup", nodeGroup))
	}
	ownerMissing := func(c Case) Case {
		return c.And(rule.Warning, "aso-owner-missing", "spec.owner.name", "no ResourceGroup")
	}
	inUnderscoredGroup := AKSWithScaleSet().Set(AKSControlPlane, "spec.resourceGroupName", "team_a").WithPolicy("team", GroupID(Home, "team_a"))
	Run(t, nil, Table{"policy-scope": {
		Clean(cluster("prod", "MC_kit_prod_northeurope")),
		Clean(cluster("prod", "atlas-nodes")),
		Error(cluster("prod", "MC_common_prod_northeurope"), "does not allow creating"),
		Error(cluster("prod_aks", "MC_kit_prod_aks_northeurope"), "does not allow creating"),
		ownerMissing(Clean(cluster("prod", "atlas-nodes").Without(group))),
		ownerMissing(Clean(cluster("prod", "MC_kit_prod_northeurope").Without(group))),
		ownerMissing(Error(cluster("prod", "common").Without(group), "does not allow creating")),
		// The cluster "a_…" in the group "team" would have the same node group.
		Clean(inUnderscoredGroup.Without(Pool)),
		Error(inUnderscoredGroup, "MC_team_a_").On(Pool, "metadata.name"),
		Clean(inUnderscoredGroup.SetText(Policy, "spec.allowedOwners[1]", GroupID(Home, "MC_team_a_*"))),
	}})
}
