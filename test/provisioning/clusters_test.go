//go:build provisioning && linux

package provisioning

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

// joinData stands for what a worker would get once the control plane is up.
const joinData = "{apiVersion: v1, kind: Secret, metadata: {name: join, labels: {" + moveLabel + `: ""}}, stringData: {value: "#cloud-config", format: cloud-config}}`

// flavor is one of our own, with a pool that does not wait for the control plane.
func (n *team) flavor(file string) Manifest {
	return n.manifest("../../templates/"+file).Without("KubeadmConfig").Add(joinData).
		Set(MachinePool, "spec.template.spec.bootstrap", "{dataSecretName: join}")
}

func (n *team) awaitMachines(count int) {
	n.t.Helper()
	n.await("azuremachines", "{range .items[*]}[{.status.vmState}]{end}", Equal(strings.Repeat("[Succeeded]", count)))
}

// poolLife scales the flavor's pool.
func (n *team) poolLife() lifeCycle {
	pool := n.name + "-workers"
	// CAPZ may surge by one.
	awaitInstances := func(count int) {
		n.awaitInAzure(n.id(armid.ScaleSet, pool), MatchRegexp(`"capacity":[%d%d]\b`, count, count+1))
		n.await("azuremachinepoolmachines", "{range .items[*]}x{end}", Or(HaveLen(count), HaveLen(count+1)))
	}
	return lifeCycle{
		provisioned: func() {
			n.awaitMachines(1)
			awaitInstances(2)
			n.await("armreport/"+n.name, "{"+ready+".status}", Equal("True"))
		},
		change: func() {
			n.patch("machinepool/"+pool, `{"spec": {"replicas": 4}}`)
			awaitInstances(4)
		},
		// CAPZ deletes instances through their Machines, which Cluster API makes only once the workload cluster answers.
		whileDeleting: func() {
			n.await("azuremachinepools", "{.items[*].metadata.deletionTimestamp}", Not(BeEmpty()))
			n.Eventually(func() string {
				n.kubectl("", "delete", "azuremachinepoolmachines", "--all", "--wait=false")
				return n.kubectl("", "get", "azuremachinepools", "--output", "name")
			}).Should(BeEmpty())
		},
	}
}

func TestUniformPoolWithASystemAssignedRole(t *testing.T) {
	n := newTeam(t, "uniform")
	m := n.flavor("cluster-template.yaml").Set(Pool, "spec.identity", "SystemAssigned").Set(Pool, "spec.userAssignedIdentities", "null")
	life := n.poolLife()
	life.moves = true
	n.drive(m, life)
	n.Expect(sets.List(n.written())).To(ContainElement(HavePrefix(strings.ToLower(n.group("team-landing") + "/providers/Microsoft.Authorization/roleAssignments/"))))
}

func TestTheLandingZoneFlavorClosesSSH(t *testing.T) {
	n := newTeam(t, "zoned")
	life := n.poolLife()
	life.change = func() {
		n.awaitInAzure(n.id(armid.SecurityGroup, n.name+"-controlplane-nsg"), And(ContainSubstring(`"allow_ssh_from_network"`), Not(ContainSubstring(`"allow_ssh"`))))
	}
	n.drive(n.flavor("cluster-template-landing-zone.yaml"), life)
}

func TestFlexiblePoolWithAWaiver(t *testing.T) {
	n := newTeam(t, "flexible")
	snapshot := n.id("Microsoft.Compute/snapshots", "base")
	azure.Put(snapshot, inRegion)
	n.drive(n.flavor("cluster-template-flexible.yaml").SetText(Pool, "spec.template.image.id", snapshot).Set(Pool, Waive, "arm-id-type=a preview feature"), n.poolLife())
}

func TestMachineDeploymentOnASharedNetwork(t *testing.T) {
	n := newTeam(t, "spoke")
	azure.Put(n.group("hub"), inRegion)
	azure.Put(n.hubNetwork(), `{"location": "northeurope", "properties": {"addressSpace": {"addressPrefixes": ["172.16.0.0/16"]}}}`)
	azure.Put(n.hubNetwork()+"/subnets/masters", `{"properties": {"addressPrefix": "172.16.0.0/24"}}`)
	azure.Put(n.hubNetwork()+"/subnets/agents", `{"properties": {"addressPrefix": "172.16.1.0/24"}}`)
	n.drive(n.manifest("testdata/shared-network.yaml").Add(joinData), lifeCycle{
		// CAPZ would need these if the network were missing.
		spare: []string{"*/virtualNetworks/*write", "*/networkSecurityGroups/*", "*/routeTables/*", "*/natGateways/join/action"},
		provisioned: func() {
			n.awaitMachines(1)
			n.await("azurecluster/"+n.name, "{.spec.networkSpec.subnets[1].cidrBlocks[0]}", Equal("172.16.1.0/24"))
		},
		change: func() {
			n.patch("machinedeployment/workers", `{"spec": {"replicas": 2}}`)
			n.awaitMachines(2)
		},
	})
}

