package graph

import (
	"context"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/arm/asoref"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/target/asokinds"
	"github.com/capz-armguard/armguard/internal/target/crdschema"
)

// maxOwnerDepth ends the walk up a chain of owners. ARM's own types nest far less.
const maxOwnerDepth = 32

// Resource is an ASO object with its credential and owner.
type Resource struct {
	*object.ASO
	// Table is nil for a kind that armguard does not know.
	Table *asokinds.Kind
	// Credential is nil, and CredentialSubscription empty, if it is not known.
	Credential             *object.Credential
	CredentialSubscription string
	// Owner is in the general form. It is empty if there is none, or if OwnerViolations says what is wrong with it.
	Owner           v1alpha1.ResourceReference
	OwnerViolations []asoref.Violation
	OwnerState      OwnerState
	// Parent is the owner, if that is in Kubernetes.
	Parent *Resource
	// OwnerComesFromCAPZ is set if the owner is missing, but CAPZ will make it for a cluster in the namespace.
	OwnerComesFromCAPZ bool
	// PossibleParents stand in for an owner of unknown kind. They are found only under a policy, or with
	// Resolver.FollowReferences.
	PossibleParents []*Resource
	// ReconcilePolicy is that of the object, or else of its Namespace. IsReadOnly is set if ASO then only reads the resource.
	ReconcilePolicy string
	IsReadOnly      bool
	// Memo keeps what is worked out from the object.
	Memo Memo

	// The rest is found only for the subject's own objects, and for some that those name.

	// Targets are the objects that references name.
	Targets map[v1alpha1.ResourceReference]*Resource
	// Unguarded is found only under a policy, or with Resolver.FollowReferences.
	Unguarded []Unguarded
	// Definition is the kind's CRD. It is nil if none is known, or if the API server has checked the object already.
	Definition *crdschema.Definition
	// Siblings are the objects of the same kind and owner, this one included. It is nil for kinds where they cannot conflict.
	Siblings *Family
	// Namesakes are other objects that may be the same resource in Azure.
	Namesakes []*Resource
	// Applied is the object that ASO works on: this one, or the one that CAPZ has made from an embedded one, or nil.
	Applied *object.ASO

	// references is set together with Targets, since several rules go through them.
	references []object.Reference
}

// References is that of the ASO object. The caller must not change the list.
func (r *Resource) References() []object.Reference {
	if r.Targets != nil {
		return r.references
	}
	return r.ASO.References()
}

// OwnerPath is the path of the resource's owner in the subject.
func (r *Resource) OwnerPath() *fieldpath.Path { return r.Path.Child("spec", "owner") }

// OwnerValuePath is the field that holds the owner's ARM ID, or else OwnerPath.
func (r *Resource) OwnerValuePath() *fieldpath.Path {
	return object.Reference{ResourceReference: r.Owner, Path: r.OwnerPath()}.ValuePath()
}

// Chain returns the resource and its owners in Kubernetes, nearest first, and whether they lead back to it.
func (r *Resource) Chain() (chain []*Resource, isCycle bool) {
	for next := r; next != nil && len(chain) < maxOwnerDepth; next = next.Parent {
		chain = append(chain, next)
		if next.Parent == r {
			return chain, true
		}
	}
	return chain, false
}

// Subscription is the one that the resource lives in, or empty if that is not known. It comes from the top of the
// chain of owners.
func (r *Resource) Subscription() string {
	chain, _ := r.Chain()
	root := chain[len(chain)-1]
	for _, text := range []string{root.Owner.ARMID, root.AssignedID()} {
		if id, err := armid.Parse(text); err == nil {
			return id.Subscription
		}
	}
	if root.Table != nil && root.Table.Scope == asokinds.InSubscription {
		return root.CredentialSubscription
	}
	return ""
}

