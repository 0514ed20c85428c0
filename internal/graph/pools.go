package graph

import (
	"cmp"
	"context"
	"slices"
	"strings"

	infrav1exp "sigs.k8s.io/cluster-api-provider-azure/exp/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/graph/object"
)

// resolveMachinePool finds the cluster and control plane of a MachinePool that makes Azure machines.
func (l *lookup) resolveMachinePool(ctx context.Context, subject *Subject, pool *object.MachineGroup) {
	if object.KindOf(pool) != object.MachinePoolKind || !strings.HasPrefix(pool.Infrastructure.Kind.Kind, "Azure") {
		return
	}
	capi := l.clusterOfMachines(ctx, pool)
	if capi == nil {
		subject.Incomplete = true
		return
	}
	cluster := l.expand(ctx, capi)
	subject.Clusters = []Cluster{cluster}
	switch {
	case cluster.AKS != nil:
		subject.ControlPlaneVersion = cluster.AKS.Spec.Version
	case cluster.ASO != nil:
		ofPlane, _ := cluster.ASOPlane.Version.(string)
		ofCluster, _ := cluster.ASO.Spec["kubernetesVersion"].(string)
		subject.ControlPlaneVersion = cmp.Or(ofPlane, ofCluster)
	case capi.ControlPlane.Kind.Group == object.ControlPlaneGroup:
		if plane := get[*object.MachineGroup](ctx, l, capi.ControlPlane); plane != nil {
			subject.ControlPlaneVersion = plane.Version
		}
	}
}

// namesake goes through the cluster's MachinePools whose pools' names end alike.
func (l *lookup) namesake(ctx context.Context, pool *infrav1exp.AzureMachinePool, cluster *object.Cluster) *infrav1exp.AzureMachinePool {
	name := object.ScaleSetName(pool)
	if cluster == nil || !strings.HasPrefix(name, object.WindowsScaleSetPrefix) {
		return nil
	}
	ending := object.PoolEnding(cluster.Name, object.KeyOf(pool))
	// Of two pools, one is not this one.
	firstTwo := Remember(l.memo, scaleSetQuestion{ending: ending, name: name}, func() (found []*infrav1exp.AzureMachinePool) {
		for parent := range linked[*object.MachineGroup](ctx, l, object.MachinePoolKind, ending) {
			other := get[*infrav1exp.AzureMachinePool](ctx, l, parent.Infrastructure)
			if other != nil && object.ScaleSetName(other) == name && !slices.Contains(found, other) {
				found = append(found, other)
			}
			if len(found) == 2 {
				break
			}
		}
		return found
	})
	for _, other := range firstTwo {
		if other.Name != pool.Name {
			return other
		}
	}
	return nil
}

type scaleSetQuestion struct {
	ending object.Key
	name   string
}
