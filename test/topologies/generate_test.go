//go:build topologies

package topologies

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/upstream"
)

const (
	inTemplate  = "/spec/template/spec"
	deployments = "spec.topology.workers.machineDeployments"
	pools       = "spec.topology.workers.machinePools"
	planeKind   = "KubeadmControlPlaneTemplate"
)

// edit is one change to a Cluster. Most of its values are right.
type edit struct {
	// Either variable or path is set.
	variable, path string
	values         []string
}

func (e edit) apply(random *rand.Rand, m Manifest) (changed Manifest, description string) {
	value := pick(random, e.values...)
	if e.variable != "" {
		return m.WithVariable(e.variable, value), e.variable + ": " + value
	}
	return m.Set(Cluster, e.path, value), e.path + ": " + value
}

// family is a class with the edits that its Clusters get.
type family struct {
	name  string
	base  Manifest
	edits []edit
	count int
}

func fleetEdits() []edit {
	key := ID(Home, armid.DiskEncryptionSet)
	return []edit{
		{variable: "region", values: []string{"westeurope", "eastus2", "5"}},
		{variable: "group", values: []string{"one", "Team_A.prod", "null"}},
		{variable: "diskKey", values: []string{key, key, ID(Home, armid.KeyVault), `""`}},
		{variable: "diskSize", values: []string{"30", "1024", "128", "0", "4096", "large"}},
		{variable: "network", values: []string{"{nodes: 10.4.32.0/24}", "{range: 10.0.0.0/8}", "{}", "{nodes: 10.9.0.0/24}", "{nodes: 10.4.0.0/16}", "{nodes: wide}", "{node: x}"}},
		{path: "spec.topology.version", values: []string{"1.33.1", "v1.31.0", "v1.34.0-rc.1", "v1.33"}},
		{path: "spec.topology.controlPlane", values: []string{"{replicas: 3}", "{replicas: 1, metadata: {labels: {tier: gold}}}", "{replicas: 2}", "{variables: {overrides: [{name: diskKey, value: " + key + "}]}}"}},
		{path: deployments + "[1]", values: []string{
			"{class: general, name: batch, failureDomain: '2'}", "{class: general, name: b, variables: {overrides: [{name: diskSize, value: 512}]}}",
			"{class: general, name: a-name-that-is-long-enough-to-be-cut-off-by-cluster-api-itself}", "{class: general, name: web}", "{class: gpu, name: gpu}",
		}},
		{path: "spec.clusterNetwork", values: []string{"{pods: {cidrBlocks: [192.168.0.0/16]}}", "{apiServerPort: 443}", "{pods: {cidrBlocks: [none]}}"}},
	}
}

// elaborate has what the plain fixture lacks: name templates, built-in variables, lists and sprig.
func elaborate() Manifest {
	template := func(m Manifest, kind, path, text string) Manifest {
		m = m.WithPatch(kind, "{op: add, path: "+inTemplate+path+"}")
		return m.SetText(Class, m.Path+".valueFrom.template", text)
	}
	m := Fleet().
		SetText(Class, "spec.infrastructure.naming.template", "{{ .cluster.name }}").
		SetText(Class, "spec.controlPlane.naming.template", "heads-{{ .random }}-{{ .cluster.name }}").
		SetText(Class, "spec.workers.machineDeployments[0].naming.template", "{{ .cluster.name }}-md-{{ .machineDeployment.topologyName }}").
		Set(Class, "spec.workers.machineDeployments[0].metadata.labels.kind", "general").
		WithPatch(Template, "{op: add, path: "+inTemplate+"/dataDisks/-, value: {nameSuffix: last, diskSizeGB: 32, lun: 5}}").
		WithPatch(Template, "{op: add, path: "+inTemplate+"/dataDisks/0, value: {nameSuffix: first, diskSizeGB: 16, lun: 4}}").
		WithPatch(Template, "{op: add, path: "+inTemplate+"/networkInterfaces/0/subnetName, value: agents}").
		WithPatch(planeKind, "{op: add, path: "+inTemplate+"/kubeadmConfigSpec/preKubeadmCommands/-, valueFrom: {variable: builtin.controlPlane.machineTemplate.infrastructureRef.name}}").
		WithPatch(planeKind, "{op: add, path: "+inTemplate+"/version, value: v1.20.0}")
	m = template(m, ClusterTemplate, "/additionalTags", `{{ dict "cluster" .builtin.cluster.name "version" (.builtin.cluster.topology.version | trimPrefix "v") "disk" (toString .diskSize) | toJson }}`)
	m = template(m, Template, "/additionalTags", "{{- range $key, $value := .builtin.machineDeployment.metadata.labels }}\n{{ $key | base }}: {{ $value | quote }}{{ end }}\nname: {{ .builtin.machineDeployment.name }}")
	return template(m, BootstrapTemplate, "/postKubeadmCommands", `["{{ .builtin.machineDeployment.bootstrap.configRef.name }}", "{{ .builtin.machineDeployment.replicas }}", "{{ .missing }}"]`)
}