func (l *lookup) resolveBundle(ctx context.Context, subject *Subject, bundle *object.Bundle) {
	switch object.KindOf(bundle) {
	case object.ASOClusterKind:
		subject.Clusters = []Cluster{{}}
		if capi := l.clusterPointingAt(ctx, bundle); capi != nil {
			subject.Clusters[0] = l.expand(ctx, capi)
		}
	case object.ASOControlPlaneKind:
		subject.Clusters = []Cluster{l.withPlane(ctx, Cluster{CAPI: l.clusterPointingAt(ctx, bundle)}, bundle)}
	case object.ASOPoolKind:
		l.resolveThroughParents(ctx, subject, object.MachinePoolKind)
	}
	l.resolveResources(ctx, subject)
}

// setSubject has the subject's own ASO objects preferred to their stored versions.
func (l *lookup) setSubject(subject object.Object) {
	l.subject = object.KeyOf(subject)
	l.ownObjects = object.ASOIn(subject)
	l.bundle, _ = subject.(*object.Bundle)
}

// ownObject returns the subject's own ASO object with a key, or nil.
func (l *lookup) ownObject(key object.Key) *object.ASO {
	switch {
	case l.bundle != nil:
		return l.bundle.Find(key)
	case len(l.ownObjects) > 0 && key == l.subject:
		return l.ownObjects[0]
	}
	return nil
}

func (l *lookup) resolveResources(ctx context.Context, subject *Subject) {
	for _, obj := range l.ownObjects {
		resource := l.resources[object.KeyOf(obj)]
		if resource == nil || resource.ASO != obj {
			resource = l.link(ctx, obj, 0)
		}
		subject.Resources = append(subject.Resources, resource)
		subject.Incomplete = subject.Incomplete || resource.OwnerState == OwnerMissing
		if l.followReferences || len(subject.Policies) > 0 {
			l.resolveTargets(ctx, resource)
			l.resolvePossibleParents(ctx, resource)
			resource.Unguarded = l.unguardedBy(resource)
		}
	}
}

func (l *lookup) resolveDefinitions(ctx context.Context, subject *Subject) {
	for _, r := range subject.Resources {
		if r.Written != nil {
			r.Definition = l.definition(ctx, object.KindOf(r))
		}
	}
}

// resolveBodies finds what the rules on the specs of the subject's ASO objects need.
func (l *lookup) resolveBodies(ctx context.Context, subject *Subject) {
	for _, r := range subject.Resources {
		if r.Targets == nil {
			l.resolveTargets(ctx, r)
		}
		l.resolveKin(ctx, r)
		l.resolveApplied(ctx, r)
	}
}

func (l *lookup) resolveApplied(ctx context.Context, r *Resource) {
	r.Applied = r.ASO
	if r.Holder != nil {
		r.Applied = get[*object.ASO](ctx, l, object.KeyOf(r))
	}
}

func (l *lookup) resolveTargets(ctx context.Context, r *Resource) {
	r.references = r.References()
	r.Targets = map[v1alpha1.ResourceReference]*Resource{}
	for _, ref := range r.references {
		r.Targets[ref.ResourceReference] = l.resource(ctx, object.Key{Kind: ref.GroupKind(), Namespace: r.Namespace, Name: ref.Name}, 0)
	}
}

func (l *lookup) resolvePossibleParents(ctx context.Context, r *Resource) {
	if r.OwnerState != OwnerMissing || r.Owner.Kind != "" {
		return
	}
	for _, key := range r.PossibleOwners() {
		if parent := l.resource(ctx, key, 0); parent != nil {
			r.PossibleParents = append(r.PossibleParents, parent)
		}
	}
}

// resource finds an ASO object: in the subject, standing alone, or in a Bundle that CAPZ has yet to apply.
func (l *lookup) resource(ctx context.Context, key object.Key, depth int) *Resource {
	if found, seen := l.resources[key]; seen {
		return found
	}
	obj := l.ownObject(key)
	if obj == nil && l.prefersEntries {
		obj = l.bundleWith(ctx, key).Find(key)
	}
	if obj == nil && asokinds.MayHave(key.Kind) {
		obj = get[*object.ASO](ctx, l, key)
	}
	if obj == nil {
		obj = l.bundleWith(ctx, key).Find(key)
	}
	if obj == nil {
		return nil
	}
	return l.link(ctx, obj, depth)
}

