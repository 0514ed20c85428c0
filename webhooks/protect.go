package webhooks

import (
	"context"
	"errors"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/capz-armguard/armguard/internal/base/fieldpath"
	"github.com/capz-armguard/armguard/internal/base/printable"
	"github.com/capz-armguard/armguard/internal/engine/rule"
	"github.com/capz-armguard/armguard/internal/live/store"
	"github.com/capz-armguard/armguard/internal/model/object"
	"github.com/capz-armguard/armguard/internal/model/plan"
	"github.com/capz-armguard/armguard/internal/model/resolve"
	"github.com/capz-armguard/armguard/internal/rules/protection"
)

// validateDeletion denies a deletion that would take a protected object's Azure resources with it.
func (g *Guard) validateDeletion(ctx context.Context, request admission.Request) admission.Response {
	decoded, err := decode(request, request.OldObject.Raw)
	if err != nil {
		return admission.Allowed("").WithWarnings(warning("the deletion was not checked: " + err.Error()))
	}
	findings, err := g.protection(ctx, decoded.Object, nil)
	response := admission.Allowed("")
	if len(findings) > 0 {
		messages := make([]string, min(len(findings), maxCauses))
		for i := range messages {
			messages[i] = "[" + findings[i].Rule + "] " + findings[i].Message()
		}
		resource := schema.GroupResource{Group: request.Resource.Group, Resource: request.Resource.Resource}
		status := apierrors.NewForbidden(resource, decoded.Object.GetName(), errors.New(printable.Text(strings.Join(messages, ". ")))).Status()
		response = admission.Response{}
		response.Result = &status
	}
	if err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot read some related objects")
		if len(findings) > 0 {
			response = postpone(response, err)
		}
	}
	g.Metrics.observe(request, response, findings)
	return response
}

// droppingKinds are those in which an update can delete a resource.
var droppingKinds = append([]schema.GroupKind{object.AzureClusterKind, object.AKSControlPlaneKind}, object.BundleKinds...)

// protectionOfUpdate is protection for an update that removes or renames an entry.
func (g *Guard) protectionOfUpdate(ctx context.Context, w write) ([]*rule.Finding, error) {
	if w.old == nil || !slices.Contains(droppingKinds, object.KindOf(w.object)) {
		return nil, nil
	}
	findings, err := g.protection(ctx, w.old, w.object)
	for _, f := range findings {
		f.Path = fieldpath.New("spec")
		if bundle, isBundle := w.object.(*object.Bundle); isBundle {
			f.Path = bundle.ResourcesPath
		}
	}
	return findings, err
}

// protection plans the update of an object, or its deletion if next is nil, and returns what the plan violates. Only the
// labels of the object's own namespace count, so that no tenant can block another.
func (g *Guard) protection(ctx context.Context, stored, next object.Object) ([]*rule.Finding, error) {
	namespace := stored.GetNamespace()
	if object.KindOf(stored) == object.NamespaceKind {
		namespace = stored.GetName()
	}
	var protected []object.Object
	if g.Protected != nil {
		protected = g.Protected(namespace)
	}
	_, isMoved := stored.GetAnnotations()[object.DeleteForMoveAnnotation]
	if isMoved || stored.GetDeletionTimestamp() != nil || len(protected) == 0 && !object.HoldsProtected(stored) {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	suspected, err := g.violations(ctx, g.Cache, protected, stored, next)
	if len(suspected) == 0 {
		return nil, err
	}
	// The label may have been removed a moment ago.
	protected = nil
	for _, violation := range suspected[:min(len(suspected), maxConfirmed)] {
		if aso, isASO := violation.Object.(*object.ASO); isASO {
			protected = append(protected, aso.Home())
		} else {
			protected = append(protected, violation.Object)
		}
	}
	confirmed, err := g.violations(ctx, g.Live, protected, stored, next)
	if err != nil {
		confirmed = suspected
	}
	findings := make([]*rule.Finding, len(confirmed))
	for i, violation := range confirmed {
		findings[i] = violation.Finding
	}
	return findings, err
}

// maxConfirmed is how many protected objects a denial names.
const maxConfirmed = 10

func (g *Guard) violations(ctx context.Context, source resolve.Source, protected []object.Object, stored, next object.Object) ([]protection.Violation, error) {
	ctx, _ = store.WithBudget(ctx, readBudget)
	n := &neighbourhood{resolver: g.resolver(resolve.Remembering(source)), byKey: map[object.Key]*plan.Object{}}
	subject := n.add(ctx, stored)
	// A teardown that has begun is never stopped half-way.
	if n.isTornDown(ctx, subject.Subject) {
		return nil, errors.Join(n.errs...)
	}
	if object.KindOf(stored) == object.ClusterKind && object.IsProtected(stored) {
		n.addWorkers(ctx, object.KeyOf(stored))
	}
	for _, obj := range protected {
		n.addKey(ctx, object.KeyOf(obj))
	}
	var current []*plan.Object
	for _, old := range n.objects {
		switch {
		case old != subject:
			current = append(current, &plan.Object{Subject: old.Subject, Lookup: old.Lookup, Old: old})
		case next != nil:
			updated, err := n.resolver.Resolve(ctx, next)
			n.errs = append(n.errs, err)
			current = append(current, &plan.Object{Subject: updated, Lookup: old.Lookup, Old: old})
		}
	}
	planned, err := plan.Compare(ctx, n.objects, current)
	if err != nil {
		return nil, err
	}
	// What is itself being deleted has been let go.
	violations := slices.DeleteFunc(protection.Findings(planned.Changes), func(v protection.Violation) bool { return v.Object.GetDeletionTimestamp() != nil })
	return violations, errors.Join(n.errs...)
}
