package graph

import (
	"cmp"
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"
	infrav1exp "sigs.k8s.io/cluster-api-provider-azure/exp/api/v1beta1"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Subject is an object with what surrounds it. It is all that a rule may read.
type Subject struct {
	Object object.Object
	// Parents are the Cluster API objects that make machines from the object.
	Parents []*object.MachineGroup
	// Clusters holds the clusters that the object is known to be part of. Only a machine template can have several.
	Clusters []Cluster
	Use      Use
	Owner    Owner
	// Class is that of a Cluster with a topology, if it is known.
	Class *object.ClusterClass
	// UsedBy are the classes that refer to a template.
	UsedBy []*object.ClusterClass
	// Users is whose infrastructure those objects are about that use a Companion.
	Users object.Provider
	// Identity is the one that a cluster signs in with. Namespace is read only if the identity selects by labels.
	Identity  *infrav1.AzureClusterIdentity
	Namespace *object.Meta
	// ControlPlaneVersion is that of a MachinePool's cluster.
	ControlPlaneVersion string
	// Namesake is the first of the cluster's other pools that would get the same scale set name as this one.
	Namesake *infrav1exp.AzureMachinePool
	// Resources are the ASO objects that the object embeds, or the object itself if it is one.
	Resources []*Resource
	// AKS and AgentPools are those that take any value from the object.
	AKS        []*AKS
	AgentPools []AgentPool
	// Dependents are found only with Resolver.FindDependents. They are the ASO objects below a stand-in.
	Dependents []*Subject
	// Credentials are those that the object writes. They are found only under a policy, or with Resolver.FollowReferences.
	Credentials []Credential
	Lineage     Lineage
	// Required are the ASO objects that an ARMReport's requirements name.
	Required map[v1alpha1.ResourceReference]*Resource
	// Policies select the object's namespace, and are in no order. With PoliciesErr there may be more.
	Policies    []*object.Policy
	PoliciesErr error
	// Incomplete is set if an object that should exist sooner or later was not found.
	Incomplete bool
}

// Use says whether an object's values reach Azure as they are written.
type Use int

const (
	// UsedAsWritten is every object but a template that may belong to a ClusterClass.
	UsedAsWritten Use = iota
	// UsedByClusterClass is a template whose values a ClusterClass may patch.
	UsedByClusterClass
	// UseNotKnown is a machine template that nothing points at yet.
	UseNotKnown
)

// Cluster returns the object's one cluster. All its parts are empty if there is not exactly one.
func (s *Subject) Cluster() Cluster {
	if len(s.Clusters) != 1 {
		return Cluster{}
	}
	return s.Clusters[0]
}

// Provider says whose infrastructure the object is about. Without its class, a Cluster goes by that one's name.
func (s *Subject) Provider() object.Provider {
	provider := object.ProviderOf(s.Object)
	cluster, isCluster := s.Object.(*object.Cluster)
	switch {
	case provider != object.UnknownProvider:
		return provider
	case !isCluster:
		return s.Users
	case s.Class != nil:
		return object.ProviderOf(s.Class)
	}
	return object.ProviderInName(cluster.Class.Name)
}

// IsCopy reports whether the object is an ASO object that CAPZ has made from another, which speaks for it.
func (s *Subject) IsCopy() bool {
	aso, isASO := s.Object.(*object.ASO)
	return isASO && (aso.IsMadeByCAPZ() || s.Lineage.Source != nil)
}

// Paused reports whether the object is part of a paused Cluster.
func (s *Subject) Paused() bool {
	return slices.ContainsFunc(s.Clusters, func(c Cluster) bool { return c.CAPI != nil && c.CAPI.Paused })
}

// Resolver resolves objects against one Source.
type Resolver struct {
	Source Source
	Gates  feature.Gates
	// FollowReferences also finds what only a policy needs, for one that is applied later: possible and unguarded owners,
	// and what an embedded Secret places.
	FollowReferences bool
	// FindDependents is for a write of one object. In files, every object is checked in the light of the others anyway.
	FindDependents bool
	// Memo is optional, and pays where many objects are resolved.
	Memo *Memo
}

// Resolve finds what surrounds obj. With an error the Subject is still usable: what could not be read is not known.
func (r Resolver) Resolve(ctx context.Context, obj object.Object) (*Subject, error) {
	l := r.lookup()
	subject := &Subject{Object: obj}
	l.resolvePolicies(ctx, subject)
	l.locate(ctx, subject)
	l.resolveDefinitions(ctx, subject)
	subject.PoliciesErr = errors.Join(subject.PoliciesErr, r.resolveCredentials(ctx, subject))
	if r.FindDependents {
		subject.PoliciesErr = errors.Join(subject.PoliciesErr, r.resolveDependents(ctx, subject))
	}
	// These come last, since a request may read only so many objects, and policies need the others more.
	if !subject.IsCopy() {
		l.resolveBodies(ctx, subject)
		l.resolveAKS(ctx, subject)
	}
	return subject, l.err()
}

// Locate is the part of Resolve that says where in Azure an object's resources are, and what it is part of. That is all
// that a deletion rests on, and it costs the same however many siblings the object has.
func (r Resolver) Locate(ctx context.Context, obj object.Object) (*Subject, error) {
	l := r.lookup()
	subject := &Subject{Object: obj}
	l.locate(ctx, subject)
	return subject, l.err()
}

func (l *lookup) locate(ctx context.Context, subject *Subject) {
	obj := subject.Object
	l.setSubject(obj)
	subject.Owner = l.owner(ctx, obj)
	switch obj := obj.(type) {
	case *infrav1.AzureCluster:
		subject.Clusters = []Cluster{{CAPI: l.clusterPointingAt(ctx, obj), SelfManaged: obj, Owner: subject.Owner}}
		l.resolveIdentity(ctx, subject, obj.Spec.IdentityRef)
	case *infrav1.AzureManagedControlPlane:
		subject.Clusters = []Cluster{{CAPI: l.clusterPointingAt(ctx, obj), AKS: obj, Owner: subject.Owner}}
		l.resolveIdentity(ctx, subject, obj.Spec.IdentityRef)
	case *infrav1.AzureMachine, *infrav1exp.AzureMachinePoolMachine:
		l.resolveThroughParents(ctx, subject)
	case *infrav1.AzureManagedMachinePool:
		l.resolveThroughParents(ctx, subject, object.MachinePoolKind)
	case *infrav1exp.AzureMachinePool:
		l.resolveThroughParents(ctx, subject, object.MachinePoolKind)
		subject.Namesake = l.namesake(ctx, obj, subject.Cluster().CAPI)
	case *infrav1.AzureMachineTemplate:
		l.resolveThroughParents(ctx, subject, object.MachineDeploymentKind, object.AnyControlPlaneKind)
		subject.Use = l.useOfMachineTemplate(ctx, subject)
	case *object.Bundle:
		l.resolveBundle(ctx, subject, obj)
	case *object.ASO:
		if cluster := l.markedCluster(ctx, obj); cluster != nil {
			subject.Clusters = []Cluster{l.expand(ctx, cluster)}
		}
		l.resolveResources(ctx, subject)
	case *object.Cluster:
		subject.Clusters = []Cluster{l.expand(ctx, obj)}
		subject.Class = get[*object.ClusterClass](ctx, l, obj.Class)
	case *v1alpha1.ARMReport:
		l.resolveReport(ctx, subject, obj)
	case *object.MachineGroup:
		l.resolveMachinePool(ctx, subject, obj)
		if object.ProviderOf(obj) == object.UnknownProvider {
			subject.Users = l.providerOfCluster(ctx, l.clusterOfMachines(ctx, obj))
		}
	case *object.Companion:
		l.resolveCompanion(ctx, subject, obj)
	}
	if object.OnlyForClusterClass(object.KindOf(obj)) {
		subject.Use = UsedByClusterClass
	}
	if subject.Use == UsedByClusterClass {
		subject.UsedBy = slices.Collect(linked[*object.ClusterClass](ctx, l, object.ClusterClassKind, object.KeyOf(obj)))
	}
	subject.Lineage = l.lineage(ctx, subject)
	subject.Incomplete = subject.Incomplete || subject.Owner.State == OwnerMissing ||
		slices.ContainsFunc(subject.Clusters, Cluster.incomplete)
}

func (r Resolver) lookup() *lookup {
	return &lookup{source: r.Source, gates: r.Gates, followReferences: r.FollowReferences, memo: r.Memo, errs: new([]error)}
}

func (l *lookup) resolveReport(ctx context.Context, subject *Subject, report *v1alpha1.ARMReport) {
	if cluster := l.clusterNamed(ctx, report.Namespace, report.Name); cluster != nil {
		subject.Clusters = []Cluster{l.expand(ctx, cluster)}
	}
	subject.Required = map[v1alpha1.ResourceReference]*Resource{}
	for _, ref := range report.Spec.Requires {
		subject.Required[ref] = l.resource(ctx, object.Key{Kind: ref.GroupKind(), Namespace: report.Namespace, Name: ref.Name}, 0)
	}
}

func (l *lookup) resolveIdentity(ctx context.Context, subject *Subject, ref *corev1.ObjectReference) {
	if ref == nil || ref.Kind != object.IdentityKind.Kind {
		return
	}
	// This is the one reference that CAPZ lets cross namespaces.
	namespace := subject.Object.GetNamespace()
	key := object.Key{Kind: object.IdentityKind, Namespace: cmp.Or(ref.Namespace, namespace), Name: ref.Name}
	subject.Identity = get[*infrav1.AzureClusterIdentity](ctx, l, key)
	if subject.Identity == nil {
		subject.Incomplete = true
	} else if allowed := subject.Identity.Spec.AllowedNamespaces; allowed != nil && allowed.Selector != nil {
		subject.Namespace = get[*object.Meta](ctx, l, object.Key{Kind: object.NamespaceKind, Name: namespace})
	}
}

// resolveThroughParents goes by the objects that point at the subject, since Cluster API labels an object and
// sets its owner only after it is created. Without any, it goes by those marks.
func (l *lookup) resolveThroughParents(ctx context.Context, subject *Subject, parentKinds ...schema.GroupKind) {
	for _, kind := range parentKinds {
		subject.Parents = slices.AppendSeq(subject.Parents, linked[*object.MachineGroup](ctx, l, kind, object.KeyOf(subject.Object)))
	}
	var clusters []*object.Cluster
	for _, parent := range subject.Parents {
		clusters = append(clusters, l.clusterOfMachines(ctx, parent))
	}
	if len(subject.Parents) == 0 {
		clusters = append(clusters, l.markedCluster(ctx, subject.Object))
	}

	seen := map[string]bool{}
	for _, cluster := range clusters {
		if cluster == nil {
			subject.Incomplete = true
		} else if !seen[cluster.Name] {
			seen[cluster.Name] = true
			subject.Clusters = append(subject.Clusters, l.expand(ctx, cluster))
		}
	}
}

func (l *lookup) useOfMachineTemplate(ctx context.Context, subject *Subject) Use {
	switch {
	case len(subject.Parents) > 0:
		return UsedAsWritten
	case ownerName(subject.Object, object.ClusterClassKind) != "",
		firstLinked[*object.ClusterClass](ctx, l, object.KeyOf(subject.Object), object.ClusterClassKind) != nil:
		return UsedByClusterClass
	case markedClusterName(subject.Object) != "":
		return UsedAsWritten
	default:
		return UseNotKnown
	}
}

func markedClusterName(obj object.Object) string {
	return cmp.Or(object.LabelledCluster(obj).Name, ownerName(obj, object.ClusterKind))
}

func ownerName(obj object.Object, kind schema.GroupKind) string {
	for _, owner := range obj.GetOwnerReferences() {
		if schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind() == kind {
			return owner.Name
		}
	}
	return ""
}
