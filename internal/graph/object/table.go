package object

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"
	infrav1exp "sigs.k8s.io/cluster-api-provider-azure/exp/api/v1beta1"
)

// Description is the row of one kind in the table of those that armguard reads. ASO's kinds have a generated table of
// their own, and any provider's control planes and bootstrap configurations are read without a row.
type Description struct {
	Kind schema.GroupKind
	// A kind of CAPZ keeps its Go type, and any other is reduced to what rules read. Those that need neither are decoded
	// by their API group.
	newTyped func() Object
	reduce   reducer

	// Parents are the kinds whose objects point at this one to make machines.
	Parents    []schema.GroupKind
	Membership Membership

	// IsValidated marks a kind of CAPZ that holds anything to validate, and HasWebhook one of Cluster API whose schema and
	// webhook armguard knows.
	IsValidated, HasWebhook bool
	// IsProtectable is set if an object has Azure resources, or takes others with it.
	IsProtectable bool
	// IsOnlyForClass is set if nothing but a ClusterClass uses the kind.
	IsOnlyForClass  bool
	IsClusterScoped bool
}

// Membership says how the cluster of an object is found.
type Membership int

const (
	// ByItsFields is for an object that names its cluster itself, or has none.
	ByItsFields Membership = iota
	// Describes is for the infrastructure or the control plane, which a Cluster points at.
	Describes
	// ThroughParents is for machines. Without a parent, the label that Cluster API gives them counts.
	ThroughParents
)

var (
	ofPools    = []schema.GroupKind{MachinePoolKind}
	ofMachines = []schema.GroupKind{MachineDeploymentKind, AnyControlPlaneKind}
	ofWorkers  = []schema.GroupKind{MachineDeploymentKind, MachinePoolKind}
)

func table() []Description {
	return []Description{
		{Kind: ClusterKind, reduce: reduceCluster, HasWebhook: true, IsProtectable: true},
		{Kind: ClusterClassKind, reduce: reduceClusterClass, HasWebhook: true},
		{Kind: MachineDeploymentKind, reduce: reduceWorkers, HasWebhook: true, IsProtectable: true},
		{Kind: MachinePoolKind, reduce: reduceWorkers, HasWebhook: true, IsProtectable: true},
		{Kind: MachineHealthCheckKind, reduce: reduceAuxiliary, HasWebhook: true},
		{Kind: KubeadmControlPlaneKind, HasWebhook: true, IsProtectable: true},
		{Kind: KubeadmControlPlaneTemplateKind, HasWebhook: true},
		{Kind: KubeadmConfigKind, HasWebhook: true},
		{Kind: KubeadmConfigTemplateKind, HasWebhook: true},

		{Kind: AzureClusterKind, newTyped: typed[infrav1.AzureCluster], Membership: Describes, IsValidated: true, IsProtectable: true},
		{Kind: AzureClusterTemplateKind, newTyped: typed[infrav1.AzureClusterTemplate], IsValidated: true, IsOnlyForClass: true},
		{Kind: IdentityKind, newTyped: typed[infrav1.AzureClusterIdentity], IsValidated: true},
		{Kind: AzureMachineKind, newTyped: typed[infrav1.AzureMachine], Membership: ThroughParents, IsValidated: true, IsProtectable: true},
		{Kind: AzureMachineTemplateKind, newTyped: typed[infrav1.AzureMachineTemplate], Membership: ThroughParents, Parents: ofMachines, IsValidated: true},
		{Kind: AzureMachinePoolKind, newTyped: typed[infrav1exp.AzureMachinePool], Membership: ThroughParents, Parents: ofPools, IsValidated: true, IsProtectable: true},
		{Kind: AzureMachinePoolMachineKind, newTyped: typed[infrav1exp.AzureMachinePoolMachine], Membership: ThroughParents, IsValidated: true},

		{Kind: AKSClusterKind, newTyped: typed[infrav1.AzureManagedCluster]},
		{Kind: AKSClusterTemplateKind, newTyped: typed[infrav1.AzureManagedClusterTemplate], IsOnlyForClass: true},
		{Kind: AKSControlPlaneKind, newTyped: typed[infrav1.AzureManagedControlPlane], Membership: Describes, IsValidated: true, IsProtectable: true},
		{Kind: AKSControlPlaneTemplateKind, newTyped: typed[infrav1.AzureManagedControlPlaneTemplate], IsValidated: true, IsOnlyForClass: true},
		{Kind: AKSPoolKind, newTyped: typed[infrav1.AzureManagedMachinePool], Membership: ThroughParents, Parents: ofPools, IsValidated: true, IsProtectable: true},
		{Kind: AKSPoolTemplateKind, newTyped: typed[infrav1.AzureManagedMachinePoolTemplate], IsValidated: true, IsOnlyForClass: true},

		{Kind: ASOClusterKind, reduce: reduceASOManaged, Membership: Describes, IsValidated: true, IsProtectable: true},
		{Kind: ASOClusterTemplateKind, reduce: reduceASOManaged, IsValidated: true, IsOnlyForClass: true},
		{Kind: ASOControlPlaneKind, reduce: reduceASOManaged, Membership: Describes, IsValidated: true, IsProtectable: true},
		{Kind: ASOControlPlaneTemplateKind, reduce: reduceASOManaged, IsValidated: true, IsOnlyForClass: true},
		{Kind: ASOPoolKind, reduce: reduceASOManaged, Membership: ThroughParents, Parents: ofPools, IsValidated: true, IsProtectable: true},
		{Kind: ASOPoolTemplateKind, reduce: reduceASOManaged, IsValidated: true, IsOnlyForClass: true},

		{Kind: NamespaceKind, reduce: func(meta Meta, _ map[string]any) Object { return &meta }, IsClusterScoped: true},
		{Kind: SecretKind, reduce: reduceSecret},
		{Kind: PolicyKind, IsClusterScoped: true},
	}
}

