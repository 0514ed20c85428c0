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
	"github.com/capz-armguard/armguard/internal/azure/armclient"
	"github.com/capz-armguard/armguard/internal/azure/verify"
	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/inventory"
)

// Dependency is a dependency with the first object that has it.
type Dependency struct {
	Object object.Key
	verify.Dependency
}

// Assessment is all that is known of one cluster.
type Assessment struct {
	Findings     []Finding
	Dependencies []Dependency
	// SizeProblem is the first reason why a VM size was not checked.
	SizeProblem *armclient.Problem
	// Expires is when Azure should be asked again. It is zero if it was not asked.
	Expires time.Time
}

// Inquiry is one look at one cluster. It remembers what it has read, so that a change to that can prompt another.
type Inquiry struct {
	auditor  *Auditor
	cluster  *object.Cluster
	resolver graph.Resolver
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
	graph.Source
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
		return object.HasCAPZType(key.Kind) || key.Kind == object.ASOClusterKind || key.Kind == object.ASOClusterTemplateKind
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
		candidates = append(candidates, groups...)
		errs = append(errs, err)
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
		for _, key := range Parts(obj) {
			part, err := source.Get(ctx, key)
			errs = append(errs, err)
			if part != nil {
				candidates = append(candidates, part)
			}
		}
	}
	sortObjects(members)
	return members, errors.Join(errs...)
}

// Parts returns the keys of the infrastructure and the control plane that an object names.
func Parts(obj object.Object) []object.Key {
	switch obj := obj.(type) {
	case *object.Cluster:
		return []object.Key{obj.Infrastructure, obj.ControlPlane}
	case *object.MachineGroup:
		return []object.Key{obj.Infrastructure}
	}
	return nil
}

// Assess checks some of the cluster's objects and looks up what they depend on. What Azure has not answered within
// patience is unknown.
func (q *Inquiry) Assess(ctx context.Context, objects []object.Object, patience time.Duration) (*Assessment, error) {
	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	own, err := q.resolver.Resolve(ctx, q.cluster)
	if err != nil {
		return nil, err
	}
	rendered, err := renderUnapplied(ctx, q.resolver, q.cluster)
	if err != nil {
		return nil, err
	}
	var revisions []check.Revision
	for _, obj := range objects {
		subject, err := q.resolver.Resolve(ctx, obj)
		if err = errors.Join(err, subject.PoliciesErr); err != nil {
			return nil, err
		}
		revision := check.Revision{Subject: subject}
		if obj == q.cluster {
			revision.Topology = rendered.Rendering
		}
		if q.includes(subject) {
			revisions = append(revisions, revision)
		}
	}
	var subjects []*graph.Subject
	revisions = append(revisions, rendered.Revisions...)
	for _, revision := range revisions {
		subjects = append(subjects, revision.Subject)
		if own.Cluster().HolderObject() == nil && revision.Made != nil && revision.Cluster().HolderObject() != nil {
			own = revision.Subject // Its identity is the one that the cluster will have.
		}
		if revision.Made != nil {
			objects = append(slices.Clip(objects), revision.Object)
		}
	}

	keyring := &verify.Keyring{
		Source:        q.resolver.Source,
		Secrets:       q.auditor.Secrets,
		Cluster:       own.Cluster(),
		DefaultSecret: embeddedCredential(objects),
	}
	run := q.auditor.Checker.Start(keyring.For)
	result := &Assessment{}
	listed := sets.New[string]()
	isCreated := verify.CreatedBy(subjects)
	run.Skip = func(subject *graph.Subject, r inventory.Resource) bool {
		// What the cluster makes itself is no dependency, unless someone has declared that it must exist.
		isDeclared := r.ASO == nil && r.Relation == inventory.OwnedBy || object.KindOf(subject.Object) == object.ReportKind
		return !isDeclared && isCreated(r.ID)
	}
	var verdicts []check.Verdict
	for _, revision := range revisions {
		found := run.Check(asking, revision.Subject)
		key := object.KeyOf(revision.Object)
		request := check.Request{Occasion: check.Audit, New: revision, FromAzure: found.Findings}
		verdict, err := q.auditor.Engine.Evaluate(ctx, request)
		if err != nil {
			return nil, err
		}
		verdicts = append(verdicts, verdict)
		for _, d := range found.Dependencies {
			if identity := strings.ToLower(string(d.Relation) + string(d.State()) + cmp.Or(d.ID.String(), d.Written)); !listed.Has(identity) {
				listed.Insert(identity)
				result.Dependencies = append(result.Dependencies, Dependency{Object: key, Dependency: d})
			}
		}
		result.SizeProblem = cmp.Or(result.SizeProblem, found.SizeProblem)
	}
	result.Expires = run.Expires
	result.Findings = findingsOf(verdicts)
	return result, keyring.Err
}

// includes narrows a template that several clusters share to this one, and is false if only a label says that the
// subject is part of it.
func (q *Inquiry) includes(subject *graph.Subject) bool {
	if len(subject.Clusters) == 0 {
		return true
	}
	subject.Parents = slices.DeleteFunc(subject.Parents, func(p *object.MachineGroup) bool { return p.ClusterName != "" && p.ClusterName != q.cluster.Name })
	subject.Clusters = slices.DeleteFunc(subject.Clusters, func(c graph.Cluster) bool { return c.CAPI != nil && c.CAPI.Name != q.cluster.Name })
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
