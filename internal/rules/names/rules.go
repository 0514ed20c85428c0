// Package names applies Azure's naming rules to every name that an object gives or implies.
package names

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/armid"
	"github.com/capz-armguard/armguard/internal/inventory"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/resolve"
	"github.com/capz-armguard/armguard/internal/rule"
	"github.com/capz-armguard/armguard/internal/rules/cluster"
)

// Rules returns the rules on names.
func Rules() []rule.Rule {
	return []rule.Rule{
		{
			ID: "azure-name", Severity: rule.Error, BeyondCAPZ: true, Check: checkNames,
			Kinds: []schema.GroupKind{
				object.AzureClusterKind, object.AzureMachineKind, object.AzureMachinePoolKind, object.AKSControlPlaneKind, object.AKSPoolKind,
			},
			Summary: "Every resource gets a name that Azure accepts.",
			Doc: "That includes names that CAPZ derives, such as a peering's `{network}-To-{remote}`, a disk's " +
				"`{machine}_{suffix}` and AKS's node group `MC_{group}_{name}_{region}`. The finding is on the field that " +
				"sets or feeds the name. Azure documents no rule for NAT gateways, so those are warnings.",
		},
		{
			ID: "group-name-ascii", Severity: rule.Error, Kinds: []schema.GroupKind{object.AzureClusterKind}, Check: rule.On(checkASCIIGroups),
			Summary: "The resource groups of an AzureCluster's network and private zone have ASCII names.",
			Doc:     "Azure allows any letters, but CAPZ does not in these two. The network's group defaults to the cluster's.",
		},
	}
}

// limit is Azure's rule for one type of resource.
type limit struct {
	noun        string
	least, most int
	valid       func(string) bool
	characters  string
}

func (l limit) upTo64From(least int) limit {
	l.least, l.most = least, 64
	return l
}

var standardName = regexp.MustCompile(`^[[:alnum:]]([\w.-]*\w)?$`)

func standard(noun string) limit {
	return limit{noun, 1, 80, standardName.MatchString, "letters, digits and _.-, starting with a letter or digit and not ending in . or -"}
}

var (
	windowsHost = regexp.MustCompile(`^[[:alnum:]-]*[[:alnum:]]$`)
	zoneLabels  = regexp.MustCompile(`^[^.]*(\.[^.]*){1,33}$`)

	limits = map[armid.Type]limit{
		armid.ResourceGroup:  {"resource group", 1, 90, func(name string) bool { return armid.CheckGroupName(name) == nil }, "letters, digits and _.-(), not ending in ."},
		armid.AKSCluster:     {"AKS cluster", 1, 63, regexp.MustCompile(`^[[:alnum:]]([\w-]*[[:alnum:]])?$`).MatchString, "letters, digits and inner _-"},
		armid.AgentPool:      {"agent pool", 1, 12, regexp.MustCompile(`^[a-z][a-z0-9]*$`).MatchString, "lower-case letters and digits, starting with a letter"},
		armid.PrivateDNSZone: {"private DNS zone", 3, 253, zoneLabels.MatchString, "characters in 2 to 34 labels"},

		armid.VirtualNetwork:   standard("virtual network").upTo64From(2),
		armid.PrivateEndpoint:  standard("private endpoint").upTo64From(2),
		armid.VirtualMachine:   standard("virtual machine").upTo64From(1),
		armid.ScaleSet:         standard("scale set").upTo64From(1),
		armid.Subnet:           standard("subnet"),
		armid.Peering:          standard("peering"),
		armid.SecurityGroup:    standard("security group"),
		armid.SecurityRule:     standard("security rule"),
		armid.RouteTable:       standard("route table"),
		armid.NATGateway:       standard("NAT gateway"),
		armid.LoadBalancer:     standard("load balancer"),
		armid.PublicIP:         standard("public IP"),
		armid.NetworkInterface: standard("network interface"),
		armid.Bastion:          standard("bastion"),
		armid.PrivateDNSLink:   standard("DNS link"),
		armid.AvailabilitySet:  standard("availability set"),
		armid.Disk:             standard("disk"),
	}
)

func limitFor(obj object.Object, resource inventory.Named) (limit, bool) {
	l, found := limits[resource.Type]
	machine, _ := object.MachineOf(obj)
	switch pool, _ := obj.(*infrav1.AzureManagedMachinePool); {
	case resource.Type == armid.AgentPool && ptr.Deref(pool.Spec.OSType, "") == infrav1.WindowsOS:
		l.noun, l.most = "Windows agent pool", 6
	case (resource.Type == armid.VirtualMachine || resource.Type == armid.ScaleSet) && machine.OSDisk.OSType == infrav1.WindowsOS:
		l.noun, l.valid, l.characters = "Windows "+l.noun, windowsHost.MatchString, "letters, digits and -, not ending in -"
	case resource.Type == armid.ResourceGroup && resource.Path.String() == "spec.nodeResourceGroupName":
		l.noun, l.most = "node resource group", 80
	}
	return l, found
}

// maxSources bounds the refused names that later ones are searched for.
const maxSources = 16

func checkNames(p *rule.Pass) {
	// A name that is built from a refused one is the same fault.
	var sources []string
	if name := p.Object.GetName(); object.KindOf(p.Object) == object.AzureClusterKind && !cluster.NameIsValid(name) {
		sources = append(sources, name)
	}
	for _, resource := range inventory.ByName(p.Subject) {
		l, known := limitFor(p.Object, resource)
		name := resource.Name()
		length := utf8.RuneCountInString(name)
		if !known || length >= l.least && length <= l.most && l.valid(name) || name == "" && mayComeLater(p.Subject, resource) ||
			slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(name, source) }) {
			continue
		}
		p.Fault(resource.Path, name, "the %s would be named %.200q (%d characters), which Azure refuses", l.noun, name, length).
			Fix("make it %d to %d %s", l.least, l.most, l.characters).WarnIf(resource.Type == armid.NATGateway)
		if name != "" && len(sources) < maxSources {
			sources = append(sources, name)
		}
	}
}

// mayComeLater tells a name that is not known yet from one that is empty.
func mayComeLater(subject *resolve.Subject, resource inventory.Named) bool {
	return subject.Object.GetName() == "" || resource.Type == armid.PrivateDNSZone ||
		resource.Type == armid.ResourceGroup && subject.Owner.State != resolve.OwnerNotExpected
}

func checkASCIIGroups(p *rule.Pass, azure *infrav1.AzureCluster) {
	network, path := &azure.Spec.NetworkSpec, field.NewPath("spec", "networkSpec")
	check := func(path *field.Path, name string) {
		if strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }) {
			p.Fault(path, name, "CAPZ refuses the group %.100q here", name).Fix("set this to a group with an ASCII name")
		}
	}
	check(path.Child("vnet", "resourceGroup"), network.Vnet.ResourceGroup)
	check(path.Child("privateDNSZoneResourceGroup"), network.PrivateDNSZoneResourceGroup)
}
