package integration

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/testkit/breach"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/test/internal/cluster"
)

// fleet is the class "fleet" and its Cluster, which the real topology controller acts on.
func fleet() Manifest {
	return Fleet().Set(Class, WatchLabel, cluster.CAPIWatchFilter).Set(Cluster, WatchLabel, cluster.CAPIWatchFilter)
}

// createClass returns once Cluster API has read the class's variables.
func (n *tenant) createClass(m Manifest) {
	n.Expect(n.create(m.Without(Cluster))).To(Succeed())
	n.awaitConditionsOf(m, Class, ContainSubstring("status:True type:VariablesReady"))
}

// replaceSpec writes the spec of m's object over the stored one, again if a controller comes between.
func (n *tenant) replaceSpec(m Manifest, kind string, fields ...string) (err error) {
	n.Eventually(func() bool {
		stored, wanted := n.get(m, kind), m.Get(kind).Object["spec"].(map[string]any)
		for _, field := range fields {
			stored.Object["spec"].(map[string]any)[field] = wanted[field]
		}
		n.warnings = nil
		err = n.client.Update(n.ctx, stored)
		return err != nil && strings.Contains(err.Error(), "object has been modified")
	}).Should(BeFalse())
	return err
}

func TestAClusterIsDeniedForWhatItsTopologyBecomes(t *testing.T) {
	t.Parallel()
	n := newTenant(t, enforcing)
	n.createClass(fleet())
	wrong := fleet().WithVariable("diskKey", ID(Home, armid.KeyVault))
	n.Expect(n.causes(n.create(wrong.Only(Cluster)))).To(ConsistOf(finding(wrong.Path, "arm-id-type")))

	m := fleet().WithVariable("diskKey", ID(Home, armid.DiskEncryptionSet))
	n.Expect(n.create(m.Only(Cluster))).To(Succeed())
	n.awaitInfrastructure(m)
	n.awaitConditionsOf(m, Cluster, ContainSubstring("status:True type:TopologyReconciled"))

	moved := m.WithVariable("group", "elsewhere")
	n.Expect(n.causes(n.replaceSpec(moved, Cluster, "topology"))).To(ContainElement(finding(moved.Path, "immutable")))
	// The machines get a new template, which is no edit of the old one.
	n.Expect(n.replaceSpec(m.WithVariable("diskSize", "256"), Cluster, "topology")).To(Succeed())
}

func TestAPolicyHoldsOnAClustersVariables(t *testing.T) {
	t.Parallel()
	n := newTenant(t, enforcing).restrict(breach.Scopes...)
	m := fleet().WithVariable("group", "atlas-draco")
	n.createClass(m)
	for name, value := range map[string]string{"subscription": Away, "group": "common"} {
		wrong := m.WithVariable(name, value)
		n.Expect(n.causes(n.create(wrong.Only(Cluster)))).To(ContainElement(finding(wrong.Path, "policy-scope")), name)
	}
	n.Expect(n.create(m.Only(Cluster))).To(Succeed())
	n.awaitInfrastructure(m)
}

func TestAClusterMayComeBeforeItsClassAndItsSecret(t *testing.T) {
	t.Parallel()
	n := newTenant(t, enforcing).restrict(GroupID(Home, "draco-rg"), GroupID(Home, "eridanus*"))
	n.Expect(n.create(fleet().Only(Cluster))).To(Succeed())
	n.Expect(n.create(fleet().Without(Cluster))).To(Succeed())
	n.awaitInfrastructure(fleet())

	n.Expect(n.create(ASOFleet().Without("Secret"))).To(Succeed())
}

func TestAnEditToAClassWarnsOfTheClustersThatItBreaks(t *testing.T) {
	t.Parallel()
	n := newTenant(t, enforcing)
	m := fleet()
	n.createClass(m)
	n.Expect(n.create(m.Only(Cluster))).To(Succeed())
	n.awaitConditionsOf(m, Cluster, ContainSubstring("status:True type:TopologyReconciled"))

	n.Expect(n.replaceSpec(m.WithPatch(Template, "{op: add, path: /spec/template/spec/vmSize, value: Standard_D4s_v5}"), Class, "patches")).To(Succeed())
	n.Expect(n.warnings).NotTo(ContainElement(ContainSubstring("armguard")))
	n.Expect(n.replaceSpec(m.WithPatch(ClusterTemplate, "{op: add, path: /spec/template/spec/location, value: westeurope}"), Class, "patches")).To(Succeed())
	n.Expect(n.warnings).To(ContainElement(ContainSubstring("this breaks Cluster %s/draco: [immutable]", n.namespace)))
}

