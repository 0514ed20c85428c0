package topology_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/app/output"
	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/check/rule"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	. "github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

const (
	inTemplate  = "/spec/template/spec"
	deployments = "spec.topology.workers.machineDeployments"
	pools       = "spec.topology.workers.machinePools"
	wrongType   = "use the ID of a Microsoft.Compute/diskEncryptionSets"
)

var (
	vault = ID(Home, armid.KeyVault)
	// keyed writes a disk's key from a patch, given the operation's value.
	keyed = func(value string) Manifest {
		return Fleet().WithPatch(Template, "{op: add, path: "+inTemplate+"/osDisk/managedDisk/diskEncryptionSet, "+value+"}")
	}
)

func findings(t *testing.T, m Manifest) []output.Finding {
	t.Helper()
	return Validate(t, m.YAML(), "", feature.Defaults()).Findings
}

func TestAFindingPointsAtItsSource(t *testing.T) {
	const patch = "spec.patches[4].definitions[0].jsonPatches[0]"
	withObject := func(m Manifest) Manifest {
		return m.Set(Class, "spec.variables[6]", "{name: keys, required: false, schema: {openAPIV3Schema: {type: object, default: {}, properties: {os: {type: object, properties: {id: {type: string}}}}}}}")
	}
	disks := func(key string) string {
		return "{nameSuffix: " + strings.ToLower(key[len(key)-3:]) + ", diskSizeGB: 32, managedDisk: {storageAccountType: Premium_LRS, diskEncryptionSet: {id: " + key + "}}}"
	}
	good := strings.TrimSuffix(ID(Home, armid.DiskEncryptionSet), "one")
	Run(t, nil, Table{
		"arm-id-type": {
			Error(Fleet().WithVariable("diskKey", vault), wrongType),
			Error(Fleet().Set(Cluster, deployments+"[0].variables.overrides[0]", "{name: diskKey, value: "+vault+"}"), wrongType).At(deployments + "[0].variables.overrides[0].value"),
			Error(Fleet().WithVariable("diskKey", good+"one").Set(Cluster, "spec.topology.controlPlane.variables.overrides[0]", "{name: diskKey, value: "+vault+"}"), wrongType).
				At("spec.topology.controlPlane.variables.overrides[0].value"),
			Error(Fleet().Set(Class, "spec.variables[3].schema.openAPIV3Schema.default", vault), wrongType),
			Error(withObject(keyed("valueFrom: {variable: keys.os}")).WithVariable("keys", "{os: {id: "+vault+"}}"), wrongType).At(Variables + "[2].value.os.id"),
			Error(withObject(keyed(`valueFrom: {template: "{{ toJson .keys.os }}"}`)).WithVariable("keys", "{os: {id: "+vault+"}}"), wrongType).At(Variables + "[2].value.os.id"),
			Error(keyed("value: {id: "+vault+"}"), wrongType).At(patch + ".value.id"),
			Error(keyed(`valueFrom: {template: "{{ if .region }}id: `+vault+`{{ end }}"}`), wrongType).At(patch + ".valueFrom.template"),
			Error(Fleet().SetText(Template, TemplateDiskKey, vault), wrongType),

			// The last operation counts, and items keep their sources when others are put before them.
			Clean(keyed("value: {id: "+vault+"}").WithPatch(Template, "{op: replace, path: "+inTemplate+"/osDisk/managedDisk/diskEncryptionSet/id, value: "+good+"one}")),
			Error(Fleet().WithPatch(Template, "{op: add, path: "+inTemplate+"/dataDisks/-, value: "+disks(vault)+"}").
				WithPatch(Template, "{op: add, path: "+inTemplate+"/dataDisks/0, value: "+disks(good+"two")+"}").
				WithPatch(Template, "{op: add, path: "+inTemplate+"/dataDisks/-, value: "+disks(good+"six")+"}"), wrongType).
				At(patch + ".value.managedDisk.diskEncryptionSet.id"),
			Error(Fleet().WithPatch(Template, "{op: add, path: "+inTemplate+"/dataDisks/0, value: "+disks(good+"two")+"}").
				Set(Class, "spec.controlPlane.machineInfrastructure", "null").Set(Class, "spec.patches[2].definitions[0].selector.matchResources.controlPlane", "null").
				Set(Template, "spec.template.spec.dataDisks[0]", disks(vault)), wrongType).At("spec.template.spec.dataDisks[0].managedDisk.diskEncryptionSet.id").
				Despite("capi-webhook", "schema-required"),
		},
		"network-range": {
			Error(Fleet().WithVariable("network", "{nodes: 10.9.0.0/24}"), "is not inside the network").At(Variables + "[2].value.nodes"),
			// The patch's own subnet is right for every other network.
			Error(Fleet().WithVariable("network", "{range: 10.4.16.0/20, nodes: 10.4.16.0/24}"), "10.4.0.0/24").At(Variables + "[2].value.range"),
		},
		"aso-value": {
			Error(ASOFleet().WithVariable("mode", "Systm"), `did you mean "System"?`).
				And(rule.Warning, "aks-system-pool-missing", Variables+"[1].value", "no pool"),
		},
		"aks-max-pods": {
			Error(ASOFleet().WithVariable("maxPods", "9000"), "9000"),
		},
		"cluster-name": {
			Clean(Fleet().Set(Cluster, "metadata.name", strings.Repeat("a", 38))),
			Error(Fleet().Set(Cluster, "metadata.name", strings.Repeat("a", 39)), "(45 characters) cannot name an AzureCluster"),
		},
		"schema-unknown-field": {
			Error(Fleet().WithPatch(Template, "{op: add, path: "+inTemplate+"/vmsize, value: Standard_D2s_v5}"), `did you mean "vmSize"?`).At(patch + ".value"),
			Error(Fleet().Set(Template, "spec.template.spec.vmsize", "large"), `did you mean "vmSize"?`),
		},
	})
}

