package change

import (
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/armid"
)

// Outcome is what an edit to some fields of CAPZ or Cluster API does. The fields that their webhooks make immutable
// need none, since the rules report those.
type Outcome struct {
	// Fields are paths below spec, with dots and without list positions. Each stands for all that is inside it.
	Fields []string
	Effect Effect
	Reason string
	// Of is the type of the resource that the fields belong to. It is empty for the object's main one.
	Of armid.Type
	// SendsAdditions marks a list whose new entries are sent, whatever the Effect of other edits.
	SendsAdditions bool
}

// Table has the outcomes for the fields of one kind.
type Table struct {
	Title    string
	Outcomes []Outcome
}

// Find returns the outcome with the longest field that holds the given one.
func (t *Table) Find(field string) (found Outcome, isKnown bool) {
	longest := 0
	for _, outcome := range t.Outcomes {
		for _, listed := range outcome.Fields {
			if len(listed) > longest && strings.HasPrefix(field+".", listed+".") {
				found, longest = outcome, len(listed)
			}
		}
	}
	return found, longest > 0
}

// Tables returns them all, in the order of the manual.
func Tables() []*Table {
	return []*Table{AzureCluster, AzureMachine, Deployment, ControlPlane, ScaleSet, ScaleSetPool, AKSControlPlane, AKSPool, AKSMachinePool}
}

func fields(names ...string) []string { return names }

func below(parent string, names ...string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = parent + "." + name
	}
	return paths
}

// Reasons that several tables, and the plan, share.
const (
	InPlaceReason        = "it is changed in place"
	OnlyKubernetesReason = "this is a setting of Kubernetes, and is not sent to Azure"
	NewMachinesReason    = "only machines that are made from now on get this"
	ReplacesReason       = "every machine is replaced, with its disks"
	ReimagesReason       = "AKS replaces or reimages the nodes"
)

// AzureCluster is the table of that kind.
var AzureCluster = &Table{Title: "AzureCluster", Outcomes: []Outcome{
	{
		Fields: slices.Concat(
			fields("controlPlaneEndpoint", "networkSpec.apiServerLB.id", "networkSpec.nodeOutboundLB.id"),
			below("networkSpec.vnet", "id", "tags"),
			below("networkSpec.subnets", "id", "securityGroup.id", "routeTable.id", "natGateway.id"),
		),
		Effect: None,
	},
	{Fields: fields("identityRef"), Effect: Ignored, Reason: OnlyKubernetesReason},
	{Fields: fields("failureDomains"), Effect: Deferred, Reason: NewMachinesReason},
	{
		Fields: fields("additionalTags"), Effect: InPlace, Of: armid.ResourceGroup,
		Reason: "CAPZ sets the tags on the group, NAT gateways, bastion, private endpoints, machines and scale sets; all else keeps its own",
	},
	{Fields: fields("networkSpec.vnet.cidrBlocks"), Effect: InPlace, Of: armid.VirtualNetwork, Reason: InPlaceReason},
	{
		Fields: fields("networkSpec.vnet.resourceGroup"), Effect: Fixed, Of: armid.VirtualNetwork,
		Reason: "ASO refuses to give the network another owner",
	},
	{Fields: fields("networkSpec.vnet.peerings"), Effect: Ignored, Of: armid.Peering, Reason: "CAPZ makes a peering once, and never changes it"},
	{Fields: fields("networkSpec.subnets.serviceEndpoints"), Effect: InPlace, Of: armid.Subnet, Reason: InPlaceReason},
	{
		Fields: fields("networkSpec.subnets.cidrBlocks"), Effect: Fixed, Of: armid.Subnet,
		Reason: "CAPZ's webhook holds the ranges of a subnet fixed, in a network that it has created",
	},
	{Fields: fields("networkSpec.subnets.privateEndpoints"), Effect: InPlace, Of: armid.PrivateEndpoint, Reason: InPlaceReason},
	{
		Fields: fields("networkSpec.subnets.securityGroup.securityRules"), Effect: Ignored, Of: armid.SecurityRule,
		Reason: "CAPZ leaves a rule alone while its name and destination ports match; rename the rule to have it sent",
	},
	{
		Fields: fields("networkSpec.subnets.securityGroup.securityRules.destinationPorts"), Effect: Fixed, Of: armid.SecurityRule,
		Reason: "CAPZ sends the rule beside the old one of the same name, which Azure will probably refuse; rename the rule",
	},
	{
		Fields: slices.Concat(
			below("networkSpec.subnets.natGateway.ip", "dnsName", "ipTags"),
			below("networkSpec.apiServerLB.frontendIPs.publicIP", "dnsName", "ipTags"),
			below("networkSpec.nodeOutboundLB.frontendIPs.publicIP", "dnsName", "ipTags"),
		),
		Effect: Ignored, Of: armid.PublicIP, Reason: "CAPZ makes an address once, and never changes it",
	},
	{
		Fields: fields("networkSpec.apiServerLB", "networkSpec.nodeOutboundLB"), Effect: Ignored, Of: armid.LoadBalancer, SendsAdditions: true,
		Reason: "CAPZ only adds to a load balancer, and never changes or removes what it has",
	},
	{Fields: fields("networkSpec.nodeOutboundLB.frontendIPsCount"), Effect: None},
}}

