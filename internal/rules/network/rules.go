// Package network checks an AzureCluster's network.
package network

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

const existingNetwork = " It is a warning if an `id` or a resource group of its own hints at a network that exists " +
	"already, since CAPZ then ignores what the spec says. So is a range that CAPZ has defaulted for a named network in an owner's group."

// Rules returns the rules on an AzureCluster's network.
func Rules() []rule.Rule {
	clusters := []schema.GroupKind{object.AzureClusterKind}
	withTemplates := []schema.GroupKind{object.AzureClusterKind, object.AzureClusterTemplateKind}
	return []rule.Rule{
		{
			ID: "network-range", Severity: rule.Error, RefusedBy: rule.Webhook, Kinds: withTemplates, Check: onShared(checkRanges),
			Summary: "Address ranges are in CIDR notation, and each subnet starts inside the network.",
			Doc: "CAPZ's defaults are `10.0.0.0/8` for the network, `10.0.0.0/16` for the control plane and `10.N.0.0/16` for " +
				"the Nth node subnet, whatever the other ranges are. So a network with its own range needs them for its subnets too.",
		},
		{
			ID: "subnet-range", Severity: rule.Error, RefusedBy: rule.Azure, Kinds: clusters, Check: rule.On(checkSubnetsFit),
			Summary: "Each subnet lies wholly inside the network, and no range has host bits set.",
			Doc:     "CAPZ looks only at a subnet's first address, and not at the bastion's subnet at all." + existingNetwork,
		},
		{
			ID: "subnet-overlap", Severity: rule.Error, RefusedBy: rule.Azure, Kinds: clusters, Check: rule.On(checkSubnetsApart),
			Summary: "No two subnets overlap, the bastion's included.",
			Doc:     "The finding is on the narrower range, and names the other." + existingNetwork,
		},
		{
			ID: "cluster-range-overlap", Severity: rule.Warning, Kinds: clusters, Check: rule.On(checkClusterRanges),
			Summary: "The Cluster's pod and service ranges stay clear of the subnets.",
			Doc: "Azure does not know these ranges and lets the cluster come up, but an address that is both a node's and a " +
				"service's reaches only one of them. With Azure CNI, pods are meant to share a subnet.",
		},
		{
			ID: "subnet-role", Severity: rule.Error, RefusedBy: rule.Webhook, Kinds: withTemplates, Check: onShared(checkRoles),
			Summary: "At most one subnet has the role `control-plane`, and at most one the role `cluster`.",
			Doc:     "CAPZ overwrites the others with the first, and the API server then refuses the list for having a name twice.",
		},
		{
			ID: "cluster-template", Severity: rule.Error, RefusedBy: rule.Webhook, Kinds: []schema.GroupKind{object.AzureClusterTemplateKind}, Check: onShared(checkTemplate),
			Summary: "An AzureClusterTemplate has a control plane subnet and a node subnet, and plain names.",
			Doc:     "CAPZ asks for both, even beside a `cluster` subnet, and names neither. A placeholder must be a plain name too.",
		},
		{
			ID: "security-rule", Severity: rule.Error, RefusedBy: rule.Webhook, Kinds: withTemplates, Check: onShared(checkSecurityRules),
			Summary: "A security rule has a priority from 100 to 4096, and not both `source` and `sources`.",
			Doc:     "The priority has no default.",
		},
		{
			ID: "security-rule-priority", Severity: rule.Error, RefusedBy: rule.Azure, Kinds: clusters, Check: rule.On(checkPriorities),
			Summary: "The rules of a security group differ in priority or direction.",
			Doc: "CAPZ adds inbound rules at 2200 for SSH and 2201 for the API server to the control plane's group, unless " +
				"there are rules for those ports; meeting them, or a rule on another subnet with the same group, is a warning." + existingNetwork,
		},
		{
			ID: "vnet-peering", Severity: rule.Error, RefusedBy: rule.Webhook, Kinds: clusters, Check: rule.On(checkPeerings),
			Summary: "Each remote network is peered once.",
			Doc:     "A peering without a resource group means the cluster's.",
		},
		{
			ID: "service-endpoint", Severity: rule.Error, RefusedBy: rule.Webhook, Kinds: clusters, Check: rule.On(checkServiceEndpoints),
			Summary: "A service endpoint names a provider and its regions.",
			Doc:     "The service is written like `Microsoft.Storage`. Each region is listed once and in lower case, or is `*`.",
		},
		{
			ID: "private-endpoint", Severity: rule.Error, RefusedBy: rule.Webhook, Kinds: []schema.GroupKind{object.AzureClusterKind, object.AKSControlPlaneKind}, Check: checkPrivateEndpoints,
			Summary: "A private endpoint connects to something, from addresses inside its subnet.",
			Doc:     "A connection's name has only letters, digits, `_`, `.` and `-`.",
		},
		{
			ID: "api-server-lb", Severity: rule.Error, RefusedBy: rule.Webhook, Kinds: withTemplates, Check: onShared(checkAPIServerLB),
			Summary: "The API server's load balancer is Standard, with the one frontend that its type needs.",
			Doc: "A `Public` one has one public IP, and an `Internal` one has one private IP in the control plane's subnet. The " +
				"default, `10.0.0.100`, ignores that subnet's range. A private IP on a public one needs CAPZ's `APIServerILB` " +
				"gate, which armguard cannot see, so only its place is checked. The idle timeout is 4 to 30 minutes.",
		},
		{
			ID: "outbound-lb", Severity: rule.Error, RefusedBy: rule.Webhook, Kinds: withTemplates, Check: onShared(checkOutboundLBs),
			Summary: "Outbound load balancers are within CAPZ's limits.",
			Doc: "The control plane has one only with an internal API server. It has up to 16 frontends and an idle timeout " +
				"of 4 to 30 minutes, and so does that of nodes with IPv6. CAPZ panics on a negative count.",
		},
		{
			ID: "private-dns", Severity: rule.Error, RefusedBy: rule.Webhook, Kinds: withTemplates, Check: onShared(checkPrivateDNS),
			Summary: "A private DNS zone has a DNS name, and serves an internal API server.",
			Doc:     "`privateDNSZoneResourceGroup` counts only beside `privateDNSZoneName`.",
		},
		{
			ID: "bastion-tunneling", Severity: rule.Error, RefusedBy: rule.Webhook, Kinds: clusters, Check: rule.On(checkBastion),
			Summary: "A bastion with tunneling has the Standard SKU.",
			Doc:     "The default SKU is Basic.",
		},
	}
}