func (l *lookup) bundleWith(ctx context.Context, key object.Key) *object.Bundle {
	return firstLinked[*object.Bundle](ctx, l, key, object.BundleKinds...)
}

// Detached reads an ASO object's kind and owner, and looks nothing up. An owner by name is missing.
func Detached(obj *object.ASO) *Resource {
	r := &Resource{ASO: obj, Table: asokinds.Lookup(object.KindOf(obj))}
	owner, violations := readOwner(r)
	switch {
	case len(violations) > 0:
		r.OwnerState, r.OwnerViolations = OwnerInvalid, violations
	case owner.ARMID != "":
		r.OwnerState, r.Owner = OwnerByARMID, owner
	case owner.Name != "":
		r.OwnerState, r.Owner = OwnerMissing, owner
	}
	return r
}

func (l *lookup) link(ctx context.Context, obj *object.ASO, depth int) *Resource {
	r := Detached(obj)
	if l.resources == nil {
		l.resources = map[object.Key]*Resource{}
	}
	l.resources[object.KeyOf(obj)] = r

	r.Credential = l.credentialOf(ctx, obj)
	if r.Credential != nil {
		r.CredentialSubscription = r.Credential.SubscriptionID
	}
	r.ReconcilePolicy = l.reconcilePolicy(ctx, obj)
	r.IsReadOnly = r.ReconcilePolicy == object.SkipPolicy
	if r.OwnerState != OwnerMissing || depth >= maxOwnerDepth {
		return r
	}
	owner := object.Key{Kind: r.Owner.GroupKind(), Namespace: obj.Namespace, Name: r.Owner.Name}
	r.Parent = l.resource(ctx, owner, depth+1)
	if r.Parent != nil {
		r.OwnerState = OwnerInKubernetes
	} else {
		r.OwnerComesFromCAPZ = firstLinked[object.Object](ctx, l, owner, object.AzureClusterKind, object.AKSControlPlaneKind) != nil
	}
	return r
}

func (l *lookup) reconcilePolicy(ctx context.Context, obj *object.ASO) string {
	if policy := obj.OwnPolicy(); policy != "" {
		return policy
	}
	if namespace := get[*object.Meta](ctx, l, object.Key{Kind: object.NamespaceKind, Name: obj.Namespace}); namespace != nil {
		return namespace.Annotations[object.ReconcilePolicyAnnotation]
	}
	return ""
}

// readOwner reads spec.owner in the shape that the kind has. Of an unfamiliar kind, the keys show the shape.
func readOwner(r *Resource) (v1alpha1.ResourceReference, []asoref.Violation) {
	written := object.ReadReference(r.OwnerFields())
	var kind asokinds.Kind
	switch {
	case r.Table != nil:
		kind = *r.Table
	case written.Group != "" || written.Kind != "":
		kind.OwnerShape = asokinds.AnyOwner
	case r.Spec["owner"] != nil:
		kind.OwnerShape = asokinds.KnownOwner
	}

	ofKnownKind := v1alpha1.KnownResourceReference{Name: written.Name, ARMID: written.ARMID}.AsResourceReference(kind.OwnerKind())
	switch kind.OwnerShape {
	case asokinds.KnownOwner:
		return ofKnownKind, asoref.Reference(written).ValidateKnownOwner()
	case asokinds.AnyOwner:
		return written, asoref.Reference(written).Validate()
	case asokinds.KubernetesOwner:
		return ofKnownKind, asoref.Reference(written).ValidateKubernetesOwner()
	}
	return v1alpha1.ResourceReference{}, nil
}
