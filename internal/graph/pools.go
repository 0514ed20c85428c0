package graph

import (
	"cmp"
	"strings"

	infrav1exp "sigs.k8s.io/cluster-api-provider-azure/exp/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/graph/object"
)

// ControlPlaneVersion is that of the cluster of a MachinePool that makes Azure machines, or empty.
func (n *Node) ControlPlaneVersion() string {
	switch cluster := n.Cluster(); {
	case cluster.AKS != nil:
		return cluster.AKS.Spec.Version
	case cluster.ASO != nil:
		ofPlane, _ := cluster.ASOPlane.Version.(string)
		ofCluster, _ := cluster.ASO.Spec["kubernetesVersion"].(string)
		return cmp.Or(ofPlane, ofCluster)
	case cluster.CAPI != nil && cluster.CAPI.ControlPlane.Kind.Group == object.ControlPlaneGroup:
		if plane := Get[*object.MachineGroup](n.Graph, cluster.CAPI.ControlPlane); plane != nil {
			return plane.Version
		}
	}
	return ""
}

// NameCollision is the first of the cluster's other pools that would get the same scale set as this one, or nil.
func (n *Node) NameCollision() *infrav1exp.AzureMachinePool {
	pool, isPool := n.Object.(*infrav1exp.AzureMachinePool)
	cluster := n.Cluster().CAPI
	if !isPool || cluster == nil || !strings.HasPrefix(object.ScaleSetName(pool), object.WindowsScaleSetPrefix) {
		return nil
	}
	ending := object.PoolEnding(cluster.Name, n.Key())
	byScaleSet := n.Graph.scaleSets.Get(ending, func() map[string][]*infrav1exp.AzureMachinePool {
		byScaleSet := map[string][]*infrav1exp.AzureMachinePool{}
		for parent := range Linked[*object.MachineGroup](n.Graph, ending, object.MachinePoolKind) {
			if other := Get[*infrav1exp.AzureMachinePool](n.Graph, parent.Infrastructure); other != nil {
				byScaleSet[object.ScaleSetName(other)] = append(byScaleSet[object.ScaleSetName(other)], other)
			}
		}
		return byScaleSet
	})
	for _, other := range byScaleSet[object.ScaleSetName(pool)] {
		if other.Name != pool.Name {
			return other
		}
	}
	return nil
}
