// Package audit judges the objects that are stored in a management cluster.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/asokinds"
	"github.com/capz-armguard/armguard/internal/engine"
	"github.com/capz-armguard/armguard/internal/lookup"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/printable"
	"github.com/capz-armguard/armguard/internal/resolve"
	"github.com/capz-armguard/armguard/internal/rule"
)

// Objects are the stored objects.
type Objects interface {
	resolve.Source
	Kinds() []schema.GroupKind
	// Unguarded names the installed kinds of ASO that are not among Kinds.
	Unguarded() []string
	Labelled(cluster object.Key) []object.Object
	// OfKind lists one namespace, or all for "".
	OfKind(kind schema.GroupKind, namespace string) []object.Object
}

// Auditor runs the engine over stored objects.
type Auditor struct {
	Engine  *engine.Engine
	Objects Objects
	// Checker finds out whether what a cluster depends on exists.
	Checker *lookup.Checker
	Secrets lookup.Secrets
}

// Finding is a finding on a stored object.
type Finding struct {
	Object object.Key
	*rule.Finding
}

// Status returns the finding as a status holds it.
func (f Finding) Status() v1alpha1.Finding {
	return v1alpha1.Finding{
		Severity: string(f.Severity), Rule: f.Rule, Object: Clip(f.Object.String()), Field: Clip(f.Path.String()), Message: Clip(f.Message()),
	}
}

// Clip makes text fit a status.
func Clip(text string) string {
	return fmt.Sprintf("%.*s", v1alpha1.MaxMessageLength, printable.Text(text))
}

// Namespaces returns the sorted names of those that a policy selects.
func (a *Auditor) Namespaces(policy *object.Policy) []string {
	var names []string
	for _, obj := range a.Objects.OfKind(object.NamespaceKind, "") {
		if namespace, ok := obj.(*object.Meta); ok && policy.Selects(object.NamespaceLabels(namespace.Name, namespace)) {
			names = append(names, namespace.Name)
		}
	}
	slices.Sort(names)
	return names
}

// Violations returns what violates one policy, which need not be stored, in a fixed order. With an error, the
// findings are those so far.
func (a *Auditor) Violations(ctx context.Context, policy *object.Policy) ([]Finding, error) {
	var found []Finding
	for _, namespace := range a.Namespaces(policy) {
		resolver := a.resolver(a.Objects)
		for _, obj := range a.fenced(namespace) {
			subject, err := resolver.Resolve(ctx, obj)
			if err = errors.Join(err, ctx.Err()); err != nil {
				return found, err
			}
			subject.Policies = []*object.Policy{policy}
			for _, f := range a.Engine.Audit(subject) {
				if f.Policy == policy.Name && f.Fence {
					found = append(found, Finding{Object: object.KeyOf(obj), Finding: f})
				}
			}
		}
	}
	return found, nil
}

// resolver fetches each Secret once.
func (a *Auditor) resolver(source resolve.Source) resolve.Resolver {
	return resolve.Resolver{Source: resolve.Remembering(source), Gates: a.Engine.Gates(), FollowReferences: true, Memo: &resolve.Memo{}}
}

// fenced returns a namespace's objects of the kinds that reach Azure.
func (a *Auditor) fenced(namespace string) []object.Object {
	var objects []object.Object
	for _, kind := range a.Objects.Kinds() {
		if kind.Group == object.CAPZGroup || slices.Contains(asokinds.Groups(), kind.Group) {
			objects = append(objects, a.Objects.OfKind(kind, namespace)...)
		}
	}
	sortObjects(objects)
	return objects
}

func sortObjects(objects []object.Object) {
	slices.SortFunc(objects, func(a, b object.Object) int {
		x, y := object.KeyOf(a), object.KeyOf(b)
		return cmp.Or(cmp.Compare(x.Kind.Kind, y.Kind.Kind), cmp.Compare(x.Kind.Group, y.Kind.Group), cmp.Compare(x.Name, y.Name))
	})
}
