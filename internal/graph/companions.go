package graph

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/graph/object"
)

// resolveCompanion finds what uses a bootstrap configuration, a template or a health check.
func (l *lookup) resolveCompanion(ctx context.Context, subject *Subject, companion *object.Companion) {
	key := object.KeyOf(companion)
	for _, kind := range []schema.GroupKind{object.MachineDeploymentKind, object.MachinePoolKind} {
		subject.Parents = slices.AppendSeq(subject.Parents, linked[*object.MachineGroup](ctx, l, kind, key))
	}
	for _, parent := range subject.Parents {
		subject.Users = max(subject.Users, object.ProviderOf(parent))
	}
	for class := range linked[*object.ClusterClass](ctx, l, object.ClusterClassKind, key) {
		subject.Users = max(subject.Users, object.ProviderOf(class))
		if len(subject.Parents) == 0 {
			subject.Use = UsedByClusterClass
		}
	}
	subject.Users = max(subject.Users, l.providerOfCluster(ctx, l.clusterNamed(ctx, companion.Namespace, companion.ClusterName)))
}

func (l *lookup) providerOfCluster(ctx context.Context, cluster *object.Cluster) object.Provider {
	if cluster == nil {
		return object.UnknownProvider
	}
	return (&Subject{Object: cluster, Class: get[*object.ClusterClass](ctx, l, cluster.Class)}).Provider()
}
