package aks_test

import (
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	. "github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

func embeddingCases() Table {
	const entry = "spec.resources[0]"
	const managedBy = "metadata.annotations[cluster.x-k8s.io/replicas-managed-by]"
	const secrets = "operatorSpec.secrets."
	versioned := newest().Set(ASOControlPlane, "spec.version", "v1.33.5").Set(MachinePool, MachinesVersion, "v1.33.5")
	ranged := edit(newest().Set(Cluster, services, "[172.20.0.0/16]"), ASOControlPlane, "networkProfile.dnsServiceIP", "172.20.0.10")
	scaled := system("enableAutoScaling", "true", "minCount", "1", "maxCount", "5")
	noLocal := cluster("aadProfile.managed", "true", "disableLocalAccounts", "true")
	unnamed := newest().Set(ASOPool, entry+".metadata.name", "core")
	preview := "containerservice.azure.com/v1api20240402preview"
	second := "{apiVersion: containerservice.azure.com/v1api20240901, kind: ManagedClustersAgentPool, metadata: {name: more}, spec: {owner: {name: cygnus-aks}}}"
	const group = "{apiVersion: resources.azure.com/v1api20200601, kind: ResourceGroup, metadata: {name: cygnus-rg}, spec: {location: northeurope}}"
	return Table{
		"embedded-resource-missing": {
			Clean(ASOManaged()),
			Clean(Manifest{}.AddCAPZ(ASOControlPlane+"Template", "class", "{template: {spec: {}}}")),
			Error(newest().Set(ASOPool, "spec.resources", "[]"), "the list has no ManagedClustersAgentPool"),
			Error(newest().Without(ASOPool).Set(ASOControlPlane, "spec.resources", "null"), "the list has no ManagedCluster"),
			Warning(newest().Set(ASOPool, "spec.resources[1]", second), "takes only the first"),
		},
		"embedded-entry": {
			Clean(newest().Set(ASOCluster, "spec.resources[1]", "{apiVersion: v1, kind: ConfigMap, metadata: {name: cygnus-rg}}")),
			Error(newest().Only(ASOCluster).Set(ASOCluster, entry+".kind", "null"), "the entry has no kind"),
			Error(newest().Only(ASOCluster).Set(ASOCluster, entry+".apiVersion", "null"), "the entry has no apiVersion"),
			Warning(newest().Set(ASOCluster, "spec.resources[1]", group), "a later entry is the same ResourceGroup").At(entry + ".metadata.name"),
		},
		"embedded-pool-profiles": {
			Clean(alone()),
			Error(cluster("agentPoolProfiles", "[]"), "CAPZ fills this list itself"),
		},
		"embedded-pool-name": {
			Clean(user()),
			Error(edit(unnamed, ASOPool, "azureName", "null"), "while a pool has no azureName"),
			Warning(edit(unnamed, ASOPool, "azureName", "null"), "has no azureName").Since(newest().Without(ASOPool)),
		},
		"embedded-api-version": {
			Clean(alone().Set("ManagedCluster", "apiVersion", preview)),
			Error(newest().Set(ASOControlPlane, entry+".apiVersion", preview), "cannot create a cluster from this version"),
			Error(newest().Set(ASOPool, entry+".apiVersion", preview), "use v1api20240901"),
			Warning(newest().Set(ASOPool, entry+".apiVersion", preview), "from this version").Since(newest()),
		},
		"embedded-version-mismatch": {
			Clean(edit(edit(versioned, ASOPool, "orchestratorVersion", "1.33.5"), ASOControlPlane, "kubernetesVersion", "1.33.5")),
			Clean(cluster("kubernetesVersion", "'1.33'")),
			Error(edit(versioned, ASOControlPlane, "kubernetesVersion", "'1.33'"), `must set this to "1.33.5", and gives up on "1.33"; remove it`),
			Error(edit(versioned, ASOPool, "orchestratorVersion", "1.33.4"), "spec.template.spec.version of MachinePool default/cygnus-pool"),
		},
		"embedded-range-mismatch": {
			Clean(edit(ranged, ASOControlPlane, "networkProfile.serviceCidr", "172.20.0.0/16", "networkProfile.podCidr", "10.244.0.0/16")),
			Error(edit(ranged, ASOControlPlane, "networkProfile.serviceCidr", "172.20.0.0/17"), `must set this to "172.20.0.0/16"`),
			Error(edit(newest().Set(Cluster, pods, "[192.168.0.0/16]"), ASOControlPlane, "networkProfile.podCidr", "10.244.0.0/16"), "clusterNetwork.pods"),
		},
		"embedded-count-mismatch": {
			Clean(system("count", "3").Set(MachinePool, "spec.replicas", "3")),
			Clean(system("count", "3").Without(MachinePool)),
			Error(system("count", "3"), `must set this to "1", and gives up on "3"`),
			Error(edit(scaled, ASOPool, "count", "3"), "spec.replicas of MachinePool"),
			Warning(edit(scaled, ASOPool, "count", "3"), "gives up").Since(scaled),
		},
		"embedded-replicas-manager": {
			Clean(scaled.Set(MachinePool, managedBy, "aks")),
			Clean(newest().Set(MachinePool, managedBy, "external-autoscaler")),
			Error(scaled.Set(MachinePool, managedBy, "external-autoscaler"), `"external-autoscaler" manages its replicas`).On(ASOPool, body+"enableAutoScaling"),
		},
		"embedded-kubeconfig": {
			Clean(edit(noLocal, ASOControlPlane, secrets+"userCredentials", "{name: cygnus-user, key: value}")),
			Error(noLocal, "CAPZ will ask for admin credentials").At(body + secrets + "userCredentials"),
			Error(edit(noLocal, ASOControlPlane, secrets+"adminCredentials", "{name: admin, key: value}"), "has no admin credentials"),
			Error(edit(noLocal, ASOControlPlane, secrets+"userCredentials.key", "value", secrets+"userCredentials.name", "cygnus-kubeconfig"), "a Secret of its own"),
		},
		"embedded-reconcile-policy": {
			Clean(newest().Set(ASOCluster, entry+"."+ReconcilePolicy, "skip")),
			Warning(newest().Set(ASOCluster, entry+"."+ReconcilePolicy, "detach-on-delete"), "cannot pause a cluster with the policy detach-on-delete"),
		},
	}
}
