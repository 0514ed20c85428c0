package resolve

import (
	"context"
	"strings"

	infrav1exp "sigs.k8s.io/cluster-api-provider-azure/exp/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/object"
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
	if cluster.AKS != nil {
		subject.ControlPlaneVersion = cluster.AKS.Spec.Version
	} else if capi.ControlPlane.Kind == object.KubeadmControlPlaneKind {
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
	for _, parent := range linked[*object.MachineGroup](ctx, l, object.MachinePoolKind, object.PoolEnding(cluster.Name, object.KeyOf(pool))) {
		if parent.Infrastructure.Name == pool.Name {
			continue
		}
		if other := get[*infrav1exp.AzureMachinePool](ctx, l, parent.Infrastructure); other != nil && object.ScaleSetName(other) == name {
			return other
		}
	}
	return nil
}
