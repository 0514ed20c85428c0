package capi

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-logr/logr"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Refusal is one reason why Cluster API refuses an object.
type Refusal struct {
	// Path is in the API version that the object is written in.
	Path *fieldpath.Path
	// Reason is Cluster API's own text, without the field's value.
	Reason string
	// Value is what is written there. It may be secret.
	Value any
}

// Write is a create or an update.
type Write struct {
	// Old is nil for a create.
	New, Old object.Object
	// Class and OldClass are those of a Cluster's two revisions. Each may be nil.
	Class, OldClass *object.ClusterClass
}

// Refusals returns what Cluster API's validating webhook says to a write of one of object.CAPIKinds. It leaves a
// Cluster's variables to CheckVariables. An error means that there is no answer.
func Refusals(ctx context.Context, write Write) (refusals []Refusal, err error) {
	defer Recover(&err)
	// An update that changes nothing passes if a creation would, and the webhooks answer that far sooner.
	if write.Old == write.New && write.OldClass == write.Class {
		if refusals, err := Refusals(ctx, Write{New: write.New, Class: write.Class}); len(refusals) == 0 && err == nil {
			return nil, nil
		}
	}
	current, err := convert(write.New)
	if err != nil {
		return nil, err
	}
	var old client.Object
	if write.Old != nil {
		old, _ = convert(write.Old) // What cannot be read was never stored.
	}
	ctx = logr.NewContext(ctx, logr.Discard())
	causes, err := settleNames(ctx, current)
	if err != nil {
		return nil, err
	}
	if cluster, isCluster := current.(*clusterv1.Cluster); isCluster {
		stored, _ := old.(*clusterv1.Cluster)
		ctx = prepareCluster(ctx, cluster, stored, write)
	}
	more, err := ask(ctx, current, old)
	return refusalsOf(write.New, append(causes, more...)), err
}

// prepareCluster gives a Cluster what the API server would have: its class, and the references that kubectl leaves.
func prepareCluster(ctx context.Context, cluster, stored *clusterv1.Cluster, write Write) context.Context {
	var known surroundings
	for _, class := range []*object.ClusterClass{write.Class, write.OldClass} {
		if class == nil {
			break // The earlier class alone would be taken for this one.
		}
		if converted, err := Class(class); err == nil {
			known.classes = append(known.classes, converted)
		}
	}
	if stored != nil && stored.Spec.Topology.IsDefined() {
		known.version = stored.Spec.Topology.Version
		made := clusterv1.ContractVersionedObjectReference{APIGroup: object.ControlPlaneGroup, Kind: "ControlPlane", Name: cluster.Name}
		stored.Spec.ControlPlaneRef = made
		cluster.Spec.ControlPlaneRef = made
		stored.Spec.InfrastructureRef = made
		cluster.Spec.InfrastructureRef = made
		if write.OldClass == nil {
			stored.Spec.Topology.ClassRef = cluster.Spec.Topology.ClassRef // Nothing is known against a change of class.
		}
	}
	// The webhook waits for a missing class until its context ends, and uses that for nothing else.
	ended, cancel := context.WithCancel(context.WithValue(ctx, surroundingsKey{}, known))
	cancel()
	return ended
}

func ask(ctx context.Context, current, old client.Object) (field.ErrorList, error) {
	request := admissionv1.AdmissionRequest{Operation: admissionv1.Create}
	var err, oldErr error
	request.Object.Raw, err = json.Marshal(current)
	if old != nil {
		request.Operation = admissionv1.Update
		request.OldObject.Raw, oldErr = json.Marshal(old)
	}
	if err := errors.Join(err, oldErr); err != nil {
		return nil, err
	}
	response := validatorOf(current.GetObjectKind().GroupVersionKind()).Handle(ctx, admission.Request{AdmissionRequest: request})
	if response.Allowed {
		return nil, nil
	}
	if response.Result.Details == nil {
		return nil, errors.New(response.Result.Message)
	}
	var causes field.ErrorList
	for _, cause := range response.Result.Details.Causes {
		causes = append(causes, &field.Error{Type: field.ErrorType(cause.Type), Field: cause.Field, Detail: detailOf(cause)})
	}
	return causes, nil
}

// detailOf undoes field.Error.ErrorBody, which puts the type and the value before the detail.
func detailOf(cause metav1.StatusCause) string {
	_, rest, _ := strings.Cut(cause.Message, ": ")
	if cause.Type == metav1.CauseTypeFieldValueRequired || cause.Type == metav1.CauseTypeForbidden {
		return rest
	}
	if quoted, err := strconv.QuotedPrefix(rest); err == nil {
		return strings.TrimPrefix(rest[len(quoted):], ": ")
	}
	decoder := json.NewDecoder(strings.NewReader(rest))
	if decoder.Decode(new(json.RawMessage)) == nil {
		return strings.TrimPrefix(rest[decoder.InputOffset():], ": ")
	}
	return rest
}

// quotedValue is what some details end in: an excerpt, a comparison of whole objects, or a text of the wrong format.
var quotedValue = regexp.MustCompile(`(?s)\n.*|\. Diff:.*|(must be of type \S+): ".*`)

func refusalsOf(obj object.Object, causes field.ErrorList) []Refusal {
	// An internal error is about what the stand-in does not know.
	causes = slices.DeleteFunc(causes, func(cause *field.Error) bool { return cause.Type == field.ErrorTypeInternal })
	if len(causes) == 0 {
		return nil
	}
	content := Content(obj)
	refusals := make([]Refusal, len(causes))
	for i, cause := range causes {
		path := writtenPath(content, cause.Field)
		reason := strings.TrimSpace(quotedValue.ReplaceAllString(cause.Detail, "$1"))
		if reason == "" {
			reason = strings.ToLower(cause.Type.String())
		}
		refusals[i] = Refusal{Path: path, Reason: reason, Value: path.ValueIn(content)}
	}
	// Some come in the order of a map.
	slices.SortFunc(refusals, func(a, b Refusal) int {
		if order := fieldpath.Compare(a.Path, b.Path); order != 0 {
			return order
		}
		return strings.Compare(a.Reason, b.Reason)
	})
	return slices.CompactFunc(refusals, func(a, b Refusal) bool { return a.Path.Equal(b.Path) && a.Reason == b.Reason })
}