// A template gets numbers as float64, which Go prints with an exponent from a million on.
func TestANumberOfAnySizeIsTracedToItsVariable(t *testing.T) {
	multiplied := Fleet().
		Set(Class, "spec.variables[6]", "{name: copies, required: false, schema: {openAPIV3Schema: {type: integer, default: 1}}}").
		WithPatch(Template, "{op: add, path: "+inTemplate+`/osDisk/diskSizeGB, valueFrom: {template: "{{ mul .copies .diskSize }}"}}`)
	Run(t, nil, Table{
		"os-disk": {
			Clean(multiplied.WithVariable("diskSize", "400")),
			Error(multiplied.WithVariable("diskSize", "4000"), "4000").At(Variables + "[2].value"),
			Error(multiplied.WithVariable("diskSize", "4000000"), "4000000").At(Variables + "[2].value"),
		},
	})
}

func TestAFindingSaysWhatItsSourceBecame(t *testing.T) {
	found := findings(t, Fleet().WithVariable("diskKey", vault))
	g := NewWithT(t)
	g.Expect(found).To(HaveLen(1))
	g.Expect(found[0].Rendered).To(Equal(&output.Rendered{Kind: Template, Field: TemplateDiskKey}))
	g.Expect(found[0].Related).To(ConsistOf(HaveField("Field", "spec.patches[2].definitions[0].jsonPatches[0].valueFrom.template")))
}

func TestAMistakeInAClassIsReportedOnce(t *testing.T) {
	fleet := func(m Manifest) Manifest {
		for i := range 20 {
			m = m.WithCluster(fmt.Sprint("cluster-", i))
		}
		return m
	}
	composed := keyed(`valueFrom: {template: "id: /subscriptions/{{ .subscription }}/resourceGroups/{{ .group }}/providers/Microsoft.KeyVault/vaults/keys"}`)
	Run(t, nil, Table{"arm-id-type": {
		Error(fleet(keyed("value: {id: "+vault+"}")), "for 21 Clusters").On(Class, "spec.patches[4].definitions[0].jsonPatches[0].value.id"),
		Error(fleet(Fleet().SetText(Template, TemplateDiskKey, vault)), "for 21 Clusters").On(Template, TemplateDiskKey),
		Error(fleet(composed), "for 21 Clusters").On(Class, "spec.patches[4].definitions[0].jsonPatches[0].valueFrom.template"),
		// A Cluster's own mistake is reported for each.
		Error(Fleet().WithVariable("diskKey", vault).WithCluster("lyra"), wrongType).At(Variables+"[2].value").And(rule.Error, "", Variables+"[2].value", wrongType),
	}})
}

func TestAFingerprintSurvivesReorderedVariables(t *testing.T) {
	first := Fleet().WithVariable("diskKey", vault).WithVariable("region", "northeurope")
	second := Fleet().WithVariable("region", "northeurope").WithVariable("diskKey", vault)
	NewWithT(t).Expect(findings(t, first)[0].Fingerprint).To(Equal(findings(t, second)[0].Fingerprint))
}

func TestOnlyAPlaceholderThatMayStayGetsAWarning(t *testing.T) {
	alone := Fleet().Without(Cluster)
	const subscription = "spec.template.spec.subscriptionID"
	Clean(alone).Despite("not-checked").Check(t, "")
	Warning(alone.Set(Class, "spec.patches[0].enabledIf", `"{{ .on }}"`), "a ClusterClass patch may replace").On(ClusterTemplate, subscription).Despite("not-checked").Check(t, "subscription-id")
	Error(Fleet().Set(Class, "spec.patches[0].enabledIf", `"false"`), `"SET_BY_PATCH" is not a subscription ID`).On(ClusterTemplate, subscription).Check(t, "subscription-id")
}