// AzureMachine is the table of that kind.
var AzureMachine = &Table{Title: "AzureMachine", Outcomes: []Outcome{
	{Fields: fields("providerID"), Effect: None},
	{Fields: fields("additionalTags"), Effect: InPlace, Reason: InPlaceReason},
	{Fields: fields("vmSize", "failureDomain", "additionalCapabilities"), Effect: Ignored, Reason: "CAPZ never sends a virtual machine again"},
	{Fields: fields("vmExtensions"), Effect: Ignored, SendsAdditions: true, Reason: "CAPZ adds an extension, and never changes or removes one"},
}}

// Deployment is the table of MachineDeployment. Its replicas are machines that are created or deleted.
var Deployment = &Table{Title: "MachineDeployment", Outcomes: []Outcome{
	{Fields: fields("replicas", "selector", "clusterName", "template.spec.clusterName"), Effect: None},
	{
		Fields: append(below("template.spec", "version", "infrastructureRef", "bootstrap", "failureDomain"), "rollout.after"),
		Effect: Rolls, Reason: ReplacesReason,
	},
	{
		Fields: slices.Concat(
			fields("template.metadata", "rollout.strategy", "remediation", "deletion", "paused"),
			below("template.spec", "deletion", "minReadySeconds", "readinessGates", "taints"),
		),
		Effect: Ignored, Reason: OnlyKubernetesReason,
	},
	{Fields: fields("machineNaming"), Effect: Deferred, Reason: NewMachinesReason},
}}

// ControlPlane is the table of KubeadmControlPlane. Other providers' control planes share its version and its template.
var ControlPlane = &Table{Title: "KubeadmControlPlane", Outcomes: []Outcome{
	{Fields: fields("replicas"), Effect: None},
	{
		Fields: fields(
			"version", "kubeadmConfigSpec", "rollout.after", "machineTemplate.spec.infrastructureRef",
			"machineTemplate.infrastructureRef", "infrastructureRef", "infrastructureTemplate",
		),
		Effect: Rolls, Reason: ReplacesReason,
	},
	{
		Fields: slices.Concat(
			fields("machineTemplate.metadata", "rollout.strategy", "rollout.before", "remediation"),
			below("machineTemplate.spec", "deletion", "readinessGates", "taints"),
			below("kubeadmConfigSpec", "clusterConfiguration.dns", "initConfiguration.timeouts", "joinConfiguration.timeouts", "joinConfiguration.discovery"),
		),
		Effect: Ignored, Reason: OnlyKubernetesReason,
	},
	{Fields: fields("machineNaming"), Effect: Deferred, Reason: NewMachinesReason},
}}

// Reasons about scale sets.
const (
	NewImageReason  = "the scale set gets a new image, and CAPZ replaces its machines"
	NextModelReason = "nothing is sent now; this goes with the next change of image, size or zones, and then only to new machines"
	newModelReason  = "the scale set's model changes, but there is no roll: the machines stay as they are, except for those that one surge replaces"
)

