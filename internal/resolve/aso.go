package resolve

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/armid"
	"github.com/capz-armguard/armguard/internal/asokinds"
	"github.com/capz-armguard/armguard/internal/object"
)

// maxOwnerDepth ends the walk up a chain of owners. ARM's own types nest far less.
const maxOwnerDepth = 32

// Resource is an ASO object with its credential and owner.
type Resource struct {
	*object.ASO
	// Table is nil for a kind that armguard does not know.
	Table *asokinds.Kind
	// CredentialSubscription is empty if it is not known.
	CredentialSubscription string
	// Owner is in the general form. It is empty if there is none, or if OwnerFaults says what is wrong with it.
	Owner       v1alpha1.ResourceReference
	OwnerFaults field.ErrorList
	OwnerState  OwnerState
	// Parent is the owner, if that is in Kubernetes.
	Parent *Resource
	// Targets are the objects that references name. They are found only under a policy, or with Resolver.FollowReferences.
	Targets map[v1alpha1.ResourceReference]*Resource
}

// OwnerPath is the path of the resource's owner in the subject.
func (r *Resource) OwnerPath() *field.Path { return r.Path.Child("spec", "owner") }

// OwnerValuePath is the field that holds the owner's ARM ID, or else OwnerPath.
func (r *Resource) OwnerValuePath() *field.Path {
	return object.Reference{ResourceReference: r.Owner, Path: r.OwnerPath()}.ValuePath()
}

// Chain returns the resource and its owners in Kubernetes, nearest first, and whether they lead back to it.
func (r *Resource) Chain() (chain []*Resource, isCycle bool) {
	for next := r; next != nil && len(chain) < maxOwnerDepth; next = next.Parent {
		if chain = append(chain, next); next.Parent == r {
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
	case object.ASOClusterKind, object.ASOControlPlaneKind:
		subject.Clusters = []Cluster{{CAPI: l.clusterPointingAt(ctx, bundle)}}
	case object.ASOPoolKind:
		l.resolveThroughParents(ctx, subject, object.MachinePoolKind)
	}
	l.resolveResources(ctx, subject, bundle.Resources...)
}

// resolveResources prefers the subject's own objects to their stored versions.
func (l *lookup) resolveResources(ctx context.Context, subject *Subject, objects ...*object.ASO) {
	l.embedded = make(map[object.Key]*object.ASO, len(objects))
	for _, obj := range objects {
		l.embedded[object.KeyOf(obj)] = obj
	}
	for _, obj := range objects {
		resource := l.resources[object.KeyOf(obj)]
		if resource == nil || resource.ASO != obj {
			resource = l.link(ctx, obj, 0)
		}
		subject.Resources = append(subject.Resources, resource)
		subject.Incomplete = subject.Incomplete || resource.OwnerState == OwnerMissing
		if !l.followReferences && len(subject.Policies) == 0 {
			continue
		}
		resource.Targets = map[v1alpha1.ResourceReference]*Resource{}
		for _, ref := range obj.References() {
			resource.Targets[ref.ResourceReference] = l.resource(ctx, object.Key{Kind: ref.GroupKind(), Namespace: obj.Namespace, Name: ref.Name}, 0)
		}
	}
}

// resource finds an ASO object: in the subject, standing alone, or in a Bundle that CAPZ has yet to apply.
func (l *lookup) resource(ctx context.Context, key object.Key, depth int) *Resource {
	if found, seen := l.resources[key]; seen {
		return found
	}
	obj := l.embedded[key]
	if obj == nil && asokinds.Lookup(key.Kind) != nil {
		obj = get[*object.ASO](ctx, l, key)
	}
	for _, kind := range object.BundleKinds {
		if obj == nil && key.Name != "" {
			obj = l.inBundles(ctx, kind, key)
		}
	}
	if obj == nil {
		return nil
	}
	return l.link(ctx, obj, depth)
}

func (l *lookup) inBundles(ctx context.Context, kind schema.GroupKind, key object.Key) *object.ASO {
	for _, bundle := range linked[*object.Bundle](ctx, l, kind, key) {
		if obj := bundle.Find(key); obj != nil {
			return obj
		}
	}
	return nil
}

// Detached reads an ASO object's kind and owner, and looks nothing up. An owner by name is missing.
func Detached(obj *object.ASO) *Resource {
	r := &Resource{ASO: obj, Table: asokinds.Lookup(object.KindOf(obj))}
	switch owner, faults := readOwner(r); {
	case len(faults) > 0:
		r.OwnerState, r.OwnerFaults = OwnerInvalid, faults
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

	secret := object.Key{Kind: object.SecretKind, Namespace: obj.Namespace, Name: obj.CredentialName()}
	if credential := get[*object.Credential](ctx, l, secret); credential != nil {
		r.CredentialSubscription = credential.SubscriptionID
	}
	if r.OwnerState == OwnerMissing && depth < maxOwnerDepth {
		if r.Parent = l.resource(ctx, object.Key{Kind: r.Owner.GroupKind(), Namespace: obj.Namespace, Name: r.Owner.Name}, depth+1); r.Parent != nil {
			r.OwnerState = OwnerInKubernetes
		}
	}
	return r
}

// readOwner reads spec.owner in the shape that the kind has. Of an unfamiliar kind, the keys show the shape.
func readOwner(r *Resource) (v1alpha1.ResourceReference, field.ErrorList) {
	written, path := object.ReadReference(r.OwnerFields()), r.OwnerPath()
	var kind asokinds.Kind
	switch {
	case r.Table != nil:
		kind = *r.Table
	case written.Group != "" || written.Kind != "":
		kind.OwnerShape = asokinds.AnyOwner
	case r.Spec["owner"] != nil:
		kind.OwnerShape = asokinds.KnownOwner
	}

	switch kind.OwnerShape {
	case asokinds.KnownOwner:
		owner := v1alpha1.KnownResourceReference{Name: written.Name, ARMID: written.ARMID}
		return owner.AsResourceReference(kind.OwnerKind()), owner.Validate(path)
	case asokinds.AnyOwner:
		owner := v1alpha1.ArbitraryOwnerReference(written)
		return owner.AsResourceReference(), owner.Validate(path)
	case asokinds.KubernetesOwner:
		if written.ARMID != "" {
			return written, field.ErrorList{field.Invalid(path.Child("armId"), written.ARMID, "this kind needs its owner in Kubernetes; give that object's name instead")}
		}
		owner := v1alpha1.KubernetesOwnerReference{Name: written.Name}
		return owner.AsResourceReference(kind.OwnerKind()), owner.Validate(path)
	}
	return v1alpha1.ResourceReference{}, nil
}
