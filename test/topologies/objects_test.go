//go:build topologies

package topologies

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph/object"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/moddir"
	"github.com/capz-armguard/armguard/internal/testkit/upstream"
)

const healthCheck = `
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata: {name: nodes}
spec:
  clusterName: atlas
  selector: {matchLabels: {pool: web}}
  checks: {nodeStartupTimeoutSeconds: 600, unhealthyNodeConditions: [{type: Ready, status: Unknown, timeoutSeconds: 300}]}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: web}
spec:
  clusterName: atlas
  replicas: 2
  selector: {matchLabels: {pool: web}}
  rollout: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}}
  machineNaming: {template: "web-{{ .random }}"}
  template:
    metadata: {labels: {pool: web}}
    spec:
      clusterName: atlas
      version: v1.32.4
      deletion: {nodeDrainTimeoutSeconds: 60}
      bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: fleet}}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureMachineTemplate, name: atlas-vm}`

// originals are Cluster API's objects of both versions: our own in v1beta2, and those of CAPZ's flavors in v1beta1.
func originals(t *testing.T) []*unstructured.Unstructured {
	t.Helper()
	flavors := upstream.Flavors(t)
	m := SelfManaged().Join(Fleet().Without(Cluster)).Join(ASOFleet().Without(Cluster)).Add(healthCheck)
	for _, name := range []string{"", "-machinepool", "-clusterclass"} {
		m = m.Add(flavors["templates/cluster-template"+name+".yaml"])
	}
	return slices.DeleteFunc(m.Objects, func(obj *unstructured.Unstructured) bool {
		return !slices.Contains(object.CAPIKinds, object.KindOf(obj))
	})
}

func pathsIn(value any, path *fieldpath.Path) []*fieldpath.Path {
	paths := []*fieldpath.Path{path}
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			paths = append(paths, pathsIn(value[name], path.Key(name))...)
		}
	case []any:
		for i, item := range value {
			paths = append(paths, pathsIn(item, path.Index(i))...)
		}
	}
	return paths
}

func TestClusterAPIsOwnObjectsGetTheVerdictOfTheRealWebhooks(t *testing.T) {
	random, namespace := rand.New(rand.NewPCG(*seed, 0)), newNamespace(t)
	values := []string{"null", "null", "null", `""`, "{}", "[]", "0", "2", "-1", "true", "other", "Not_Valid!", "v1.33.0", "50%", "{unknown: 1}"}
	refused, count := 0, 0
	for _, original := range originals(t) {
		base := Manifest{Objects: []*unstructured.Unstructured{original}}.In(namespace)
		paths := pathsIn(original.Object["spec"], fieldpath.New("spec"))
		for range 15 + len(paths) {
			path, value := pick(random, paths...).String(), pick(random, values...)
			if strings.HasSuffix(path, "[kind]") && value != "null" {
				continue // The object would no longer be Azure's.
			}
			m := base.Set(original.GetKind(), path, value)
			refusal := ""
			if err := strict.Create(t.Context(), m.Get(original.GetKind()), client.DryRunAll); err != nil {
				refusal = err.Error()
				refused++
			}
			count++
			// The identity shows that the file is about Azure.
			compareVerdicts(t, m.Join(SelfManaged().Only(Identity)), Manifest{}, refusal, fmt.Sprintf("%s %s with %s: %s", original.GetAPIVersion(), original.GetKind(), path, value))
		}
	}
	t.Logf("%d of %d objects were refused", refused, count)
	NewWithT(t).Expect(refused).To(And(BeNumerically(">", count/5), BeNumerically("<", count*9/10)))
}

func TestCAPZsPublishedRKE2ClassIsRefused(t *testing.T) {
	const name = "templates/cluster-template-clusterclass-rke2.yaml"
	g := NewWithT(t)
	g.Expect(upstream.Files(t, moddir.CAPZ, name)[name]).NotTo(ContainSubstring("variables:"))
	class := Manifest{}.Add(upstream.Flavors(t)[name]).In(newNamespace(t)).Get(Class)
	g.Expect(strict.Create(t.Context(), class, client.DryRunAll)).To(MatchError(ContainSubstring("variable with name subscriptionID cannot be found")))
}
