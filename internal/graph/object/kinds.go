package object

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"
	infrav1exp "sigs.k8s.io/cluster-api-provider-azure/exp/api/v1beta1"

	"github.com/capz-armguard/armguard/api/v1alpha1"
)

// The API groups of CAPZ and Cluster API.
const (
	CAPZGroup         = "infrastructure.cluster.x-k8s.io"
	CAPIGroup         = "cluster.x-k8s.io"
	ControlPlaneGroup = "controlplane." + CAPIGroup
	BootstrapGroup    = "bootstrap." + CAPIGroup
)

// CAPZ's kinds.
var (
	AzureClusterKind            = capz("AzureCluster")
	AzureClusterTemplateKind    = capz("AzureClusterTemplate")
	IdentityKind                = capz("AzureClusterIdentity")
	AzureMachineKind            = capz("AzureMachine")
	AzureMachineTemplateKind    = capz("AzureMachineTemplate")
	AzureMachinePoolKind        = capz("AzureMachinePool")
	AzureMachinePoolMachineKind = capz("AzureMachinePoolMachine")
	AKSClusterKind              = capz("AzureManagedCluster")
	AKSClusterTemplateKind      = capz("AzureManagedClusterTemplate")
	AKSControlPlaneKind         = capz("AzureManagedControlPlane")
	AKSControlPlaneTemplateKind = capz("AzureManagedControlPlaneTemplate")
	AKSPoolKind                 = capz("AzureManagedMachinePool")
	AKSPoolTemplateKind         = capz("AzureManagedMachinePoolTemplate")
	ASOClusterKind              = capz("AzureASOManagedCluster")
	ASOClusterTemplateKind      = capz("AzureASOManagedClusterTemplate")
	ASOControlPlaneKind         = capz("AzureASOManagedControlPlane")
	ASOControlPlaneTemplateKind = capz("AzureASOManagedControlPlaneTemplate")
	ASOPoolKind                 = capz("AzureASOManagedMachinePool")
	ASOPoolTemplateKind         = capz("AzureASOManagedMachinePoolTemplate")
)

// The kinds around CAPZ's.
var (
	ClusterKind                     = schema.GroupKind{Group: CAPIGroup, Kind: "Cluster"}
	ClusterClassKind                = schema.GroupKind{Group: CAPIGroup, Kind: "ClusterClass"}
	MachineDeploymentKind           = schema.GroupKind{Group: CAPIGroup, Kind: "MachineDeployment"}
	MachinePoolKind                 = schema.GroupKind{Group: CAPIGroup, Kind: "MachinePool"}
	MachineHealthCheckKind          = schema.GroupKind{Group: CAPIGroup, Kind: "MachineHealthCheck"}
	KubeadmControlPlaneKind         = schema.GroupKind{Group: ControlPlaneGroup, Kind: "KubeadmControlPlane"}
	KubeadmControlPlaneTemplateKind = schema.GroupKind{Group: ControlPlaneGroup, Kind: "KubeadmControlPlaneTemplate"}
	KubeadmConfigKind               = schema.GroupKind{Group: BootstrapGroup, Kind: "KubeadmConfig"}
	KubeadmConfigTemplateKind       = schema.GroupKind{Group: BootstrapGroup, Kind: "KubeadmConfigTemplate"}
	ResourceGroupKind               = schema.GroupKind{Group: "resources.azure.com", Kind: "ResourceGroup"}
	PolicyKind                      = v1alpha1.GroupVersion.WithKind("ARMPolicy").GroupKind()
	ReportKind                      = v1alpha1.GroupVersion.WithKind("ARMReport").GroupKind()
	NamespaceKind                   = schema.GroupKind{Kind: "Namespace"}
	SecretKind                      = schema.GroupKind{Kind: "Secret"}
)

// CAPIKinds are those of Cluster API whose schemas and webhooks armguard knows.
var CAPIKinds = []schema.GroupKind{
	ClusterKind, ClusterClassKind, MachineDeploymentKind, MachinePoolKind, MachineHealthCheckKind,
	KubeadmControlPlaneKind, KubeadmControlPlaneTemplateKind, KubeadmConfigKind, KubeadmConfigTemplateKind,
}