func typed[T any, P interface {
	*T
	Object
}]() Object {
	return P(new(T))
}

// byKind is filled at the start, since some reducers read the table themselves.
var byKind = map[schema.GroupKind]*Description{}

func init() {
	for _, row := range table() {
		byKind[row.Kind] = &row
	}
}

var (
	undescribed = &Description{}
	// A bootstrap configuration of any provider is found from the workers that use it.
	ofAuxiliary = &Description{Parents: ofWorkers}
)

// Describe returns the row of an object's kind, or an empty one.
func Describe(obj Object) *Description {
	if _, isAuxiliary := obj.(*Auxiliary); isAuxiliary {
		return ofAuxiliary
	}
	return describe(KindOf(obj))
}

func describe(kind schema.GroupKind) *Description { return cmp.Or(byKind[kind], undescribed) }

func kindsWhere(test func(Description) bool) (kinds []schema.GroupKind) {
	for _, row := range table() {
		if test(row) {
			kinds = append(kinds, row.Kind)
		}
	}
	return kinds
}

// The kinds that have one of the marks of a Description.
var (
	ValidatedCAPZKinds = kindsWhere(func(d Description) bool { return d.IsValidated })
	CAPIKinds          = kindsWhere(func(d Description) bool { return d.HasWebhook })
	ProtectableKinds   = kindsWhere(func(d Description) bool { return d.IsProtectable })
)

// HasCAPZType reports whether objects of a kind keep CAPZ's own type.
func HasCAPZType(kind schema.GroupKind) bool { return describe(kind).newTyped != nil }

// NewCAPZ returns an empty object of a kind that keeps CAPZ's own type, or nil for any other.
func NewCAPZ(kind schema.GroupKind) Object {
	if !HasCAPZType(kind) {
		return nil
	}
	return describe(kind).newTyped()
}

// OnlyForClusterClass reports whether nothing but a ClusterClass uses objects of this kind.
func OnlyForClusterClass(kind schema.GroupKind) bool { return describe(kind).IsOnlyForClass }

// ClusterScoped reports whether objects of a kind have no namespace.
func ClusterScoped(kind schema.GroupKind) bool { return describe(kind).IsClusterScoped }
