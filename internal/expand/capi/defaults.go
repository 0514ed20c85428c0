package capi

import (
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// applyDefaults has those of Cluster API's defaults that its validation rests on. Its mutating webhooks answer only
// with a JSON patch, which takes several times as long as all other checks of the object.
func applyDefaults(obj client.Object) {
	switch obj := obj.(type) {
	case *clusterv1.Cluster:
		obj.Spec.Topology.Version = withV(obj.Spec.Topology.Version)
	case *clusterv1.MachinePool:
		obj.Spec.Template.Spec.Version = withV(obj.Spec.Template.Spec.Version)
	case *clusterv1.MachineDeployment:
		obj.Spec.Template.Spec.Version = withV(obj.Spec.Template.Spec.Version)
		ofCluster := map[string]string{clusterv1.ClusterNameLabel: obj.Spec.ClusterName}
		obj.Spec.Selector.MatchLabels = util.MergeMap(ofCluster, obj.Spec.Selector.MatchLabels)
		obj.Spec.Template.Labels = util.MergeMap(ofCluster, obj.Spec.Template.Labels)
		if strategy := &obj.Spec.Rollout.Strategy; strategy.Type != clusterv1.OnDeleteMachineDeploymentStrategyType {
			strategy.RollingUpdate.MaxUnavailable = intstr.ValueOrDefault(strategy.RollingUpdate.MaxUnavailable, intstr.FromInt32(0))
		}
	case *controlplanev1.KubeadmControlPlane:
		obj.Spec.Version = withV(obj.Spec.Version)
		obj.Spec.Replicas = ptr.To(ptr.Deref(obj.Spec.Replicas, 1))
		strategy := &obj.Spec.Rollout.Strategy
		strategy.Type = controlplanev1.RollingUpdateStrategyType
		strategy.RollingUpdate.MaxSurge = intstr.ValueOrDefault(strategy.RollingUpdate.MaxSurge, intstr.FromInt32(1))
	}
}