// AnyControlPlaneKind stands for every provider's control plane in a search by links.
var AnyControlPlaneKind = schema.GroupKind{Group: ControlPlaneGroup, Kind: "*"}

// IsOfCAPI reports whether a kind is one of Cluster API itself, or of a bootstrap or control plane provider.
func IsOfCAPI(kind schema.GroupKind) bool {
	return kind.Group == CAPIGroup || kind.Group == ControlPlaneGroup || kind.Group == BootstrapGroup
}

// IsTemplate reports whether a kind is one that Cluster API makes others from.
func IsTemplate(kind schema.GroupKind) bool {
	return strings.HasSuffix(kind.Kind, "Template") && strings.HasSuffix(kind.Group, CAPIGroup)
}

func capz(kind string) schema.GroupKind { return schema.GroupKind{Group: CAPZGroup, Kind: kind} }

var capzTypes = map[schema.GroupKind]func() Object{
	AzureClusterKind:            func() Object { return &infrav1.AzureCluster{} },
	AzureClusterTemplateKind:    func() Object { return &infrav1.AzureClusterTemplate{} },
	IdentityKind:                func() Object { return &infrav1.AzureClusterIdentity{} },
	AzureMachineKind:            func() Object { return &infrav1.AzureMachine{} },
	AzureMachineTemplateKind:    func() Object { return &infrav1.AzureMachineTemplate{} },
	AzureMachinePoolKind:        func() Object { return &infrav1exp.AzureMachinePool{} },
	AzureMachinePoolMachineKind: func() Object { return &infrav1exp.AzureMachinePoolMachine{} },
	AKSClusterKind:              func() Object { return &infrav1.AzureManagedCluster{} },
	AKSClusterTemplateKind:      func() Object { return &infrav1.AzureManagedClusterTemplate{} },
	AKSControlPlaneKind:         func() Object { return &infrav1.AzureManagedControlPlane{} },
	AKSControlPlaneTemplateKind: func() Object { return &infrav1.AzureManagedControlPlaneTemplate{} },
	AKSPoolKind:                 func() Object { return &infrav1.AzureManagedMachinePool{} },
	AKSPoolTemplateKind:         func() Object { return &infrav1.AzureManagedMachinePoolTemplate{} },
}

// HasCAPZType reports whether objects of a kind keep CAPZ's own type.
func HasCAPZType(kind schema.GroupKind) bool { return capzTypes[kind] != nil }

// NewCAPZ returns an empty object of a kind that keeps CAPZ's own type, or nil for any other.
func NewCAPZ(kind schema.GroupKind) Object {
	if newObject, found := capzTypes[kind]; found {
		return newObject()
	}
	return nil
}

// OnlyForClusterClass reports whether nothing but a ClusterClass uses objects of this kind.
func OnlyForClusterClass(kind schema.GroupKind) bool {
	return slices.Contains([]schema.GroupKind{
		AzureClusterTemplateKind, AKSClusterTemplateKind, AKSControlPlaneTemplateKind, AKSPoolTemplateKind,
		ASOClusterTemplateKind, ASOControlPlaneTemplateKind, ASOPoolTemplateKind,
	}, kind)
}

// ClusterScoped reports whether objects of a kind have no namespace.
func ClusterScoped(kind schema.GroupKind) bool { return kind == NamespaceKind || kind == PolicyKind }

// ValidatedCAPZKinds are those of CAPZ's kinds that hold anything to validate.
var ValidatedCAPZKinds = []schema.GroupKind{
	AzureClusterKind, AzureClusterTemplateKind, IdentityKind,
	AzureMachineKind, AzureMachineTemplateKind, AzureMachinePoolKind, AzureMachinePoolMachineKind,
	AKSControlPlaneKind, AKSControlPlaneTemplateKind, AKSPoolKind, AKSPoolTemplateKind,
	ASOClusterKind, ASOClusterTemplateKind, ASOControlPlaneKind, ASOControlPlaneTemplateKind, ASOPoolKind, ASOPoolTemplateKind,
}