// agentPoolLife scales an AKS cluster's pool.
func (n *team) agentPoolLife(machinePool, id string) lifeCycle {
	return lifeCycle{
		moves: true,
		provisioned: func() {
			n.awaitInAzure(id, ContainSubstring(`"count":2`))
			n.await("managedclustersagentpools", "{.items[*]"+ready+".status}", Equal("True"))
		},
		change: func() {
			n.patch("machinepool/"+machinePool, `{"spec": {"replicas": 3}}`)
			n.awaitInAzure(id, ContainSubstring(`"count":3`))
		},
	}
}

func TestAKSThroughTheASOManagedKinds(t *testing.T) {
	n := newTeam(t, "aks-aso")
	// CAPZ copies the pool's waived reference into the ManagedCluster too.
	m := n.manifest("../../templates/cluster-template-aks.yaml").Set(ASOPool, Waive, "aso-reference-type=a preview feature").
		SetText(ASOPool, "spec.resources[0].spec.hostGroupReference.armId", n.id(armid.UserAssignedIdentity, "nodes"))
	n.drive(m, n.agentPoolLife(n.name+"-system", n.id(armid.AgentPool, n.name, "system")))
}

func TestAKSThroughTheManagedKinds(t *testing.T) {
	n := newTeam(t, "aks-managed")
	life := n.agentPoolLife("core", armid.Format(n.subscription, "team-own", armid.AgentPool, n.name, "core"))
	life.spare = []string{"*/virtualMachineScaleSets/virtualMachines/read"} // The fake's AKS makes no scale set.
	n.drive(n.manifest("testdata/aks-managed.yaml"), life)
}

func TestAClusterFromAClassWaitsForItsOwner(t *testing.T) {
	n := newTeam(t, "classy")
	shipped, err := os.ReadFile("../../config/runtimehooks/extensionconfig.yaml")
	n.Expect(err).NotTo(HaveOccurred())
	const hooks = "ExtensionConfig"
	n.apply(Manifest{}.Add(string(shipped)).Set(hooks, "metadata.annotations", "null").Set(hooks, "spec.clientConfig", n.ClientConfig(n.guard)))
	n.await("extensionconfig/armguard", `{.status.conditions[?(@.type=="Discovered")].status}`, Equal("True"))
	azure.Put(n.id("Microsoft.Compute/snapshots", "base"), inRegion)

	n.drive(n.manifest("testdata/class.yaml"), lifeCycle{
		spare: []string{"*/resourceGroups/write"}, // The test makes the group.
		provisioned: func() {
			n.awaitOwner()
			n.Expect(n.written()).To(BeEmpty())
			azure.Put(n.group("team-late"), inRegion)
			n.awaitMachines(1)
			n.await("armreport/"+n.name, "{"+ready+".status}", Equal("True"))
		},
		change: func() {
			n.patch("cluster/"+n.name, `{"spec": {"topology": {"variables": [{"name": "group", "value": "team-late"}, {"name": "stage", "value": "prod"}]}}}`)
			n.await("azuremachines", "{.items[*].spec.providerID}", Not(BeEmpty()))
			machine := strings.TrimPrefix(n.kubectl("", "get", "azuremachines", "--output", "jsonpath={.items[0].spec.providerID}"), "azure://")
			n.awaitInAzure(machine, ContainSubstring(`"stage":"prod"`))
		},
	})
}

func (n *team) awaitOwner() {
	n.t.Helper()
	n.await("armreport/"+n.name, "{"+ready+".status} {.status.severity} {"+ready+".reason}", Equal("False Warning WaitingForOwner"))
}

func TestAnAKSClusterWaitsForItsOwner(t *testing.T) {
	n := newTeam(t, "aks-late")
	aks := armid.Format(n.subscription, "team-late", armid.AKSCluster, n.name)
	n.apply(n.manifest("../../templates/cluster-template-aks.yaml").SetText(ASOControlPlane, "spec.resources[0].spec.owner.armId", n.group("team-late")))
	n.awaitOwner()
	n.await("managedclusters", "{.items[*]"+ready+".reason}", Equal("ResourceGroupNotFound"))
	azure.Put(n.group("team-late"), inRegion)
	n.awaitInAzure(aks, exists)
	n.await("armreport/"+n.name, "{"+ready+".status}", Equal("True"))
	n.expectNoRefusal()
}

func TestStandaloneASOObjects(t *testing.T) {
	n := newTeam(t, "standalone")
	subnet := n.id(armid.Subnet, "apps", "web")
	n.drive(n.manifest("testdata/standalone.yaml"), lifeCycle{
		provisioned: func() { n.await("roleassignment/web", "{"+ready+".status}", Equal("True")) },
		change: func() {
			n.patch("virtualnetworkssubnet/web", `{"spec": {"addressPrefix": "10.8.2.0/24"}}`)
			n.awaitInAzure(subnet, ContainSubstring("10.8.2.0/24"))
		},
		objects: []string{"roleassignment/web", "userassignedidentity/web", "virtualnetworkssubnet/web", "virtualnetwork/apps"},
	})
}
