package network

import (
	"slices"
	"strings"

	"k8s.io/utils/ptr"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/expand/defaults"
)

type addedRule struct {
	name, port string
	priority   int32
}

// addedRules are those that CAPZ's controller writes into the control plane's subnet.
var addedRules = []addedRule{
	{name: "allow_ssh", port: "22", priority: 2200},
	{name: "allow_apiserver", port: "6443", priority: 2201},
}

func (n sharedNetwork) rulePath(subnet, index int) *fieldpath.Path {
	return n.subnetPath(subnet).Child("securityGroup", "securityRules").Index(index)
}

func checkSecurityRules(p *rule.Pass, n sharedNetwork) {
	for i, subnet := range n.Subnets {
		for j, r := range subnet.SecurityGroup.SecurityRules {
			p.Between(n.rulePath(i, j).Child("priority"), int(r.Priority), 100, 4096, "")
			if r.Source != nil && r.Sources != nil {
				p.Report(n.rulePath(i, j).Child("sources"), r.Name, "source and sources exclude each other").Fix("keep one")
			}
		}
	}
}

func checkPriorities(p *rule.Pass, cluster *infrav1.AzureCluster) {
	type slot struct {
		group     string
		direction infrav1.SecurityRuleDirection
		priority  int32
	}
	type holder struct {
		name   string
		subnet int
		// path is nil for a rule that CAPZ adds.
		path *fieldpath.Path
	}
	network := &cluster.Spec.NetworkSpec
	taken := map[slot]holder{}
	const addedByCAPZ = -1
	if control := controlPlaneSubnet(network); control != nil && cluster.Spec.ControlPlaneEnabled {
		for _, added := range addedRules {
			isForPort := func(r infrav1.SecurityRule) bool { return ptr.Deref(r.DestinationPorts, "") == added.port }
			if !slices.ContainsFunc(control.SecurityGroup.SecurityRules, isForPort) {
				key := slot{
					group:     strings.ToLower(control.SecurityGroup.Name),
					direction: infrav1.SecurityRuleDirectionInbound,
					priority:  added.priority,
				}
				taken[key] = holder{name: added.name, subnet: addedByCAPZ}
			}
		}
	}

	ignored := doubtsOf(p, cluster).aboutAll
	for i, subnet := range network.Subnets {
		for j, r := range subnet.SecurityGroup.SecurityRules {
			path := networkOf(cluster).rulePath(i, j).Child("priority")
			key := slot{group: strings.ToLower(subnet.SecurityGroup.Name), direction: r.Direction, priority: r.Priority}
			if other, found := taken[key]; found && other.name != r.Name && r.Priority != 0 {
				// Refusing CAPZ's own rules would block its controller's write.
				isAdded := slices.ContainsFunc(addedRules, func(a addedRule) bool { return a.name == r.Name })
				finding := p.Report(path, key, "the %s rules %.100q and %.100q both have priority %d", r.Direction, other.name, r.Name, r.Priority).
					Fix("give each its own").WarnIf(ignored || isAdded || other.subnet != i)
				if other.path != nil {
					finding.See(p.Graph.ValueOf(cluster).At(other.path), "the other rule")
				}
			}
			taken[key] = holder{name: r.Name, subnet: i, path: path}
		}
	}
}

func controlPlaneSubnet(network *infrav1.NetworkSpec) *infrav1.SubnetSpec {
	if subnet := defaults.FirstSubnet(network, infrav1.SubnetControlPlane); subnet != nil {
		return subnet
	}
	return defaults.FirstSubnet(network, infrav1.SubnetCluster)
}

func checkBastion(p *rule.Pass, cluster *infrav1.AzureCluster) {
	if bastion := cluster.Spec.BastionSpec.AzureBastion; bastion != nil && bastion.EnableTunneling && bastion.Sku != infrav1.StandardBastionHostSku {
		p.Report(bastionPath.Child("sku"), bastion.Sku, "a %s bastion cannot tunnel", bastion.Sku).Fix("set sku to Standard, or turn enableTunneling off")
	}
}
