// Package capi asks Cluster API's own code about its objects: what they are in the newest API version, and what its
// webhooks refuse. That code runs in this process, against stand-ins for a manager and an API server.
package capi

import (
	"fmt"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	bootstrapv1beta1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta1" //nolint:staticcheck // People still write it.
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1beta1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta1" //nolint:staticcheck // People still write it.
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1beta1 "sigs.k8s.io/cluster-api/api/core/v1beta1" //nolint:staticcheck // People still write it.
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/conversion"

	"github.com/capz-armguard/armguard/internal/graph/object"
)

var scheme = sync.OnceValue(func() *runtime.Scheme {
	builder := runtime.NewSchemeBuilder(
		clusterv1.AddToScheme, clusterv1beta1.AddToScheme,
		controlplanev1.AddToScheme, controlplanev1beta1.AddToScheme,
		bootstrapv1.AddToScheme, bootstrapv1beta1.AddToScheme,
	)
	known := runtime.NewScheme()
	utilruntime.Must(builder.AddToScheme(known))
	return known
})

// Cluster returns a Cluster in v1beta2, with the "v" that Cluster API puts before its version.
func Cluster(cluster *object.Cluster) (*clusterv1.Cluster, error) {
	converted, err := convert(cluster)
	typed, _ := converted.(*clusterv1.Cluster)
	return typed, err
}

// Class returns a class in v1beta2, with the status that its controller gives it from its own variables.
func Class(class *object.ClusterClass) (*clusterv1.ClusterClass, error) {
	converted, err := convert(class)
	if err != nil {
		return nil, err
	}
	typed := converted.(*clusterv1.ClusterClass)
	for _, variable := range typed.Spec.Variables {
		definition := clusterv1.ClusterClassStatusVariableDefinition{
			From:     clusterv1.VariableDefinitionFromInline,
			Required: variable.Required,
			Schema:   variable.Schema,
		}
		typed.Status.Variables = append(typed.Status.Variables, clusterv1.ClusterClassStatusVariable{
			Name:        variable.Name,
			Definitions: []clusterv1.ClusterClassStatusVariableDefinition{definition},
		})
	}
	return typed, nil
}

// DecodeError is for an object that fits its CRD, but not its Go type. Cluster API's webhooks refuse it.
type DecodeError struct {
	cause error
}

func (e *DecodeError) Error() string { return e.cause.Error() }

// convert returns a new value of the v1beta2 type, with the defaults that validation needs.
func convert(obj object.Object) (converted client.Object, err error) {
	defer Recover(&err)
	kind := obj.GetObjectKind().GroupVersionKind()
	written, err := scheme().New(kind)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(object.JSONOf(obj), written); err != nil {
		return nil, &DecodeError{cause: err}
	}
	kind.Version = clusterv1.GroupVersion.Version
	if older, isOlder := written.(conversion.Convertible); isOlder {
		written, _ = scheme().New(kind) // Each kind has both versions.
		if err := older.ConvertTo(written.(conversion.Hub)); err != nil {
			return nil, err
		}
	}
	converted = written.(client.Object)
	converted.GetObjectKind().SetGroupVersionKind(kind)
	converted.SetNamespace(obj.GetNamespace())
	applyDefaults(converted)
	return converted, nil
}

// Recover turns a panic in Cluster API's code into an error. That code counts on checks that a file has not passed.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("its code stopped on this input: %v", cause)
	}
}

func withV(version string) string {
	if version == "" || strings.HasPrefix(version, "v") {
		return version
	}
	return "v" + version
}
