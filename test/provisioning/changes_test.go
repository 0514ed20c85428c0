//go:build provisioning && linux

package provisioning

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/plan"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

func TestPlansOfASOObjects(t *testing.T) {
	n := newTeam(t, "plan-aso")
	const network, subnet, identity, role = "VirtualNetwork", "VirtualNetworksSubnet", "UserAssignedIdentity", "RoleAssignment"
	r := n.provision(n.manifest("testdata/standalone.yaml"), func() { n.await("roleassignment/web", "{"+ready+".status}", Equal("True")) })

	r.set(plan.Update, network, "spec.tags.stage", "test")
	r.change(plan.Delete, "a role", r.Without(role))
	r.change(plan.Refused, "a name in Azure", r.Set(network, "spec.azureName", "other"))
	r.change(plan.Replace, "a name in Kubernetes", r.Set(subnet, "metadata.name", "front").Set(subnet, "spec.azureName", "web"))
	r.set(plan.Ignored, identity, ReconcilePolicy, "skip")
	r.set(plan.Ignored, identity, "spec.tags.stage", "test")
	r.set(plan.Update, identity, ReconcilePolicy, "detach-on-delete")
	r.change(plan.Detach, "an identity", r.Without(identity))
	before := r.Manifest
	r.change(plan.Create, "a group with an identity", r.WithResourceGroup("more", "team-more").
		AddASO("managedidentity/"+identity, "inside", "{location: northeurope, owner: {name: more}}").Set(identity, ReconcilePolicy, "detach-on-delete"))
	r.change(plan.Delete, "a group with a detached identity", before)
}

func TestPlansOfAKSThroughASO(t *testing.T) {
	n := newTeam(t, "plan-aks")
	const entry = "spec.resources[0]."
	life := n.agentPoolLife(n.name+"-system", n.id(armid.AgentPool, n.name, "system"))
	r := n.provision(n.manifest("../../templates/cluster-template-aks.yaml"), life.provisioned)

	r.set(plan.Update, MachinePool, "spec.replicas", "3")
	r.set(plan.Update, ASOControlPlane, "spec.version", "v1.32.5")
	r.set(plan.Roll, MachinePool, MachinesVersion, "v1.32.5")
	r.set(plan.Update, ASOPool, entry+"spec.nodeLabels.tier", "system")
	r.set(plan.Refused, ASOPool, entry+"spec.vmSize", "Standard_D4s_v5")
	r.change(plan.Create, "an entry", r.Set(ASOCluster, entry+"apiVersion", "managedidentity.azure.com/v1api20230131").
		Set(ASOCluster, entry+"kind", "UserAssignedIdentity").Set(ASOCluster, entry+"metadata.name", "apps").Set(ASOCluster, entry+CredentialFrom, n.name+"-azure").
		Set(ASOCluster, entry+"spec", "{azureName: apps, location: northeurope, owner: {armId: "+n.group("team-landing")+"}}"))
	r.set(plan.Replace, ASOCluster, entry+"metadata.name", "renamed")
	r.set(plan.Delete, ASOCluster, "spec.resources", "[]")
}

func TestPlansOfAKSThroughTheManagedKinds(t *testing.T) {
	n := newTeam(t, "plan-managed")
	life := n.agentPoolLife("core", armid.Format(n.subscription, "team-own", armid.AgentPool, n.name, "core"))
	r := n.provision(n.manifest("testdata/aks-managed.yaml").Set(MachinePool, MachinesVersion, "v1.32.4"), life.provisioned)

	r.set(plan.Update, MachinePool, "spec.replicas", "3")
	r.set(plan.Update, AKSControlPlane, "spec.version", "v1.32.5")
	r.set(plan.Roll, MachinePool, MachinesVersion, "v1.32.5")
	r.set(plan.Update, AKSPool, "spec.nodeLabels.tier", "system")
	r.set(plan.Refused, AKSPool, "spec.sku", "Standard_D4s_v5")
	r.set(plan.Update, AKSControlPlane, "spec.additionalTags.stage", "test")
	r.change(plan.Delete, "the cluster", r.Only(Identity, "Secret"))
}