// brokenClasses are refused by Cluster API's webhook, or stop its controller.
func brokenClasses() []Manifest {
	patched := func(kind, operation string) Manifest { return Fleet().WithPatch(kind, operation) }
	return []Manifest{
		patched(Template, "{op: add, path: "+inTemplate+"/image/id, value: x}"),
		patched(Template, "{op: replace, path: "+inTemplate+"/failureDomain, value: '1'}"),
		patched(Template, "{op: add, path: "+inTemplate+"/subnetName, value: agents}"),
		patched(Template, "{op: add, path: "+inTemplate+"/vmsize, value: large}"),
		patched(Template, "{op: add, path: "+inTemplate+"/capacityReservationGroupID, valueFrom: {variable: diskKey}}"),
		patched(Template, "{op: add, path: "+inTemplate+"/vmSize, valueFrom: {variable: size}}"),
		patched(Template, `{op: add, path: `+inTemplate+`/vmSize, valueFrom: {template: "{{ upper .size }}"}}`),
		patched(Template, "{op: remove, path: "+inTemplate+"/dataDisks/0}"),
		patched(ClusterTemplate, "{op: add, path: "+inTemplate+"/networkSpec/subnets/-, value: {name: more, role: worker}}"),
		patched(ClusterTemplate, "{op: remove, path: "+inTemplate+"/identityRef}"),
		patched(BootstrapTemplate, "{op: add, path: "+inTemplate+"/users/-, value: {name: admin}}"),
		patched(planeKind, "{op: add, path: "+inTemplate+"/kubeadmConfigSpec/clusterConfiguration, value: {apiServer: {extraArgs: {v: '2'}}}}"),
		Fleet().Set(Class, "spec.patches[1].definitions[0].selector.matchResources.machineDeploymentClass.names[0]", "other"),
		Fleet().Set(Class, "spec.variables[4].schema.openAPIV3Schema.default", "small"),
		Fleet().Set(Class, "spec.kubernetesVersions", "[v1.33.1]"),
		Fleet().SetText(Class, "spec.infrastructure.naming.template", "{{ .cluster.name }}.azure"),
	}
}

func families(t *testing.T) []family {
	t.Helper()
	version := edit{path: "spec.topology.version", values: []string{"v1.33.1", "1.32.0", "v1.33"}}
	poolEdits := func(class string) []edit {
		return []edit{version, {path: pools + "[0].replicas", values: []string{"1", "5", "null"}}, {path: pools + "[0].failureDomains", values: []string{"['1', '2']"}}, {
			path:   pools + "[2]",
			values: []string{"{class: " + class + ", name: more, replicas: 1}", "{class: " + class + ", name: b2}", "{class: none, name: more}"},
		}}
	}
	published := upstream.Topologies(t)
	all := []family{
		{name: "fleet", base: Fleet(), edits: fleetEdits(), count: 60},
		{name: "elaborate", base: elaborate(), edits: fleetEdits(), count: 50},
		{name: "embedded", base: ASOFleet(), count: 35, edits: append(poolEdits("agents"),
			edit{variable: "region", values: []string{"westus3", "[]"}},
			edit{variable: "maxPods", values: []string{"30", "250", "few"}},
			edit{path: pools + "[0].variables.overrides", values: []string{"[{name: maxPods, value: 110}]", "[{name: mode, value: User}]", "[{name: size, value: 1}]"}},
		)},
		{name: "published", base: Manifest{}.Add(published["clusterclass"]), count: 15, edits: []edit{version, fleetEdits()[6]}},
		{name: "published AKS", base: Manifest{}.Add(published["aks-clusterclass"]), count: 20, edits: poolEdits("default-worker")},
		{name: "published ASO", base: Manifest{}.Add(published["aks-aso-clusterclass"]), count: 10, edits: poolEdits("default-worker")},
	}
	for i, base := range brokenClasses() {
		all = append(all, family{name: fmt.Sprint("broken ", i, " ", base.Path), base: base, edits: fleetEdits()[:1], count: 2})
	}
	return all
}
