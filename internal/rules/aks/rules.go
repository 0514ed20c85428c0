// Package aks checks AzureManagedControlPlane and AzureManagedMachinePool.
package aks

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/rule"
)

var specPath = field.NewPath("spec")

// Rules returns the rules on AKS clusters.
func Rules() []rule.Rule {
	planes := []schema.GroupKind{object.AKSControlPlaneKind}
	return []rule.Rule{
		{
			ID: "aks-network-range", Severity: rule.Error, BeyondCAPZ: true, Kinds: planes, Check: rule.On(checkNetwork),
			Summary: "The node subnet lies inside its network, clear of the pod, service and reserved ranges.",
			Doc: "Without a service range AKS uses `10.0.0.0/16`. The pod range counts with kubenet and overlay networking. " +
				"What CAPZ admits is only a warning if the network has a resource group of its own and so may exist already, " +
				"or if `asoManagedClusterPatches` may change a range.",
		},
		{
			ID: "aks-cluster-range", Severity: rule.Error, BeyondCAPZ: true, Kinds: []schema.GroupKind{object.ClusterKind}, Check: rule.On(checkClusterRanges),
			Summary: "An AKS Cluster has at most one pod and one service range, apart from each other and from the reserved ranges.",
			Doc: "AKS reserves `169.254.0.0/16`, `172.30.0.0/16`, `172.31.0.0/16` and `192.0.2.0/24`. A fault in the pod range " +
				"is a warning unless the control plane is known to use kubenet or overlay networking.",
		},
		{
			ID: "aks-dns-address", Severity: rule.Error, BeyondCAPZ: true, Kinds: planes, Check: rule.On(checkDNSAddress),
			Summary: "`dnsServiceIP` ends in `.10` and lies in the Cluster's service range.",
			Doc:     "CAPZ checks this only once the control plane has its cluster-name label, and by then the field cannot change.",
		},
		{
			ID: "aks-control-plane", Severity: rule.Error, Kinds: planes, Check: rule.On(checkControlPlane),
			Summary: "The control plane's settings are well-formed and fit together.",
			Doc: "This covers the version, the DNS prefix, words that AKS forbids in a name, the identity, outbound load " +
				"balancing, network plugin and policy, API server access, KMS, workload identity and local accounts. " +
				"Autoscaler values and extensions are left to CAPZ.",
		},
		{
			ID: "aks-pool", Severity: rule.Error, Kinds: []schema.GroupKind{object.AKSPoolKind}, Check: rule.On(checkPool),
			Summary: "An agent pool's settings fit together.",
			Doc: "`maxPods` is 10 to 250, a System pool runs Linux, an IP prefix needs `enableNodePublicIP`, and AKS keeps " +
				"labels under `kubernetes.azure.com` to itself. Kubelet and OS settings are left to CAPZ.",
		},
	}
}
