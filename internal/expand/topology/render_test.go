package topology_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/app/output"
	"github.com/capz-armguard/armguard/internal/check/rule"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	. "github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

func TestNamesAreStableAndMarkedAsRandom(t *testing.T) {
	g := NewWithT(t)
	listed := Inventory(t, Fleet()).Resources
	g.Expect(Inventory(t, Fleet()).Resources).To(Equal(listed))
	g.Expect(listed).To(ContainElement(And(HaveField("ID", GroupID(Home, "draco-rg")), HaveField("Random", false), HaveField("RenderedFrom.Name", "draco"))))
	g.Expect(listed).To(ContainElement(And(HaveField("ID", MatchRegexp(`/virtualNetworks/draco-[a-z0-9]{5}-vnet$`)), HaveField("Random", true))))

	var imports strings.Builder
	g.Expect((&output.Inventory{Resources: listed}).WriteTerraform(&imports)).To(Succeed())
	g.Expect(imports.String()).To(And(ContainSubstring("natGateways/draco-out"), Not(ContainSubstring("-vnet")), ContainSubstring("random characters")))

	named := Fleet().SetText(Class, "spec.infrastructure.naming.template", "{{ .cluster.name }}")
	g.Expect(Inventory(t, named).Resources).To(And(ContainElement(HaveField("ID", HaveSuffix("/draco-vnet"))), HaveEach(HaveField("Random", false))))
}

func TestAClassMayBeInAnotherNamespace(t *testing.T) {
	shared := func(m Manifest, field string) Manifest {
		return m.Without(Cluster, Identity, "Secret").In("classes").Join(m.Only(Identity, "Secret", Cluster).In("team")).Set(Cluster, field, "classes")
	}
	Run(t, nil, Table{
		"arm-id-type":  {Error(shared(Fleet(), "spec.topology.classRef.namespace").WithVariable("diskKey", vault), wrongType)},
		"aks-max-pods": {Error(shared(ASOFleet(), "spec.topology.classNamespace").WithVariable("maxPods", "9000"), "9000")},
	})
}

func TestPoliciesSeeWhatIsRendered(t *testing.T) {
	restricted := func(m Manifest) Manifest {
		return m.WithPolicy("team", GroupID(Home, "draco-*"), GroupID(Home, "*eridanus*"))
	}
	Run(t, nil, Table{
		"policy-scope": {
			Clean(restricted(Fleet())),
			Error(restricted(Fleet().WithVariable("group", "other")), "does not allow creating"),
			Error(restricted(Fleet().WithVariable("subscription", Away)), "does not allow creating"),
			Error(restricted(Fleet().Set(Cluster, Waive, "policy-scope=please").WithVariable("group", "other")), "does not allow creating").Despite("waiver-invalid"),
		},
		"policy-location": {
			Error(restricted(ASOFleet()).Set(Policy, "spec.allowedLocations", "[westeurope]").WithVariable("region", "northeurope"), "does not allow").
				And(rule.Error, "", Variables+"[0].value", "does not allow"),
		},
	})
}

func TestAWaiverOnAnySourceHolds(t *testing.T) {
	var cases []Case
	for _, kind := range []string{Cluster, Class, Template} {
		cases = append(cases, Warning(Fleet().Set(kind, Waive, "arm-id-type=a preview takes it").WithVariable("diskKey", vault), "waived"))
	}
	Run(t, nil, Table{"arm-id-type": cases})
}

func TestBothRevisionsAreComparedByRole(t *testing.T) {
	broken := Fleet().WithVariable("diskKey", vault)
	newTemplate := Fleet().Set(Template, "metadata.name", "fleet-vm-2").Set(Template, "spec.template.spec.vmSize", "Standard_D8s_v5").
		Set(Class, "spec.controlPlane.machineInfrastructure.templateRef.name", "fleet-vm-2").
		Set(Class, "spec.workers.machineDeployments[0].infrastructure.templateRef.name", "fleet-vm-2")
	movedByClass := Fleet().WithCluster("lyra").WithPatch(ClusterTemplate, "{op: add, path: "+inTemplate+"/location, value: westeurope}")
	refusedAtFirst := Fleet().WithVariable("network", "{nodes: 10.9.0.0/24}")
	Run(t, nil, Table{
		"immutable": {
			Clean(Fleet().WithVariable("diskSize", "256")).Since(Fleet()),
			Clean(newTemplate).Since(Fleet()),
			Error(Fleet().WithVariable("region", "westeurope"), `restore "northeurope"`).Since(Fleet()),
			Error(Fleet().Set(Class, "spec.variables[2].schema.openAPIV3Schema.default", "westeurope"), "cannot change").Since(Fleet()),
			Error(movedByClass, "for 2 Clusters").At(movedByClass.Path + ".value").Since(Fleet().WithCluster("lyra")),
			// Objects keep their names, so a new template for those changes nothing.
			Clean(Fleet().SetText(Class, "spec.infrastructure.naming.template", "{{ .cluster.name }}")).Since(Fleet()),
			Warning(Fleet().WithVariable("region", "westeurope"), "may never have made this object").Since(refusedAtFirst),
		},
		"arm-id-type": {
			Warning(broken.WithVariable("diskSize", "256"), "not new in this update").At(broken.Path).Since(broken),
			Error(broken, wrongType).Since(Fleet()),
		},
		"fixed-in-azure": {
			Error(ASOFleet().WithVariable("maxPods", "110"), `restore "50"`).Since(ASOFleet()),
		},
	})
}

func TestAClusterThatComesWithItsObjectsIsNotRenderedAgain(t *testing.T) {
	made := Fleet().WithVariable("diskKey", vault).Join(SelfManaged().Only(AzureCluster)).
		Set(Cluster, "spec.infrastructureRef", "{apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureCluster, name: atlas-azure}")
	Clean(made).Check(t, "")
	stuck := made.Set(Cluster, "status.conditions", "[{type: TopologyReconciled, reason: ReconcileFailed}]")
	Warning(stuck, "Cluster API cannot apply this topology").At("spec.topology").Check(t, "not-checked")
}

func TestEveryDoorRendersATopology(t *testing.T) {
	for door, lines := range ThroughEveryDoor(t, Fleet().WithVariable("diskKey", vault), Manifest{}) {
		NewWithT(t).Expect(lines).To(ContainElement(And(HavePrefix("error "), ContainSubstring("[arm-id-type]"))), door)
	}
}
