package object

import (
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/arm/armid"
)

// Provider says whose infrastructure an object is about. Cluster API's own kinds serve every cloud.
type Provider int

// The providers. Of several, the greatest counts.
const (
	UnknownProvider Provider = iota
	OtherProvider
	Azure
)

// ProviderOfKind takes the name of an infrastructure kind, such as "AWSCluster".
func ProviderOfKind(kind string) Provider {
	switch {
	case kind == "" || armid.HasVariable(kind) || strings.HasPrefix(kind, "$"):
		return UnknownProvider
	case strings.HasPrefix(kind, "Azure") && !strings.HasPrefix(kind, "AzureStack"):
		return Azure
	}
	return OtherProvider
}

// IsAzureInfrastructure tells CAPZ's kinds, known or not, from those of the other providers that share its group.
func IsAzureInfrastructure(kind schema.GroupKind) bool {
	return kind.Group == CAPZGroup && ProviderOfKind(kind.Kind) == Azure
}

// ProviderOf goes by the object alone. A Secret is Azure's if it is an ASO credential.
func ProviderOf(obj Object) Provider {
	switch obj := obj.(type) {
	case *Cluster:
		return ProviderOfKind(obj.Infrastructure.Kind.Kind)
	case *MachineGroup:
		return ProviderOfKind(obj.Infrastructure.Kind.Kind)
	case *ClusterClass:
		provider := UnknownProvider
		for _, template := range obj.Templates {
			if template.Key.Kind.Group == CAPZGroup || template.Role == InfrastructureRole {
				provider = max(provider, ProviderOfKind(template.Key.Kind.Kind))
			}
		}
		return provider
	case *Credential:
		if !obj.HasSubscription {
			return OtherProvider
		}
	case *Meta, *Auxiliary:
		return UnknownProvider
	}
	return Azure
}

var (
	azureName      = regexp.MustCompile(`(^|[-.])(azure|aks|capz|aso)($|[-.])`)
	otherCloudName = regexp.MustCompile(`(^|[-.])(aws|eks|capa|gcp|gke|capg|vsphere|capv|docker|capd|openstack|hetzner|proxmox|nutanix|metal3|oci|kubevirt)($|[-.])`)
)

// ProviderInName guesses from the name of a class or a chart, where nothing else is known of it.
func ProviderInName(name string) Provider {
	switch {
	case azureName.MatchString(name):
		return Azure
	case otherCloudName.MatchString(name):
		return OtherProvider
	}
	return UnknownProvider
}
