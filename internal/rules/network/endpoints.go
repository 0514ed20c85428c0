package network

import (
	"net"
	"regexp"
	"strings"

	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/base/cidr"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
)

var (
	serviceName   = regexp.MustCompile(`^Microsoft\.[[:alpha:]]{1,42}[[:alnum:]]{0,42}$`)
	serviceRegion = regexp.MustCompile(`^(\*|[a-z]{1,42}[0-9]{0,5})$`)
	plainName     = regexp.MustCompile(`^[\w.-]*$`)
	zoneName      = regexp.MustCompile(`^\w[\w-]{0,62}(\.\w[\w-]{0,62})*[._]?$`)
)

func checkPeerings(p *rule.Pass, cluster *infrav1.AzureCluster) {
	seen := map[string]bool{}
	for i, peering := range cluster.Spec.NetworkSpec.Vnet.Peerings {
		remote := peering.ResourceGroup + "/" + peering.RemoteVnetName
		if seen[remote] {
			p.Report(networkPath.Child("vnet", "peerings").Index(i), remote, "the network %.200q is peered twice", remote).Fix("remove one")
		}
		seen[remote] = true
	}
}

func checkServiceEndpoints(p *rule.Pass, cluster *infrav1.AzureCluster) {
	for i, subnet := range cluster.Spec.NetworkSpec.Subnets {
		for j, endpoint := range subnet.ServiceEndpoints {
			path := subnetsPath.Index(i).Child("serviceEndpoints").Index(j)
			if !serviceName.MatchString(endpoint.Service) {
				p.Report(path.Child("service"), endpoint.Service, "CAPZ does not take %.100q as a service", endpoint.Service).Fix("write it like Microsoft.Storage")
			}
			if len(endpoint.Locations) == 0 {
				p.Report(path.Child("locations"), endpoint.Service, "the endpoint has no regions").Fix(`list them, or "*" for all`)
			}
			seen := map[string]bool{}
			for k, name := range endpoint.Locations {
				if !serviceRegion.MatchString(name) {
					p.Report(path.Child("locations").Index(k), name, "CAPZ does not take %.100q as a region", name).Fix(`write it like westus2, or "*" for all`)
				} else if seen[name] {
					p.Report(path.Child("locations").Index(k), name, "the region %q is listed twice", name).Fix("remove one")
				}
				seen[name] = true
			}
		}
	}
}

func checkPrivateEndpoints(p *rule.Pass) {
	switch obj := p.Object.(type) {
	case *infrav1.AzureCluster:
		for i, subnet := range obj.Spec.NetworkSpec.Subnets {
			checkEndpointsOf(p, subnetsPath.Index(i), subnet.PrivateEndpoints, subnet.CIDRBlocks)
		}
	case *infrav1.AzureManagedControlPlane:
		subnet := &obj.Spec.VirtualNetwork.Subnet
		checkEndpointsOf(p, fieldpath.New("spec", "virtualNetwork", "subnet"), subnet.PrivateEndpoints, []string{subnet.CIDRBlock})
	}
}

func checkEndpointsOf(p *rule.Pass, subnetPath *fieldpath.Path, endpoints infrav1.PrivateEndpoints, ranges []string) {
	if len(endpoints) == 0 {
		return
	}
	checkAddress := addressCheck(p, "its subnet", ranges)
	for i, endpoint := range endpoints {
		path := subnetPath.Child("privateEndpoints").Index(i)
		connections := path.Child("privateLinkServiceConnections")
		if len(endpoint.PrivateLinkServiceConnections) == 0 {
			p.Report(connections, endpoint.Name, "the endpoint connects to nothing").Fix("add a connection with a privateLinkServiceID")
		}
		for j, connection := range endpoint.PrivateLinkServiceConnections {
			if !plainName.MatchString(connection.Name) {
				p.Report(connections.Index(j).Child("name"), connection.Name, "%.100q cannot name a connection", connection.Name).Fix("use letters, digits and _.-")
			}
		}
		for j, address := range endpoint.PrivateIPAddresses {
			checkAddress(path.Child("privateIPAddresses").Index(j), address)
		}
	}
}

// addressCheck returns a check that an address is in a subnet's ranges.
func addressCheck(p *rule.Pass, subnet string, ranges []string) func(*fieldpath.Path, string) {
	set, known := cidr.SetOf(ranges...)
	return func(path *fieldpath.Path, text string) {
		if address, valid := cidr.ParseAddress(text); !valid {
			p.Report(path, text, "%.100q is not an IP address", text).Fix("use one from %s", subnet)
		} else if known && !set.Holds(address) {
			p.Report(path, text, "%s is outside %s", text, subnet).Fix("set an address in %s", strings.Join(ranges[:min(len(ranges), 5)], " or "))
		}
	}
}

func checkPrivateDNS(p *rule.Pass, network sharedNetwork) {
	zone := network.PrivateDNSZoneName
	path := network.path.Child("privateDNSZoneName")
	switch {
	case zone == "" && network.PrivateDNSZoneResourceGroup != "":
		p.Report(network.path.Child("privateDNSZoneResourceGroup"), "", "a group is given for the zone, but no zone").Fix("set privateDNSZoneName, or remove the group")
	case zone == "":
	case network.APIServerLB != nil && network.APIServerLB.Type != infrav1.Internal:
		p.Report(path, zone, "only an internal API server has a private zone").Fix("set apiServerLB.type to Internal, or remove the zone")
	case len(zone)-strings.Count(zone, ".") > 255 || !zoneName.MatchString(zone) || net.ParseIP(zone) != nil:
		p.Report(path, zone, "%.300q is not a DNS name", zone).Fix("use labels of up to 63 letters, digits, _ and -, joined by dots")
	}
}
