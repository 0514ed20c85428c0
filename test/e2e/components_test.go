//go:build e2e && docker

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/capz-armguard/armguard/internal/arm/asokinds"
	"github.com/capz-armguard/armguard/internal/arm/crdpattern"
	"github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/moddir"
)

// This file has what is installed in a kind cluster.

// prepareForKind lets clusterctl install cert-manager, and keeps the nodes in the lab's network. It returns their image.
func (l *lab) prepareForKind(t *testing.T) string {
	t.Helper()
	t.Setenv("KIND_EXPERIMENTAL_DOCKER_NETWORK", l.name)
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		t.Setenv(name, "") // kind would pass it on.
	}
	var module moddir.Module
	found := l.must("", "go", "-C", filepath.Join(l.root, "hack", "tools", "cert-manager"), "mod", "download", "-json", "github.com/cert-manager/cert-manager")
	l.Expect(json.Unmarshal([]byte(found), &module)).To(Succeed())
	manifest := l.write(filepath.Join("cert-manager", module.Version, "cert-manager.yaml"), l.renderCertManager(module))
	l.configure(fmt.Sprintf(`cert-manager: {url: %q, version: %s}
CLUSTER_TOPOLOGY: "true"
EXP_RUNTIME_SDK: "true"
ARMGUARD_RUNTIME_HOOKS: "true"`, manifest, module.Version))
	return strings.TrimSpace(l.must("", filepath.Join(l.root, "hack", "kind", "node-image.sh")))
}

// renderCertManager puts the chart together as cert-manager's own release does.
func (l *lab) renderCertManager(module moddir.Module) string {
	dir := filepath.Join(module.Dir, "deploy", "charts", "cert-manager")
	values, err := common.ReadValuesFile(filepath.Join(dir, "values.yaml"))
	l.Expect(err).NotTo(HaveOccurred())
	c := &chart.Chart{Metadata: &chart.Metadata{Name: "cert-manager", Version: module.Version, AppVersion: module.Version}, Values: values}
	for _, pattern := range []string{filepath.Join(dir, "templates", "*.[ty]*l"), filepath.Join(module.Dir, "deploy", "crds", "*.yaml")} {
		files, _ := filepath.Glob(pattern) // The patterns are well-formed.
		for _, file := range files {
			c.Templates = append(c.Templates, &common.File{Name: "templates/" + filepath.Base(file), Data: []byte(l.read(file))})
		}
	}
	own, err := common.ReadValues([]byte(`
image: {repository: example.com/cert-manager-controller, tag: e2e}
extraArgs: [--leader-elect=false]
webhook: {image: {repository: example.com/cert-manager-webhook, tag: e2e}}
cainjector: {image: {repository: example.com/cert-manager-cainjector, tag: e2e}, extraArgs: [--leader-elect=false]}
startupapicheck: {enabled: false}`))
	l.Expect(err).NotTo(HaveOccurred())
	input, err := util.ToRenderValues(c, own, common.ReleaseOptions{Name: "cert-manager", Namespace: "cert-manager", IsInstall: true}, nil)
	l.Expect(err).NotTo(HaveOccurred())
	rendered, err := engine.Render(c, input)
	l.Expect(err).NotTo(HaveOccurred())
	documents := []string{"apiVersion: v1\nkind: Namespace\nmetadata: {name: cert-manager}"}
	for _, name := range slices.Sorted(maps.Keys(rendered)) {
		if strings.Contains(rendered[name], "kind:") {
			documents = append(documents, strings.TrimPrefix(strings.TrimSpace(rendered[name]), "---\n"))
		}
	}
	return strings.Join(documents, "\n---\n")
}

// install runs clusterctl init. Of ASO and the kubeadm providers there are only the CRDs, which convert nothing.
func (k *kind) install() {
	capi, err := moddir.Find(k.ctx, moddir.CAPI)
	k.Expect(err).NotTo(HaveOccurred())
	var crds fixture.Manifest
	ofCAPZ := crdpattern.Parse(asokinds.Known().InstalledByCAPZ)
	for _, dir := range []string{
		filepath.Join(k.tool("aso-manifests"), "crds"),
		filepath.Join(capi.Dir, "bootstrap", "kubeadm", "config", "crd", "bases"),
		filepath.Join(capi.Dir, "controlplane", "kubeadm", "config", "crd", "bases"),
	} {
		files, _ := filepath.Glob(filepath.Join(dir, "*.yaml")) // The pattern is well-formed.
		for _, file := range files {
			crd := fixture.Manifest{}.Add(strings.TrimPrefix(k.read(file), "---\n")).Objects[0]
			group, _, _ := unstructured.NestedString(crd.Object, "spec", "group")
			name, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
			if strings.HasSuffix(group, "x-k8s.io") || ofCAPZ.Matches(group+"/"+name) {
				crd.SetLabels(map[string]string{"clusterctl.cluster.x-k8s.io": ""})
				crds.Objects = append(crds.Objects, crd)
			}
		}
	}
	k.m.kubectl(crds.YAML(), "create", "--filename", "-")
	k.initialize(k.kubeconfig, "--infrastructure", "azure:"+k.infrastructure.version, "--wait-providers")
	k.run(version)
}