func TestPlansOfAScaleSet(t *testing.T) {
	n := newTeam(t, "plan-pool")
	image := func(name string) string {
		azure.Put(n.id(armid.Image, name), inRegion)
		return n.id(armid.Image, name)
	}
	r := n.provision(n.flavor("cluster-template.yaml").Set(Pool, "spec.template.image.id", image("one")), n.poolLife().provisioned)

	r.set(plan.Ignored, Pool, "spec.template.networkInterfaces", "[{subnetName: node-subnet, privateIPConfigs: 3}]")
	r.set(plan.Ignored, Pool, "spec.template.osDisk.diskSizeGB", "128")
	r.set(plan.Update, Pool, "spec.additionalTags.stage", "test")
	r.set(plan.Ignored, MachinePool, MachinesVersion, "v1.32.3")
	r.set(plan.Update, MachinePool, "spec.replicas", "4")
	r.set(plan.Update, Pool, "spec.template.vmSize", "Standard_B2s")
	r.set(plan.Roll, Pool, "spec.template.image.id", image("two"))
}

func TestPlansOfANetwork(t *testing.T) {
	n := newTeam(t, "plan-network")
	const subnets, rule = "spec.networkSpec.subnets", "spec.networkSpec.subnets[1].securityGroup.securityRules[0]"
	m := n.manifest("testdata/shared-network.yaml").Add(joinData).Without(Deployment, Template).
		Set(AzureCluster, "spec.networkSpec.vnet", "{name: own, cidrBlocks: [10.0.0.0/15]}")
	r := n.provision(m, func() { n.await("azurecluster/"+n.name, "{.status.ready}", Equal("true")) })

	r.change(plan.Update, "a subnet in a new range", r.Set(AzureCluster, "spec.networkSpec.vnet.cidrBlocks[1]", "10.2.0.0/16").
		Set(AzureCluster, subnets+"[2]", "{name: more, role: node, cidrBlocks: [10.2.0.0/24], natGateway: {name: more}}"))
	r.set(plan.Update, AzureCluster, subnets+"[2].serviceEndpoints", "[{service: Microsoft.Storage, locations: [northeurope]}]")
	r.change(plan.Delete, "a subnet", r.Set(AzureCluster, subnets, "[{name: masters, role: control-plane}, {name: agents, role: node}]"))
	r.set(plan.Create, AzureCluster, rule, "{name: web, description: web, protocol: Tcp, direction: Inbound, priority: 300, "+
		"source: '*', sourcePorts: '*', destination: '*', destinationPorts: '80'}")
	r.set(plan.Ignored, AzureCluster, rule+".source", "10.0.0.0/8")
	r.set(plan.Delete, AzureCluster, rule+".name", "internal-web")
	r.set(plan.Update, AzureCluster, "spec.additionalTags.stage", "test")
	r.set(plan.Refused, AzureCluster, "spec.location", "westeurope")
	r.change(plan.Delete, "the cluster", r.Only(Identity, "Secret"))
}

func TestPlansOfADeployment(t *testing.T) {
	n := newTeam(t, "plan-workers")
	m := n.manifest("testdata/shared-network.yaml").Add(joinData).Set(AzureCluster, "spec.networkSpec.vnet", "null")
	r := n.provision(m, func() { n.awaitMachines(1) })

	r.set(plan.Create, Deployment, "spec.replicas", "2")
	r.set(plan.Delete, Deployment, "spec.replicas", "1")
	r.set(plan.Ignored, Deployment, "spec.template.spec.deletion.nodeDrainTimeoutSeconds", "60")
	r.set(plan.Refused, Template, "spec.template.spec.vmSize", "Standard_D2s_v5")
	r.set(plan.Update, AzureCluster, "spec.additionalTags.stage", "test")
	r.change(plan.Roll, "a new template", r.Join(r.Only(Template)).Set(Template, "metadata.name", "larger").
		Set(Template, "spec.template.spec.vmSize", "Standard_D2s_v5").Set(Deployment, MachinesTemplate+".name", "larger"))
}
