package capi

import (
	"context"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/webhooks"

	"github.com/capz-armguard/armguard/internal/graph/object"
)

// CheckVariables gives cluster, which is written converted, its variables' defaults, and returns what their schemas
// refuse. stored is its earlier revision, or nil.
func CheckVariables(ctx context.Context, written object.Object, cluster, stored *clusterv1.Cluster, class *clusterv1.ClusterClass) (refusals []Refusal, err error) {
	defer Recover(&err)
	causes := (&webhooks.Cluster{}).DefaultAndValidateVariables(ctx, cluster, stored, class)
	return refusalsOf(written, causes), ctx.Err()
}
