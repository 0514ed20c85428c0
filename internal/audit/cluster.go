package audit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/azure"
	"github.com/capz-armguard/armguard/internal/engine"
	"github.com/capz-armguard/armguard/internal/inventory"
	"github.com/capz-armguard/armguard/internal/lookup"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/resolve"
)

// Dependency is a dependency with the first object that has it.
type Dependency struct {
	Object object.Key
	lookup.Dependency
}

// Assessment is all that is known of one cluster.
type Assessment struct {
	Findings     []Finding
	Dependencies []Dependency
	// SizeProblem is the first reason why a VM size was not checked.
	SizeProblem *azure.Problem
	// Expires is when Azure should be asked again. It is zero if it was not asked.
	Expires time.Time
}

// Inquiry is one look at one cluster. It remembers what it has read, so that a change to that can prompt another.
type Inquiry struct {
	auditor  *Auditor
	cluster  *object.Cluster
	resolver resolve.Resolver
	// Read holds the keys that were fetched, and those that other objects were found by.
	Read sets.Set[object.Key]
}

// Inquire starts an inquiry.
func (a *Auditor) Inquire(cluster *object.Cluster) *Inquiry {
	q := &Inquiry{auditor: a, cluster: cluster, Read: sets.New(object.KeyOf(cluster))}
	q.resolver = a.resolver(recording{Source: a.Objects, read: q.Read})
	return q
}

type recording struct {
	resolve.Source
	read sets.Set[object.Key]
}

func (r recording) Get(ctx context.Context, key object.Key) (object.Object, error) {
	r.read.Insert(key)
	return r.Source.Get(ctx, key)
}

func (r recording) Linked(ctx context.Context, kind schema.GroupKind, target object.Key) ([]object.Object, error) {
	r.read.Insert(target)
	return r.Source.Linked(ctx, kind, target)
}

func (r recording) Policies(ctx context.Context, namespace string) ([]object.Object, error) {
	r.read.Insert(object.PolicyLinks(namespace))
	return r.Source.Policies(ctx, namespace)
}

// IsAzure reports whether the cluster is CAPZ's, or will be once its ClusterClass is applied.
func (q *Inquiry) IsAzure(ctx context.Context) (bool, error) {
	isCAPZ := func(key object.Key) bool {
		return object.NewCAPZ(key.Kind) != nil || key.Kind == object.ASOClusterKind || key.Kind == object.ASOClusterTemplateKind
	}
	if isCAPZ(q.cluster.Infrastructure) || q.cluster.Class.Name == "" {
		return isCAPZ(q.cluster.Infrastructure), nil
	}
	obj, err := q.resolver.Source.Get(ctx, q.cluster.Class)
	class, found := obj.(*object.ClusterClass)
	return found && isCAPZ(class.Infrastructure), err
}

// Report returns the cluster's stored report, or nil.
func (q *Inquiry) Report(ctx context.Context) (*v1alpha1.ARMReport, error) {
	obj, err := q.resolver.Source.Get(ctx, object.Key{Kind: object.ReportKind, Namespace: q.cluster.Namespace, Name: q.cluster.Name})
	report, _ := obj.(*v1alpha1.ARMReport)
	return report, err
}

// Members returns the Cluster and the stored objects that it is made of, in a fixed order.
func (q *Inquiry) Members(ctx context.Context) ([]object.Object, error) {
	self, source := object.KeyOf(q.cluster), q.resolver.Source
	var errs []error
	candidates := q.auditor.Objects.Labelled(self)
	for _, kind := range []schema.GroupKind{object.MachinePoolKind, object.MachineDeploymentKind} {
		groups, err := source.Linked(ctx, kind, self)
		candidates, errs = append(candidates, groups...), append(errs, err)
	}
	members, seen := []object.Object{}, sets.New[object.Key]()
	for candidates = append(candidates, q.cluster); len(candidates) > 0; candidates = candidates[1:] {
		obj := candidates[0]
		if key := object.KeyOf(obj); seen.Has(key) || key.Kind == object.ReportKind {
			continue
		}
		seen.Insert(object.KeyOf(obj))
		q.Read.Insert(object.KeyOf(obj))
		members = append(members, obj)
		for _, key := range parts(obj) {
			part, err := source.Get(ctx, key)
			if errs = append(errs, err); part != nil {
				candidates = append(candidates, part)
			}
		}
	}
	sortObjects(members)
	return members, errors.Join(errs...)
}

