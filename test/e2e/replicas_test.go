//go:build e2e && docker && linux

package e2e

import (
	"encoding/json"
	"slices"
	"strings"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/test/internal/cluster"
)

// This file has the checks on armguard's pods themselves.

// replicas returns the pods that are not on their way out.
func (k *kind) replicas() []corev1.Pod {
	var pods corev1.PodList
	k.Expect(json.Unmarshal([]byte(k.m.kubectl("", "get", "pods", "--namespace", namespace, "--output", "json")), &pods)).To(Succeed())
	return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
}

func (k *kind) expectNoRestart() {
	k.ExpectWithOffset(1, k.m.kubectl("", "get", "pods", "--namespace", namespace, "--output", "jsonpath={..restartCount}")).To(Equal("0 0"))
}

func (k *kind) expectReplicasOnBothNodes() {
	nodes := sets.New[string]()
	for _, pod := range k.replicas() {
		nodes.Insert(pod.Spec.NodeName)
	}
	k.ExpectWithOffset(1, sets.List(nodes)).To(ConsistOf(k.cluster+"-control-plane", k.cluster+"-worker"))
}

// installServiceMonitorKind creates a CRD without a schema. No Prometheus runs.
func (k *kind) installServiceMonitorKind() {
	crd := cluster.BareCRD(schema.GroupKind{Group: "monitoring.coreos.com", Kind: "ServiceMonitor"}, "v1")
	k.m.kubectl(fixture.Manifest{Objects: []*unstructured.Unstructured{crd}}.YAML(), "create", "--filename", "-")
}

// expectMetricsForPrometheus scrapes as the ServiceMonitor says, with the right that Prometheus usually has and without.
func (k *kind) expectMetricsForPrometheus() {
	monitor := func(path string) string {
		return k.m.kubectl("", "get", "servicemonitor/armguard", "--namespace", namespace, "--output", path)
	}
	selector := strings.TrimSuffix(monitor(`go-template={{range $k, $v := .spec.selector.matchLabels}}{{$k}}={{$v}},{{end}}`), ",")
	address := k.m.kubectl("", "get", "services", "--namespace", namespace, "--selector", selector, "--output",
		`jsonpath={.items[*].spec.clusterIP}:{.items[*].spec.ports[?(@.name=="`+monitor("jsonpath={.spec.endpoints[0].port}")+`")].port}`)
	url := monitor("jsonpath={.spec.endpoints[0].scheme}") + "://" + address + "/metrics"

	k.m.kubectl("", "create", "serviceaccount", "prometheus")
	k.m.kubectl("", "create", "clusterrole", "scraper", "--verb", "get", "--non-resource-url", "/metrics")
	k.m.kubectl("", "create", "clusterrolebinding", "scraper", "--clusterrole", "scraper", "--serviceaccount", "default:prometheus")
	scrape := func(account string) string {
		header := "Authorization: Bearer " + k.m.kubectl("", "create", "token", account)
		return k.must(header, "docker", "exec", "--interactive", k.cluster+"-control-plane", "curl", "--silent", "--show-error", "--insecure", "--header", "@-", url)
	}
	k.Expect(scrape("prometheus")).To(ContainSubstring("armguard_cache_resource_version"))
	k.Expect(scrape("default")).To(ContainSubstring("Authorization denied"))
}
