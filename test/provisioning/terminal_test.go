//go:build provisioning && linux

package provisioning

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/test/internal/cluster"
)

// TestWhatCAPZGivesUpOn has the real controller fail on each mistake that the rules on embedded objects name.
func TestWhatCAPZGivesUpOn(t *testing.T) {
	t.Parallel()
	const entry = "spec.resources[0]."
	const spec, incompatible = entry + "spec.", `terminal error.*incompatible value: value at spec.resources\[0\].`
	set := func(kind string, pairs ...string) func(Manifest) Manifest {
		return func(m Manifest) Manifest {
			for pair := range slices.Chunk(pairs, 2) {
				m = m.Set(kind, pair[0], pair[1])
			}
			return m
		}
	}
	ranged := func(name, field string) func(Manifest) Manifest {
		return func(m Manifest) Manifest {
			return m.Set(Cluster, "spec.clusterNetwork."+name+".cidrBlocks", "[172.20.0.0/16]").Set(ASOControlPlane, spec+"networkProfile."+field, "172.21.0.0/16")
		}
	}
	for _, c := range []struct {
		name string
		edit func(Manifest) Manifest
		// rule is what armguard says of it, and capz what CAPZ logs.
		rule, capz string
	}{
		{"no-cluster", set(ASOControlPlane, "spec.resources", "[]"), "embedded-resource-missing", "terminal error.*no containerservice.azure.com ManagedCluster defined"},
		{"no-pool", set(ASOPool, "spec.resources", "[]"), "embedded-resource-missing", "terminal error.*no containerservice.azure.com ManagedClustersAgentPools defined"},
		{"profiles", set(ASOControlPlane, spec+"agentPoolProfiles", "[]"), "embedded-pool-profiles", incompatible + "spec.agentPoolProfiles"},
		{"version", set(ASOControlPlane, spec+"kubernetesVersion", "'1.32'"), "embedded-version-mismatch", incompatible + "spec.kubernetesVersion"},
		{"pool-version", set(ASOPool, spec+"orchestratorVersion", "'1.32'"), "embedded-version-mismatch", incompatible + "spec.orchestratorVersion"},
		{"services", ranged("services", "serviceCidr"), "embedded-range-mismatch", incompatible + "spec.networkProfile.serviceCidr"},
		{"pods", ranged("pods", "podCidr"), "embedded-range-mismatch", incompatible + "spec.networkProfile.podCidr"},
		{"count", set(ASOPool, spec+"count", "7"), "embedded-count-mismatch", incompatible + "spec.count"},
		{"unnamed", set(ASOPool, entry+"metadata.name", "system", spec+"azureName", "null"), "embedded-pool-name", `agentPoolProfiles\[0\].name: Required value`},
		{"preview", set(ASOControlPlane, entry+"apiVersion", "containerservice.azure.com/v1api20240402preview"), "embedded-api-version", "no kind .*ManagedCluster.* is registered for version"},
		{"pool-preview", set(ASOPool, entry+"apiVersion", "containerservice.azure.com/v1api20240402preview"), "embedded-api-version", "no kind .*AgentPool.* is registered for version"},
		{"misspelled", set(ASOPool, spec+"maxpods", "30"), "aso-unknown-field", "maxpods: field not declared in schema"},
		{
			"manager", func(m Manifest) Manifest {
				return set(ASOPool, spec+"enableAutoScaling", "true", spec+"minCount", "1", spec+"maxCount", "3")(m).
					Set(MachinePool, "metadata.annotations[cluster.x-k8s.io/replicas-managed-by]", "external-autoscaler")
			},
			"embedded-replicas-manager", "replicas are already being managed by external-autoscaler",
		},
		{
			"kubeconfig", set(ASOControlPlane, spec+"aadProfile.managed", "true", spec+"disableLocalAccounts", "true"),
			"embedded-kubeconfig", "kubeconfig Secret name cannot be .*kubeconfig.* when local accounts are disabled",
		},
		{
			"pause", func(m Manifest) Manifest {
				return m.Set(ASOControlPlane, entry+ReconcilePolicy, "detach-on-delete")
			},
			"embedded-reconcile-policy", incompatible + "metadata.annotations.*because the CAPZ resource is paused",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			n := newTeam(t, "ends-"+c.name)
			n.kubectl("", "label", "--overwrite", "namespace", n.name, cluster.GuardLabel+"="+warning.Name)
			m := c.edit(n.manifest("../../templates/cluster-template-aks.yaml"))
			n.apply(m.Without(ASOControlPlane, ASOPool))
			// The rules on two objects speak once the second arrives.
			embedding := m.Only(ASOControlPlane, ASOPool)
			n.Eventually(func() (string, error) {
				return n.Kubectl(n.ctx, embedding.YAML(), "--namespace", n.name, "create", "--dry-run=server", "--filename", "-")
			}).Should(ContainSubstring("[" + c.rule + "]"))
			n.apply(embedding)
			if c.name == "pause" {
				n.await("managedclusters", "{.items[*].metadata.name}", Not(BeEmpty()))
				n.patch("cluster/"+n.name, `{"spec": {"paused": true}}`)
			}
			n.Eventually(n.LogLines).WithArguments(`"` + n.name + `"`).Should(ContainElement(MatchRegexp(c.capz)))
			// Its controllers would otherwise try again and again, and slow the other tests.
			n.patch("cluster/"+n.name, `{"spec": {"paused": true}}`)
		})
	}
}
