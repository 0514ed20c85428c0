// Package aks checks AzureManagedControlPlane, AzureManagedMachinePool and their templates.
package aks

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/rule"
)

// Rules returns the rules on AKS clusters.
func Rules() []rule.Rule {
	planes := []schema.GroupKind{object.AKSControlPlaneKind}
	allPlanes := []schema.GroupKind{object.AKSControlPlaneKind, object.AKSControlPlaneTemplateKind}
	allPools := []schema.GroupKind{object.AKSPoolKind, object.AKSPoolTemplateKind}
	return []rule.Rule{
		{
			ID: "aks-network-range", Severity: rule.Error, BeyondCAPZ: true, Kinds: planes, Check: onControlPlane(checkNetwork),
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
			ID: "aks-control-plane", Severity: rule.Error, Kinds: allPlanes, Check: onControlPlane(checkControlPlane),
			Summary: "The control plane's settings are well-formed and fit together.",
			Doc: "This covers the version, the DNS prefix, words that AKS forbids in a name, the name in a fleet, the identity, " +
				"outbound load balancing, network plugin and policy, API server access, KMS, workload identity and local " +
				"accounts. On a template it covers what CAPZ refuses there.",
		},
		{
			ID: "aks-autoscaler", Severity: rule.Error, Kinds: allPlanes, Check: onControlPlane(checkAutoscaler),
			Summary: "The autoscaler's values are numbers and durations in their ranges.",
			Doc:     "They are all written as text. The CRD's schema checks most, and this rule the rest.",
		},
		{
			ID: "aks-extension", Severity: rule.Error, Kinds: allPlanes, Check: onControlPlane(checkExtensions),
			Summary: "An extension's version and namespaces fit its settings.",
			Doc: "A version needs `autoUpgradeMinorVersion: false`. The scope `Cluster` takes `releaseNamespace`, and the " +
				"scope `Namespace` takes `targetNamespace`.",
		},
		{
			ID: "aks-update", Severity: rule.Error, Kinds: allPlanes, Check: onControlPlane(checkUpdate),
			Summary: "An update does not undo a setting that AKS keeps once it is made.",
			Doc: "Add-ons, the parts of the security profile and the upgrade channel stay in the spec, and are turned off there. " +
				"Entra ID and the OIDC issuer stay on. A cluster with a network policy cannot move to overlay mode. From files " +
				"this needs `--old`.",
		},
		{
			ID: "aks-pool", Severity: rule.Error, Kinds: allPools, Check: onPool(checkPool),
			Summary: "An agent pool's settings fit together.",
			Doc: "`maxPods` is 10 to 250, a System pool runs Linux, an IP prefix needs `enableNodePublicIP`, and AKS keeps " +
				"labels under `kubernetes.azure.com` to itself. A template needs a pool's name too, which is its own by default.",
		},
		{
			ID: "aks-node-config", Severity: rule.Error, Kinds: allPools, Check: onPool(checkNodes),
			Summary: "An agent pool's kubelet and Linux settings are ones that AKS takes.",
			Doc: "This covers the CPU quota's period, the order of the image thresholds, unsafe sysctls, swap and the range " +
				"of local ports. None of them can change after creation.",
		},
	}
}
