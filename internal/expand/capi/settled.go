package capi

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// settledCluster answers the webhooks as a management cluster would in which no upgrade is under way. A request's
// context holds what it knows.
type settledCluster struct{}

type surroundingsKey struct{}

// surroundings are those of one Cluster.
type surroundings struct {
	// classes has the current class first.
	classes []*clusterv1.ClusterClass
	// version is the one that the control plane runs.
	version string
}

func (settledCluster) Get(ctx context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	known, _ := ctx.Value(surroundingsKey{}).(surroundings)
	switch into := into.(type) {
	case *clusterv1.ClusterClass:
		for _, class := range known.classes {
			if client.ObjectKeyFromObject(class) == key {
				*into = *class
				into.Status.ObservedGeneration = into.Generation
				into.Status.Conditions = []metav1.Condition{{Type: clusterv1.ClusterClassVariablesReadyCondition, Status: metav1.ConditionTrue}}
				return nil
			}
		}
	case *metav1.PartialObjectMetadata:
		into.Labels = map[string]string{clusterv1.GroupVersion.String(): clusterv1.GroupVersion.Version}
		return nil
	case *unstructured.Unstructured:
		into.Object["spec"] = map[string]any{"version": known.version}
		into.Object["status"] = map[string]any{"version": known.version}
		return nil
	}
	return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
}

// List finds nothing. Each Cluster is checked against its class by itself.
func (settledCluster) List(context.Context, client.ObjectList, ...client.ListOption) error {
	return nil
}
