// Package audit validates the objects that are stored in a management cluster.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/base/printable"
	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/run"
	"github.com/capz-armguard/armguard/internal/target/asokinds"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// Objects are the stored objects.
type Objects interface {
	graph.Source
	Kinds() []schema.GroupKind
	// Unguarded names the installed kinds of ASO that are not among Kinds.
	Unguarded() []string
	Labelled(cluster object.Key) []object.Object
	// OfKind lists one namespace, or all for "".
	OfKind(kind schema.GroupKind, namespace string) []object.Object
}

// Auditor runs the engine over stored objects.
type Auditor struct {
	*run.Driver
	Objects Objects
	// Ask starts the questions of one report, with the credentials in a graph. It is nil if Azure is not asked.
	Ask func(context.Context, *graph.Graph) Asked
}

// Asked is the facts of one report.
type Asked interface {
	facts.Source
	// Expires is when the first answer so far may change. It is zero if Azure has not been asked.
	Expires() time.Time
	// Err is set if a credential could not be read, which says nothing about the cluster.
	Err() error
}

// Finding is a decision on a stored object.
type Finding struct {
	*check.Decision
}

// Status returns the finding as a status holds it.
func (f Finding) Status() v1alpha1.Finding {
	return v1alpha1.Finding{
		Severity: string(f.Severity), Rule: f.Rule.ID, Object: Clip(object.KeyOf(f.Object).String()), Field: Clip(f.Path.String()), Message: Clip(f.FullMessage()),
	}
}

// Clip makes text fit a status.
func Clip(text string) string {
	return fmt.Sprintf("%.*s", v1alpha1.MaxMessageLength, printable.Text(text))
}

// Namespaces returns the sorted names of those that a policy selects.
func (a *Auditor) Namespaces(policy object.Policy) []string {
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
func (a *Auditor) Violations(ctx context.Context, policy object.Policy) ([]Finding, error) {
	var found []Finding
	for _, namespace := range a.Namespaces(policy) {
		verdicts, err := a.underPolicy(ctx, namespace, policy)
		found = append(found, findingsOf(verdicts)...)
		if err != nil {
			return found, err
		}
	}
	return found, nil
}

// underPolicy returns the violations in a namespace's objects, and in the topologies that are yet to become objects.
func (a *Auditor) underPolicy(ctx context.Context, namespace string, policy object.Policy) (verdicts []check.Verdict, err error) {
	g := a.Graph(ctx, a.Objects)
	evaluate := func(nodes ...*graph.Node) error {
		for _, n := range nodes {
			verdict, err := a.Engine.Check(ctx, check.Request{Operation: check.Audit, New: n, Policies: []object.Policy{policy}})
			if err := errors.Join(err, g.Err()); err != nil {
				return err
			}
			verdict.Decisions = slices.DeleteFunc(verdict.Decisions, func(f *check.Decision) bool { return f.Policy != object.PolicyID(policy) })
			if len(verdict.Decisions) > 0 {
				verdicts = append(verdicts, verdict)
			}
		}
		return g.Err()
	}
	for _, obj := range a.azureObjects(namespace) {
		if err := evaluate(g.Node(obj)); err != nil {
			return verdicts, err
		}
	}
	clusters := a.Objects.OfKind(object.ClusterKind, namespace)
	sortObjects(clusters)
	for _, cluster := range clusters {
		if err := evaluate(renderUnapplied(ctx, g.Node(cluster))...); err != nil {
			return verdicts, err
		}
	}
	return verdicts, nil
}

// azureObjects returns a namespace's objects of the kinds that reach Azure.
func (a *Auditor) azureObjects(namespace string) []object.Object {
	var objects []object.Object
	for _, kind := range a.Objects.Kinds() {
		if kind.Group == object.CAPZGroup || asokinds.MayHave(kind) {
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