func TestAChangeThatIsStuckCanBeTakenBack(t *testing.T) {
	t.Parallel()
	n := newTenant(t, nil)
	m := fleet()
	n.createClass(m)
	n.Expect(n.create(m.Only(Cluster))).To(Succeed())
	n.awaitConditionsOf(m, Cluster, ContainSubstring("status:True type:TopologyReconciled"))
	n.Expect(n.replaceSpec(m.WithVariable("group", "elsewhere"), Cluster, "topology")).To(Succeed())
	n.awaitConditionsOf(m, Cluster, ContainSubstring("immutable"))

	n.guardWith(enforcing)
	n.Expect(n.replaceSpec(m, Cluster, "topology")).To(Succeed())
	n.awaitConditionsOf(m, Cluster, ContainSubstring("status:True type:TopologyReconciled"))
}

func TestAWrongValueThatIsStoredFollowsIntoANewTemplate(t *testing.T) {
	t.Parallel()
	n := newTenant(t, nil)
	m := fleet().WithVariable("diskKey", ID(Home, armid.KeyVault))
	n.createClass(m)
	n.Expect(n.create(m.Only(Cluster))).To(Succeed())
	n.awaitConditionsOf(m, Cluster, ContainSubstring("status:True type:TopologyReconciled"))

	n.guardWith(enforcing)
	n.Expect(n.replaceSpec(m.WithVariable("diskSize", "256"), Cluster, "topology")).To(Succeed())
	n.Eventually(func() (string, error) {
		return management.Kubectl(n.ctx, "", "get", "azuremachinetemplates", "-n", n.namespace, "-o", "jsonpath={..diskSizeGB}")
	}, "40s").Should(ContainSubstring("256"), func() string { return n.conditionsOf(m, Cluster) })
}

func TestReportsAndPoliciesSeeATopologyThatIsNotMadeYet(t *testing.T) {
	t.Parallel()
	n := newTenant(t, enforcing)
	key := ID(n.subscription(), armid.DiskEncryptionSet)
	// Without Cluster API's label, its controller leaves the Cluster alone.
	m := fleet().Set(Cluster, "metadata.name", "atlas").Set(Cluster, WatchLabel, enforcing.Name).
		WithVariable("subscription", n.subscription()).WithVariable("diskKey", key)
	n.createClass(m)
	n.Expect(n.create(m.Only(Cluster))).To(Succeed())
	n.awaitCondition("Ready", "False ReferenceNotFound: "+key)

	n.Expect(n.create(n.policyFor(breach.Scopes...))).To(Succeed())
	n.Eventually(n.policyStatus, "30s").Should(HaveField("Violations", ContainElement(HaveField("Message", ContainSubstring(n.subscription())))))
	n.Expect(n.text(m, Cluster, "spec.infrastructureRef.kind")).To(BeEmpty())
}

func TestOtherProvidersClassesAndClustersAreLeftAlone(t *testing.T) {
	t.Parallel()
	n := newTenant(t, enforcing)
	// This waiver gets a warning from any object that armguard looks at.
	m := Fleet().Only(Class, Cluster).Set(Class, "spec.patches", "null").Set(Class, "spec.infrastructure.templateRef.kind", "AWSClusterTemplate").
		Set(Class, "spec.controlPlane.machineInfrastructure.templateRef.kind", "AWSMachineTemplate").
		Set(Class, "spec.workers.machineDeployments[0].infrastructure.templateRef.kind", "AWSMachineTemplate").
		Set(Class, Waive, "no-such-rule=probe").WithVariable("diskKey", ID(Home, armid.KeyVault))
	plain := SelfManaged().Only(Cluster).Set(Cluster, "spec.infrastructureRef.kind", "AWSCluster").Set(Cluster, Waive, "no-such-rule=probe")
	n.Expect(n.create(m.Join(plain))).To(Succeed())
	n.Expect(n.warnings).NotTo(ContainElement(ContainSubstring("armguard")))
}