// ScaleSet is the table of AzureMachinePool.
var ScaleSet = &Table{Title: "AzureMachinePool", Outcomes: []Outcome{
	{Fields: fields("providerID", "providerIDList"), Effect: None},
	{Fields: fields("additionalTags"), Effect: InPlace, Reason: InPlaceReason},
	{Fields: fields("template.image"), Effect: Rolls, Reason: NewImageReason},
	{Fields: fields("template.vmSize"), Effect: NewModel, Reason: newModelReason},
	{
		Fields: slices.Concat(
			fields("identity", "userAssignedIdentities"),
			below("template", "osDisk", "dataDisks", "sshPublicKey", "diagnostics", "spotVMOptions", "securityProfile", "vmExtensions",
				"terminateNotificationTimeout", "additionalCapabilities"),
		),
		Effect: Deferred, Reason: NextModelReason,
	},
	{
		Fields: below("template", "networkInterfaces", "subnetName", "acceleratedNetworking"), Effect: Ignored,
		Reason: "CAPZ never sends the network settings of a scale set again; make a new pool",
	},
	{
		Fields: fields("systemAssignedIdentityRole", "roleAssignmentName"), Effect: Fixed, Of: armid.RoleAssignment,
		Reason: "CAPZ sends another role under the same name, which Azure refuses; give the assignment a new name",
	},
	{Fields: fields("strategy"), Effect: Ignored, Reason: OnlyKubernetesReason},
}}

var ofEveryMachinePool = []Outcome{
	{Fields: fields("providerIDList", "clusterName", "template.spec.clusterName"), Effect: None},
	{Fields: fields("replicas"), Effect: InPlace, Reason: "the pool is scaled"},
	{
		Fields: append(below("template.spec", "deletion", "minReadySeconds", "readinessGates", "taints"), "template.metadata"),
		Effect: Ignored, Reason: OnlyKubernetesReason,
	},
}

// ScaleSetPool is the table of a MachinePool that has an AzureMachinePool.
var ScaleSetPool = &Table{Title: "MachinePool of a scale set", Outcomes: append([]Outcome{
	{Fields: fields("template.spec.version"), Effect: Rolls, Reason: NewImageReason + ", unless the pool names an image"},
	{Fields: fields("failureDomains"), Effect: NewModel, Reason: newModelReason},
	{Fields: fields("template.spec.bootstrap"), Effect: Deferred, Reason: NewMachinesReason},
}, ofEveryMachinePool...)}

// AKSControlPlane is the table of AzureManagedControlPlane.
var AKSControlPlane = &Table{Title: "AzureManagedControlPlane", Outcomes: []Outcome{
	{Fields: fields("controlPlaneEndpoint"), Effect: None},
	{Fields: fields("identityRef"), Effect: Ignored, Reason: OnlyKubernetesReason},
	{Fields: fields("version"), Effect: InPlace, Reason: "the control plane is upgraded; each pool follows its own version"},
	{
		Fields: fields("additionalTags", "sku", "aadProfile", "addonProfiles", "autoscalerProfile", "autoUpgradeProfile", "loadBalancerProfile",
			"apiServerAccessProfile.authorizedIPRanges", "oidcIssuerProfile", "securityProfile", "disableLocalAccounts", "identity"),
		Effect: InPlace, Reason: InPlaceReason,
	},
	{Fields: fields("networkPluginMode"), Effect: Rolls, Reason: ReimagesReason},
	{Fields: fields("extensions"), Effect: InPlace, Of: armid.ClusterExtension, Reason: InPlaceReason},
	{Fields: fields("fleetsMember.group"), Effect: InPlace, Of: armid.FleetMember, Reason: InPlaceReason},
	{Fields: fields("virtualNetwork.subnet.serviceEndpoints"), Effect: InPlace, Of: armid.Subnet, Reason: InPlaceReason},
	{Fields: fields("virtualNetwork.subnet.privateEndpoints"), Effect: InPlace, Of: armid.PrivateEndpoint, Reason: InPlaceReason},
}}

// AKSPool is the table of AzureManagedMachinePool.
var AKSPool = &Table{Title: "AzureManagedMachinePool", Outcomes: []Outcome{
	{Fields: fields("providerIDList"), Effect: None},
	{Fields: fields("additionalTags", "mode", "nodeLabels", "taints", "scaling", "scaleDownMode"), Effect: InPlace, Reason: InPlaceReason},
}}

// AKSMachinePool is the table of a MachinePool of AKS, in either API.
var AKSMachinePool = &Table{Title: "MachinePool of AKS", Outcomes: append([]Outcome{
	{Fields: fields("template.spec.version"), Effect: Rolls, Reason: ReimagesReason},
	{Fields: fields("failureDomains", "template.spec.bootstrap"), Effect: Ignored, Reason: "CAPZ does not pass this on to AKS"},
}, ofEveryMachinePool...)}
