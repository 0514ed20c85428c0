package integration

import (
	"math/rand/v2"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

const embedded = "spec.resources[0]."

func TestEmbeddedASOMistakesAreDenied(t *testing.T) {
	wrong := ASOManaged().Set(ASOPool, embedded+"spec.owner", "{armId: "+ID(Away, armid.AKSCluster)+"}").
		Set(ASOPool, embedded+"spec.vnetSubnetReference", "{armId: "+ID(Home, armid.VirtualNetwork)+"}").
		Set(ASOPool, embedded+"spec.podSubnetReference", "{name: pods}")
	stock := newTenant(t, nil)
	stock.Expect(stock.create(wrong)).To(Succeed())

	for _, version := range []string{"v1beta1", "v1alpha1"} {
		n := newTenant(t, enforcing)
		n.Expect(n.causes(n.create(wrong.Set(ASOPool, "apiVersion", "infrastructure.cluster.x-k8s.io/"+version)))).To(ConsistOf(
			finding(embedded+"spec.owner.armId", "aso-subscription"),
			finding(embedded+"spec.vnetSubnetReference.armId", "aso-reference-type"),
			finding(embedded+"spec.podSubnetReference", "aso-reference"),
		))
	}
	newTenant(t, enforcing).expectSameAsCLI(wrong)

	// The owner is in another CAPZ object, which no controller has applied.
	n := newTenant(t, enforcing)
	n.Expect(n.create(ASOManaged().WithCredential("away", Away).Without(ASOPool))).To(Succeed())
	n.Eventually(func() error {
		return n.create(ASOManaged().Only(ASOPool).Set(ASOPool, embedded+CredentialFrom, "away"), dryRun)
	}).Should(MatchError(ContainSubstring("[aso-subscription]")))
}

func TestStandaloneASOMistakesAreDenied(t *testing.T) {
	n := newTenant(t, enforcing)
	const kind = "ManagedCluster"
	n.Expect(n.create(Manifest{}.WithCredential("aso-credential", Home).WithCredential("away", Away).WithResourceGroup("landing", "zone"))).To(Succeed())
	m := Manifest{}.AddASO("containerservice/"+kind, "aks", "{owner: {name: landing}, location: northeurope}")

	n.Expect(n.causes(n.create(m.Set(kind, "spec.owner.armId", GroupID(Home, "zone"))))).To(ConsistOf(finding("spec.owner", "aso-owner")))
	n.Expect(n.causes(n.create(m.Set(kind, "spec.owner", "{armId: "+ID(Home, armid.KeyVault)+"}")))).To(ConsistOf(finding("spec.owner.armId", "aso-owner-type")))
	n.Expect(n.create(m)).To(Succeed())
	n.Expect(n.causes(n.patch(m, kind, `{"metadata":{"annotations":{"serviceoperator.azure.com/credential-from":"away"}}}`))).
		To(ConsistOf(finding("spec.owner.name", "aso-subscription")))

	// The owner may change until ASO has claimed the object.
	move := `{"spec":{"owner":{"name":"other"}}}`
	n.Expect(n.patch(m, kind, move, dryRun)).To(Succeed())
	n.Expect(n.patch(m, kind, `{"metadata":{"annotations":{"serviceoperator.azure.com/resource-id":"`+armid.Format(Home, "zone", armid.AKSCluster, "aks")+`"}}}`)).To(Succeed())
	n.Expect(n.causes(n.patch(m, kind, move))).To(ConsistOf(finding("spec.owner", "aso-owner-changed")))
}

func TestAnyApplyOrderOfAnASOClusterIsAdmitted(t *testing.T) {
	m, random := ASOManaged(), rand.New(rand.NewPCG(2, 2))
	for range 10 {
		random.Shuffle(len(m.Objects), func(i, j int) { m.Objects[i], m.Objects[j] = m.Objects[j], m.Objects[i] })
		n := newTenant(t, enforcing)
		n.Expect(n.create(m)).To(Succeed(), m.YAML())
	}
}