func parts(obj object.Object) []object.Key {
	switch obj := obj.(type) {
	case *object.Cluster:
		return []object.Key{obj.Infrastructure, obj.ControlPlane}
	case *object.MachineGroup:
		return []object.Key{obj.Infrastructure}
	}
	return nil
}

// Assess judges some of the cluster's objects and looks up what they depend on.
func (q *Inquiry) Assess(ctx context.Context, objects []object.Object) (*Assessment, error) {
	own, err := q.resolver.Resolve(ctx, q.cluster)
	if err != nil {
		return nil, err
	}
	var subjects []*resolve.Subject
	for _, obj := range objects {
		subject, err := q.resolver.Resolve(ctx, obj)
		if err = cmp.Or(err, subject.PoliciesErr); err != nil {
			return nil, err
		}
		if q.includes(subject) {
			subjects = append(subjects, subject)
		}
	}

	keyring := &lookup.Keyring{Source: q.resolver.Source, Secrets: q.auditor.Secrets, Cluster: own.Cluster(), DefaultSecret: embeddedCredential(objects)}
	run, result, listed := q.auditor.Checker.Start(keyring.For), &Assessment{}, sets.New[string]()
	isCreated := lookup.CreatedBy(subjects)
	run.Skip = func(subject *resolve.Subject, r inventory.Resource) bool {
		// What the cluster makes itself is no dependency, unless someone has declared that it must exist.
		isDeclared := r.ASO == nil && r.Relation == inventory.OwnedBy || object.KindOf(subject.Object) == object.ReportKind
		return !isDeclared && isCreated(r.ID)
	}
	for _, subject := range subjects {
		found, key := run.Check(ctx, subject), object.KeyOf(subject.Object)
		engine.Waive(found.Findings, subject.Object)
		for _, f := range append(q.auditor.Engine.Audit(subject), found.Findings...) {
			result.Findings = append(result.Findings, Finding{Object: key, Finding: f})
		}
		for _, d := range found.Dependencies {
			if identity := strings.ToLower(string(d.Relation) + string(d.State()) + cmp.Or(d.ID.String(), d.Written)); !listed.Has(identity) {
				listed.Insert(identity)
				result.Dependencies = append(result.Dependencies, Dependency{Object: key, Dependency: d})
			}
		}
		result.SizeProblem = cmp.Or(result.SizeProblem, found.SizeProblem)
	}
	result.Expires = run.Expires
	return result, keyring.Err
}

// includes narrows a template that several clusters share to this one, and is false if only a label says that the
// subject is part of it.
func (q *Inquiry) includes(subject *resolve.Subject) bool {
	if len(subject.Clusters) == 0 {
		return true
	}
	subject.Parents = slices.DeleteFunc(subject.Parents, func(p *object.MachineGroup) bool { return p.ClusterName != "" && p.ClusterName != q.cluster.Name })
	subject.Clusters = slices.DeleteFunc(subject.Clusters, func(c resolve.Cluster) bool { return c.CAPI != nil && c.CAPI.Name != q.cluster.Name })
	return len(subject.Clusters) > 0
}

func embeddedCredential(objects []object.Object) string {
	for _, obj := range objects {
		if bundle, isBundle := obj.(*object.Bundle); isBundle && len(bundle.Resources) > 0 {
			return bundle.Resources[0].CredentialName()
		}
	}
	return ""
}
