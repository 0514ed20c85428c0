package rights_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/run"
	"github.com/capz-armguard/armguard/internal/source/load"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

func TestARoleHasWhatAFieldNeedsAndNoMore(t *testing.T) {
	const (
		admin, user = "Microsoft.ContainerService/managedClusters/listClusterAdminCredential/action", "Microsoft.ContainerService/managedClusters/listClusterUserCredential/action"
		group       = "Microsoft.Resources/subscriptions/resourceGroups/"
		identity    = "Microsoft.ManagedIdentity/userAssignedIdentities/"
		account     = "Microsoft.Storage/storageAccounts/"
	)
	entra := AKS().Set(AKSControlPlane, "spec.aadProfile", "{managed: true, adminGroupObjectIDs: ["+Away+"]}")
	storage := Manifest{}.AddASO("storage/StorageAccount", "logs", "{owner: {armId: "+GroupID(Home, "common")+"}}")
	for name, c := range map[string]struct {
		Manifest
		has, lacks string
	}{
		"AKS":                    {Manifest: AKS(), has: admin, lacks: user},
		"without local accounts": {Manifest: entra.Set(AKSControlPlane, "spec.disableLocalAccounts", "true"), has: user, lacks: admin},
		"AKS through ASO":        {Manifest: ASOManaged(), has: admin, lacks: user},
		"with a user's kubeconfig": {
			Manifest: ASOManaged().Set(ASOControlPlane, "spec.resources[0].spec.operatorSpec.secrets.userCredentials", "{name: login, key: value}"), has: user, lacks: admin,
		},
		"a cluster":    {Manifest: SelfManaged(), has: group + "write", lacks: identity + "read"},
		"in its owner": {Manifest: SelfManaged().SetText(AzureCluster, OwnerID, GroupID(Home, "atlas-rg")), has: group + "read", lacks: group + "write"},
		"with an identity": {
			Manifest: SelfManaged().Set(Pool, "spec.identity", "UserAssigned").SetText(Pool, "spec.userAssignedIdentities[0].providerID", "azure://"+ID(Home, armid.UserAssignedIdentity)),
			has:      identity + "read", lacks: identity + "write",
		},
		"an account":   {Manifest: storage, has: account + "delete", lacks: account + "listKeys/action"},
		"with its key": {Manifest: storage.Spec("operatorSpec.secrets.key1", "{name: logs, key: key}"), has: account + "listKeys/action", lacks: group + "read"},
		"only read":    {Manifest: storage.SetText("StorageAccount", ReconcilePolicy, "skip"), has: account + "read", lacks: account + "write"},
	} {
		g := NewWithT(t)
		roles, _, err := ruletest.Driver(t, feature.Defaults()).Roles(t.Context(), ruletest.Load(t, c.YAML(), load.Options{}), run.Options{})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(roles).To(ConsistOf(HaveField("Actions", And(ContainElement(c.has), Not(ContainElement(c.lacks))))), name)
	}
}
