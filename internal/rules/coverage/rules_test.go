package coverage_test

import (
	"testing"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/rules/coverage"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	. "github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

const (
	capz = "infrastructure.cluster.x-k8s.io/"
)

func topology(name, class string) Manifest {
	m := Manifest{}.Add("{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: " + name + "}}")
	return m.Set(Cluster, "spec.topology", "{version: v1.33.2, classRef: {name: "+class+"}}")
}

func class(name, infrastructure string) Manifest {
	m := Manifest{}.Add("{apiVersion: cluster.x-k8s.io/v1beta2, kind: ClusterClass, metadata: {name: " + name + "}}")
	return m.Set("ClusterClass", "spec.infrastructure.templateRef", "{apiVersion: "+capz+"v1beta1, kind: "+infrastructure+", name: base}").
		Set("ClusterClass", "spec.patches", "[{name: region}]")
}

func TestRules(t *testing.T) {
	group := Manifest{}.WithResourceGroup("landing", "zone")
	vault := func(name string) Manifest {
		return Manifest{}.AddASO("keyvault/Vault", name, "{location: northeurope, owner: {armId: "+GroupID(Home, "common")+"}}").Set("Vault", "apiVersion", "keyvault.azure.com/v20300101")
	}
	external := func(extensions string) Manifest {
		return Fleet().Set(Class, "spec.patches[4]", "{name: outside, external: "+extensions+"}")
	}
	sized := func(template string) Manifest {
		m := Fleet().WithPatch(Template, "{op: add, path: /spec/template/spec/vmSize}")
		return m.SetText(Class, m.Path+".valueFrom.template", template)
	}
	const inner = "{apiVersion: resources.azure.com/v1api20200601, kind: ResourceGroup, metadata: {name: inner}}"
	holder := func(path, value string) Manifest {
		return Manifest{}.Add("{apiVersion: example.com/v1, kind: Stack, metadata: {name: all}}").Set("Stack", path, value)
	}
	release := func(chart, values string) Manifest {
		return Manifest{}.Add("{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: shop}}").
			Set("Application", "spec", "{source: {chart: "+chart+", helm: {valuesObject: "+values+"}}}")
	}
	named := SelfManaged().SetText(AzureCluster, "spec.resourceGroup", "${GROUP}")
	wrongKey := SelfManaged().SetText(Pool, PoolDiskKey, ID(Home, armid.KeyVault))

	Run(t, coverage.Rules(), Table{
		"not-checked": {
			Clean(SelfManaged()),
			Clean(group.Set("ResourceGroup", "spec.tags", "{team: a}")),
			Clean(group.AddASO("network/NatGateway", "out", "{owner: {name: landing}, publicIpAddresses: [{reference: {armId: "+ID(Home, armid.PublicIP)+"}}]}")),
			Warning(vault("keys"), "has no schema of Vault v20300101, so its fields were not checked; give its CRD with --crds"),
			Warning(vault("keys").Join(vault("certificates")), "were not checked, here and in 1 more"),
			Warning(Manifest{}.AddASO("keyvault/Valut", "keys", "{}"), `has no kind "Valut" in keyvault.azure.com, so it was not checked; did you mean "Vault"?`).At("kind"),
			Warning(ASOManaged().Only(ASOCluster).Set(ASOCluster, "spec.resources[0].apiVersion", "resources.azure.org/v1"), "is not ASO's was not checked"),
			Warning(SelfManaged().Set(Pool, "apiVersion", capz+"v1beta2"), "armguard does not know AzureMachinePool v1beta2, so it was not checked"),
			Warning(SelfManaged().Set(Pool, "kind", "AzureBareMetalPool"), "does not know AzureBareMetalPool").On("AzureBareMetalPool", "kind"),

			Warning(topology("a", "elsewhere").Join(topology("b", "elsewhere")), "ClusterClass default/elsewhere is not known, so this topology was not rendered, here and in 1 more"),
			Warning(Fleet().Without(Cluster), "what the patches make of the class's templates was not checked").On(Class, "spec.patches"),
			Warning(external("{generatePatchesExtension: generate.platform}").WithCluster("lyra"), `the patch "outside" is made by an extension, so the class's Clusters were not rendered, here and in 1 more`).
				On(Class, "spec.patches[4].external"),
			Clean(external("{generatePatchesExtension: no-patches.armguard, validateTopologyExtension: validate-topology.armguard}")),
			Warning(Fleet().Without(Template), "AzureMachineTemplate default/fleet-vm is not known").On(Class, "spec.controlPlane.machineInfrastructure.templateRef.name").
				And(rule.Warning, "", "", "fleet-vm is not known").On(Class, "spec.workers.machineDeployments[0].infrastructure.templateRef.name"),
			Clean(Fleet().Without(BootstrapTemplate, "KubeadmControlPlaneTemplate")),
			Warning(sized("{{ range 9000000000 }}{{ end }}"), "the AzureMachineTemplate was not rendered, since the template was not run: it would take too much time or memory"),
			Warning(sized("{{ randInt 1 9 }}"), "randInt gives another result each time"),
			Warning(sized(`[&a "{{ repeat 100000 "a" }}", {{ repeat 20000 "*a," }}]`), "too much time or memory"),
			Warning(Fleet().WithVariable("diskKey", `"${KEY}"`), "it depends on a variable that is not filled in").On(Class, "spec.patches[2].enabledIf").Despite("unfilled-variable"),
			Clean(class("base", "AWSClusterTemplate").Join(topology("a", "base"))),
			Clean(topology("a", "aws-quick-start")),
			Clean(topology("a", "base").Add("{apiVersion: " + capz + "v1beta2, kind: AWSClusterTemplate, metadata: {name: base}}")),

			Warning(holder("spec.parts[0]", inner), "Azure objects inside a Stack were not checked"),
			Warning(holder("data.text", `"`+inner+`"`), "Azure objects inside a Stack were not checked"),
			Clean(holder("spec.target", "{apiVersion: resources.azure.com/v1api20200601, kind: ResourceGroup, name: inner}")),
			Clean(holder("spec.link", "https://portal.azure.com/v1")),
		},
		// Kustomizations, charts and templates need files with names, and are in the scripts of the command line.
		"not-rendered": {
			Clean(release("azuredisk-csi-driver", "{replicas: 2}")),
			Warning(release("landing", "{subscriptionID: "+Home+"}"), "this Application was not fully rendered"),
		},
		"unfilled-variable": {
			Clean(SelfManaged().SetText(Pool, "spec.additionalTags.note", "${LEFT_ALONE}")),
			Clean(SelfManaged().SetText(ControlPlane, "spec.kubeadmConfigSpec.preKubeadmCommands[0]", "${HOME}/run")),
			Clean(group.Set("ResourceGroup", "spec.managedBy", "$Default")),
			Clean(topology("$NAME", "aws-quick-start")),
			Warning(named, "the variable ${GROUP} is not filled in; add --substitute"),
			Warning(named.SetText(Pool, "spec.template.vmSize", "${GROUP:=a}"), "${GROUP} is not filled in, here and in 1 more").On(AzureCluster, "spec.resourceGroup"),
			Warning(SelfManaged().SetText(AzureCluster, "spec.subscriptionID", "$SUBSCRIPTION"), "the variable $SUBSCRIPTION is"),
			Warning(SelfManaged().SetText(Pool, PoolDiskKey, "/subscriptions/$(sub)/x"), "the variable $(sub) is"),
			Warning(SelfManaged().SetText(Pool, "spec.location", "{{ .Values.region }}"), "the variable {{ .Values.region }} is"),
			Warning(SelfManaged().SetText(Pool, "spec.template.osDisk.diskSizeGB", "${SIZE}"), "${SIZE}"),
			Warning(SelfManaged().SetText(MachinePool, "spec.failureDomains[0]", "ZONE"), "${ZONE}").Replacing("\n  - ZONE", " [${ZONE}]").At("spec.failureDomains[0]"),

			// What does not follow from the variable is still an error.
			Warning(wrongKey.SetText(Pool, "spec.template.osDisk.diskSizeGB", "${SIZE}"), "${SIZE}").And(rule.Error, "arm-id-type", PoolDiskKey, "vaults"),
			Warning(SelfManaged().Set(Pool, "spec.replicas", `"${COUNT}"`), "${COUNT}").And(rule.Error, "schema-unknown-field", "spec.replicas", "no field"),
			Warning(SelfManaged().Set(Pool, "spec.location", "westus").SetText(AzureCluster, "spec.resourceGroup", "${GROUP}"), "${GROUP}").
				And(rule.Error, "pool-region", "", "the pool is in").On(Pool, "spec.location"),
			Warning(SelfManaged().Set(Template, "spec.template.spec.vmSize", "Standard_B4ms").SetText(Template, "spec.template.spec.sshPublicKey", "${KEY}"), "${KEY}").
				Since(SelfManaged().SetText(Template, "spec.template.spec.sshPublicKey", "${KEY}")).And(rule.Error, "immutable", "spec.template.spec", "cannot change"),
		},
	})
}

func TestAVariableHidesNothingFromAPolicy(t *testing.T) {
	m := Manifest{}.WithCredential("aso-credential", Home).WithPolicy("team", GroupID(Home, "team-*")).Set(Policy, "spec.allowedLocations", "[westus]").
		WithResourceGroup("landing", "x").SetText("ResourceGroup", "spec.azureName", "${TEAM}-rg")
	Warning(m, "${TEAM}").
		And(rule.Warning, "policy-scope", "spec.azureName", "(this rests on a variable that is not filled in)").
		And(rule.Error, "policy-location", "spec.location", "does not allow the region").
		Check(t, "unfilled-variable")
}

func TestWhatKubectlIgnoresIsReported(t *testing.T) {
	m := Manifest{}.Add("{apiVersion: v1, kind: ConfigMap}").WithResourceGroup("landing", "zone")
	Warning(m, "kubectl ignores what follows this end of a document").On("Document", "").
		Replacing("---\napiVersion: resources", "...\napiVersion: resources").Check(t, "not-checked")
}
