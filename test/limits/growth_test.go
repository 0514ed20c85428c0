package limits

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/armid"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

const many = 20_000

func nthRange(first, i int) string { return fmt.Sprintf("%d.%d.%d.0/24", first, i/256, i%256) }

func network(path, items string) Manifest {
	return SelfManaged().Set(AzureCluster, "spec.networkSpec.vnet.cidrBlocks", "[10.0.0.0/8]").Set(AzureCluster, "spec.networkSpec."+path, "["+items+"]")
}

func subnets(rangeOf func(i int) string) Manifest {
	return network("subnets", "{name: control, role: control-plane, cidrBlocks: [10.255.0.0/24]},"+times(many, func(i int) string {
		return fmt.Sprintf("{name: nodes-%d, role: node, cidrBlocks: [%s]},", i, rangeOf(i))
	})).Set(Pool, "spec.template.networkInterfaces", "[{subnetName: nodes-0}]")
}

func embedded(owner func(i int) int) Manifest {
	return ASOManaged().Only(ASOCluster, "Secret").Set(ASOCluster, "spec.resources", "["+times(many, func(i int) string {
		return fmt.Sprintf("{apiVersion: network.azure.com/v1api20240301, kind: VirtualNetworksSubnet, metadata: {name: s%d}, spec: {owner: {name: net%d}}},", i, owner(i))
	})+"{apiVersion: network.azure.com/v1api20240301, kind: VirtualNetwork, metadata: {name: net0}, spec: {owner: {armId: "+GroupID(Home, "common")+"}}}]")
}

// Each case is judged as new under a policy and as an update of itself, and has its resources listed.
func TestNothingGrowsWithTheSquareOfTheInput(t *testing.T) {
	apart := subnets(func(i int) string { return nthRange(10, i) })
	pools := SelfManaged().Only(MachinePool, Pool).Set(Pool, "spec.template.networkInterfaces", "[{subnetName: nodes-#}]").Set(Pool, "metadata.name", "p#").
		Set(MachinePool, "metadata.name", "p#").Set(MachinePool, MachinesTemplate+".name", "p#")
	identity := `{"apiVersion": "infrastructure.cluster.x-k8s.io/v1beta1", "kind": "AzureClusterIdentity", "metadata": {"name": "i#"}, "spec": {}},`

	for name, c := range map[string]struct{ input, want string }{
		"overlapping subnets": {subnets(func(int) string { return "10.0.0.0/24" }).YAML(), "19999 errors"},
		"subnets and service ranges": {
			apart.Set(Cluster, "spec.clusterNetwork.services.cidrBlocks", "["+times(many, func(i int) string { return nthRange(11, i) + "," })+"]").YAML(), "0 errors and 0 warnings",
		},
		"subnets and pools": {apart.Without(Pool, MachinePool).YAML() + repeat(many/4, pools.YAML()), "0 errors and 0 warnings"},
		"unknown subnets":   {apart.Set(Pool, "spec.template.networkInterfaces", "["+repeat(many/4, "{subnetName: other-#},")+"]").YAML(), "5000 warnings"},
		"Windows pools": {
			SelfManaged().Without(Pool, MachinePool).YAML() + repeat(many/2, pools.Set(Pool, "spec.template.networkInterfaces", "null").
				Set(Pool, "spec.template.osDisk.osType", "Windows").Set(Pool, "metadata.name", "windows-#").Set(MachinePool, MachinesTemplate+".name", "windows-#").YAML()), "0 errors and 0 warnings",
		},
		"security rules": {network("subnets[1].securityGroup.securityRules", repeat(many, "{name: r#, protocol: Tcp, direction: Inbound, priority: 100},")).YAML(), "19999 errors"},
		"peerings":       {network("vnet.peerings", repeat(many, "{resourceGroup: g#, remoteVnetName: net#},")).YAML(), "0 errors and 0 warnings"},
		"endpoint addresses": {
			network("subnets[1].cidrBlocks", times(many, func(i int) string { return nthRange(10, i+1) + "," })).
				Set(AzureCluster, "spec.networkSpec.subnets[1].privateEndpoints", "["+repeat(many, "{name: e#, privateIPAddresses: [10.0.1.9]},")+"]").YAML(), "20000 errors",
		},
		"identities": {
			SelfManaged().Set(Pool, "spec.identity", "UserAssigned").
				Set(Pool, "spec.userAssignedIdentities", "["+repeat(many, "{providerID: 'azure://"+ID(Home, armid.UserAssignedIdentity)+"#'},")+"]").YAML(), "0 errors and 0 warnings",
		},
		"data disks":         {SelfManaged().Set(Pool, "spec.template.dataDisks", "["+repeat(many, "{nameSuffix: d#, diskSizeGB: 8},")+"]").YAML(), "left out"},
		"embedded resources": {embedded(func(int) int { return 0 }).YAML(), "0 errors and 0 warnings"},
		"missing owners":     {embedded(func(i int) int { return i + 1 }).YAML(), "0 errors and 20000 warnings"},
		"unknown fields":     {SelfManaged().Set(Pool, "spec.strategy", "{"+repeat(many, "key#: 1,")+"}").YAML(), "20000 errors and 0 warnings in 8 objects; 0 skipped; too many to list, 19000 left out"},
		"waivers":            {SelfManaged().SetText(Pool, Waive, repeat(many, "rule-#=why;")).YAML(), "0 errors and 20000 warnings"},
		"one line":           {`{"kind": "List", "items": [` + repeat(many/2, identity) + `{}]}`, "30000 errors"},
	} {
		t.Run(name, func(t *testing.T) {
			g, dir := NewWithT(t), t.TempDir()
			input, policy := filepath.Join(dir, "input.yaml"), Manifest{}.WithPolicy("wide", "/subscriptions/*").YAML()
			g.Expect(os.WriteFile(input, []byte(c.input), 0o600)).To(Succeed())
			g.Expect(capped(t, strings.NewReader(policy), "validate", "--policy", "-", input)).To(And(MatchRegexp("^exit status [01]"), ContainSubstring(c.want)))
			g.Expect(capped(t, nil, "validate", "--old", input, input)).To(HavePrefix("exit status 0\n0 errors"))
			g.Expect(capped(t, nil, "ids", "--output", "tree", input)).To(HavePrefix("exit status 0"))
		})
	}
}
