package ruletest

import (
	"context"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/app/output"
	"github.com/capz-armguard/armguard/internal/expand/intake"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/run/audit"
	"github.com/capz-armguard/armguard/internal/target/crdschema"
	"github.com/capz-armguard/armguard/internal/target/facts"
	"github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/webhooks"
)

// door is one way in which objects reach the engine. It returns a line for each finding, which starts with the
// severity and holds the rule's ID in brackets.
type door func(t *testing.T, c Case) []string

var doors = map[string]door{
	"files":          inFiles,
	"--from-cluster": fromCluster,
	"admission":      atAdmission,
	"reports":        inReports,
}

// ThroughEveryDoor returns the lines of all findings on an update, by door.
func ThroughEveryDoor(t *testing.T, input, old fixture.Manifest) map[string][]string {
	t.Helper()
	found := map[string][]string{}
	for name, through := range doors {
		found[name] = through(t, Clean(input).Since(old))
	}
	return found
}

func inFiles(t *testing.T, c Case) []string {
	t.Helper()
	return lines(c.validate(t, c.text(), c.old.YAML(), false))
}

func fromCluster(t *testing.T, c Case) []string {
	t.Helper()
	return lines(c.validate(t, c.text(), "", true))
}

func lines(report *output.Report) []string {
	var all []string
	for _, f := range report.Findings {
		all = append(all, fmt.Sprintf("%s [%s] %s", f.Severity, f.Rule, f.Message))
	}
	return all
}

// admitted returns the objects that an API server would take, with the CRDs' defaults.
func admitted(t *testing.T, m fixture.Manifest) fixture.Manifest {
	t.Helper()
	var kept fixture.Manifest
	for _, source := range m.Objects {
		obj := source.DeepCopy()
		if !object.Reads(obj.GroupVersionKind()) || intake.FindUnknownKind(obj.Object) != nil {
			continue
		}
		if crd := crdschema.Embedded().Schema(obj.GroupVersionKind()); crd != nil && (object.KindOf(obj).Group == object.CAPZGroup || object.KindOf(obj).Group == v1alpha1.Group) {
			obj.Object = crd.Prepare(obj.Object).Content
		}
		kept.Objects = append(kept.Objects, obj)
	}
	return kept
}

// nothingStored keeps a request from answering for other objects, since each gets a request of its own.
type nothingStored struct{}

func (nothingStored) Ready() error { return nil }

func (nothingStored) Protected(context.Context, string) ([]object.Object, error) { return nil, nil }

func (nothingStored) WithResources(context.Context, string) ([]object.Object, error) { return nil, nil }

func atAdmission(t *testing.T, c Case) []string {
	t.Helper()
	input := admitted(t, c.input)
	objects := Decode(t, input)
	source := graph.NewIndex(objects)
	guard := &webhooks.Guard{
		Driver:  c.driver(t),
		Cache:   source,
		Live:    source,
		Stored:  nothingStored{},
		Metrics: webhooks.NewMetrics(prometheus.NewRegistry()),
	}
	asJSON := func(obj *unstructured.Unstructured) []byte {
		data, err := obj.MarshalJSON()
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		return data
	}

	var all []string
	for i, obj := range input.Objects {
		if kind := object.KindOf(obj); object.IsPolicy(kind) || kind == object.ClusterClassKind {
			continue // Their webhook goes on to look at other objects.
		}
		request := admissionv1.AdmissionRequest{
			Operation: admissionv1.Create,
			Namespace: objects[i].GetNamespace(),
			Kind:      metav1.GroupVersionKind(obj.GroupVersionKind()),
		}
		request.Object.Raw = asJSON(obj)
		for _, old := range admitted(t, c.old).Objects {
			if object.KeyOf(old) == object.KeyOf(obj) {
				request.Operation = admissionv1.Update
				request.OldObject.Raw = asJSON(old)
			}
		}
		response := guard.Validate(t.Context(), admission.Request{AdmissionRequest: request})
		for _, warning := range response.Warnings {
			all = append(all, "warning "+warning)
		}
		if !response.Allowed {
			ExpectHarmless(t, response.Result)
			for _, cause := range response.Result.Details.Causes {
				all = append(all, "error "+cause.Message)
			}
		}
	}
	return all
}

// storedObjects is what a report reads.
type storedObjects struct {
	*graph.Index
}

func (storedObjects) Kinds() []schema.GroupKind                       { return nil }
func (storedObjects) Unguarded() []string                             { return nil }
func (storedObjects) Labelled(object.Key) []object.Object             { return nil }
func (storedObjects) OfKind(schema.GroupKind, string) []object.Object { return nil }

// asked is facts that never change.
type asked struct{ facts.Source }

func (asked) Expires() time.Time { return time.Time{} }
func (asked) Err() error         { return nil }

func inReports(t *testing.T, c Case) []string {
	t.Helper()
	objects := Decode(t, admitted(t, c.input).Add("{apiVersion: v1, kind: Namespace, metadata: {name: default}}"))
	auditor := &audit.Auditor{Driver: c.driver(t), Objects: storedObjects{graph.NewIndex(objects)}}
	if c.facts != nil {
		auditor.Ask = func(context.Context, *graph.Graph) audit.Asked { return asked{c.facts} }
	}
	cluster := &object.Cluster{}
	for _, obj := range objects {
		if found, isCluster := obj.(*object.Cluster); isCluster {
			cluster = found
		}
	}
	assessment, err := auditor.Inquire(t.Context(), cluster).Assess(t.Context(), objects, time.Minute)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	var all []string
	for _, f := range assessment.Findings {
		all = append(all, fmt.Sprintf("%s [%s] %s", f.Severity, f.Rule.ID, f.Message()))
	}
	return all
}
