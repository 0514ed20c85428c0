//go:build topologies

package topologies

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/ruletest"
	"github.com/capz-armguard/armguard/test/internal/cluster"
)

// sample is one generated Cluster, with its class.
type sample struct {
	Manifest
	edits []string
	// refusal is why the real thing does not make the cluster.
	refusal string
}

func TestTheRealControllerMakesWhatIsRendered(t *testing.T) {
	made, refused := 0, 0
	for i, f := range families(t) {
		t.Run(f.name, func(t *testing.T) {
			base := f.base.In(newNamespace(t)).Set(Class, WatchLabel, cluster.CAPIWatchFilter).Set(Cluster, WatchLabel, cluster.CAPIWatchFilter)
			for _, s := range createSamples(t, rand.New(rand.NewPCG(*seed, uint64(i))), base, f) {
				if s.refusal == "" {
					s.refusal = awaitTopology(t, s.Get(Cluster))
				}
				compareVerdicts(t, s.Manifest, Manifest{}, s.refusal, fmt.Sprintf("%q", s.edits))
				if s.refusal == "" {
					made++
					compareObjects(t, s)
				} else {
					refused++
				}
			}
		})
	}
	t.Logf("%d Clusters were made, and %d refused", made, refused)
	NewWithT(t).Expect(made).To(BeNumerically(">=", 100))
	NewWithT(t).Expect(refused).To(BeNumerically(">=", 50))
}

func createSamples(t *testing.T, random *rand.Rand, base Manifest, f family) []sample {
	t.Helper()
	var errs []error
	for _, obj := range base.Without(Cluster).Objects {
		errs = append(errs, strict.Create(t.Context(), obj.DeepCopy()))
	}
	classErr := errors.Join(errs...)
	if classErr == nil {
		NewWithT(t).Eventually(func() string {
			return condition(t, base.Get(Class), clusterv1.ClusterClassVariablesReadyCondition)["status"]
		}).Should(Equal("True"))
	}
	samples := make([]sample, f.count)
	for i := range samples {
		s := sample{Manifest: base.Set(Cluster, "metadata.name", fmt.Sprint("cluster-", i))}
		for range min(i, 1+random.IntN(2)) {
			var description string
			s.Manifest, description = pick(random, f.edits...).apply(random, s.Manifest)
			s.edits = append(s.edits, description)
		}
		err := classErr
		if err == nil {
			err = strict.Create(t.Context(), s.Get(Cluster))
		}
		if err != nil {
			s.refusal = err.Error()
		}
		samples[i] = s
	}
	return samples
}

func fetch(t *testing.T, kind schema.GroupVersionKind, namespace, name string) *unstructured.Unstructured {
	t.Helper()
	obj := &unstructured.Unstructured{}
	obj.SetGroupVersionKind(kind)
	NewWithT(t).Expect(strict.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, obj)).To(Succeed())
	return obj
}

func inV1beta2(t *testing.T, obj *unstructured.Unstructured) *unstructured.Unstructured {
	t.Helper()
	return fetch(t, clusterv1.GroupVersion.WithKind(obj.GetKind()), obj.GetNamespace(), obj.GetName())
}

func condition(t *testing.T, obj *unstructured.Unstructured, name string) map[string]string {
	t.Helper()
	conditions, _, _ := unstructured.NestedSlice(inV1beta2(t, obj).Object, "status", "conditions")
	for _, item := range conditions {
		if fields := item.(map[string]any); fields["type"] == name {
			return map[string]string{"status": fmt.Sprint(fields["status"]), "reason": fmt.Sprint(fields["reason"]), "message": fmt.Sprint(fields["message"])}
		}
	}
	return nil
}

// awaitTopology returns why the controller has stopped, or "" once it has made everything. The Cluster is then paused.
func awaitTopology(t *testing.T, written *unstructured.Unstructured) (refusal string) {
	t.Helper()
	g := NewWithT(t)
	g.Eventually(func() bool {
		state := condition(t, written, clusterv1.ClusterTopologyReconciledCondition)
		refusal = ""
		if state["reason"] == clusterv1.ClusterTopologyReconciledFailedReason {
			refusal = state["message"]
		}
		if state["reason"] == clusterv1.ClusterTopologyReconciledClusterUpgradingReason {
			reportControlPlaneUp(t, written)
		}
		// These pass by themselves.
		isTransient := strings.Contains(refusal, "object has been modified") || strings.Contains(refusal, "not found") || strings.Contains(refusal, "timed out")
		return state["status"] == "True" || refusal != "" && !isTransient
	}).Should(BeTrue(), func() string { return fmt.Sprint(condition(t, written, clusterv1.ClusterTopologyReconciledCondition)) })
	g.Expect(strict.Patch(t.Context(), inV1beta2(t, written), client.RawPatch(types.MergePatchType, []byte(`{"spec": {"paused": true}}`)))).To(Succeed())
	return refusal
}

// reportControlPlaneUp stands in for its controller. Workers wait for that if they were not made along with it.
func reportControlPlaneUp(t *testing.T, written *unstructured.Unstructured) {
	t.Helper()
	ref, _, _ := unstructured.NestedStringMap(inV1beta2(t, written).Object, "spec", "controlPlaneRef")
	version := "v1beta2"
	if ref["apiGroup"] == object.CAPZGroup {
		version = "v1beta1"
	}
	plane := fetch(t, schema.GroupVersionKind{Group: ref["apiGroup"], Version: version, Kind: ref["kind"]}, written.GetNamespace(), ref["name"])
	wanted, _, _ := unstructured.NestedString(plane.Object, "spec", "version")
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"status": {"version": %q}}`, wanted))
	NewWithT(t).Expect(strict.Status().Patch(t.Context(), plane, patch)).To(Succeed())
}

// realNames follows the references from the Cluster to all that the controller has made.
func realNames(t *testing.T, written *unstructured.Unstructured, planeVersion string) graph.Names {
	t.Helper()
	names := graph.Names{}
	add := func(role object.Role, worker string, holder *unstructured.Unstructured, path ...string) {
		if name, _, _ := unstructured.NestedString(holder.Object, append(path, "name")...); name != "" {
			names[graph.Slot{Role: role, Worker: worker}] = graph.Name{Text: name}
		}
	}
	stored := inV1beta2(t, written)
	add(object.InfrastructureRole, "", stored, "spec", "infrastructureRef")
	add(object.ControlPlaneRole, "", stored, "spec", "controlPlaneRef")
	ref, _, _ := unstructured.NestedStringMap(stored.Object, "spec", "controlPlaneRef")
	plane := fetch(t, schema.GroupVersionKind{Group: ref["apiGroup"], Version: planeVersion, Kind: ref["kind"]}, stored.GetNamespace(), ref["name"])
	add(object.ControlPlaneMachinesRole, "", plane, "spec", "machineTemplate", "spec", "infrastructureRef")
	add(object.ControlPlaneMachinesRole, "", plane, "spec", "machineTemplate", "infrastructureRef")

	for _, workers := range []struct {
		kind, label               string
		self, bootstrap, machines object.Role
	}{
		{"MachineDeploymentList", clusterv1.ClusterTopologyMachineDeploymentNameLabel, object.DeploymentRole, object.DeploymentBootstrapRole, object.DeploymentMachinesRole},
		{"MachinePoolList", clusterv1.ClusterTopologyMachinePoolNameLabel, object.PoolRole, object.PoolBootstrapRole, object.PoolMachinesRole},
	} {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(clusterv1.GroupVersion.WithKind(workers.kind))
		NewWithT(t).Expect(strict.List(t.Context(), list, client.InNamespace(stored.GetNamespace()), client.MatchingLabels{clusterv1.ClusterNameLabel: stored.GetName()})).To(Succeed())
		for _, item := range list.Items {
			worker := item.GetLabels()[workers.label]
			add(workers.self, worker, &item, "metadata")
			add(workers.bootstrap, worker, &item, "spec", "template", "spec", "bootstrap", "configRef")
			add(workers.machines, worker, &item, "spec", "template", "spec", "infrastructureRef")
		}
	}
	return names
}

func compareObjects(t *testing.T, s sample) {
	t.Helper()
	g := NewWithT(t)
	unnamed := ruletest.Render(t, s.Manifest, nil)
	plane := unnamed.Find(graph.Slot{Role: object.ControlPlaneRole})
	g.Expect(plane).NotTo(BeNil(), "%q: %v %v", s.edits, unnamed.Gaps, unnamed.Failures)
	names := realNames(t, s.Get(Cluster), plane.Object.GetObjectKind().GroupVersionKind().Version)

	g.Expect(unnamed.Names()).To(HaveLen(len(names)), "%q", s.edits)
	for slot, name := range unnamed.Names() {
		g.Expect(names[slot].Text).To(MatchRegexp("^%s$", strings.Replace(name.Text, name.Suffix, "[a-z0-9]{5}", 1)))
	}
	for _, part := range ruletest.Render(t, s.Manifest, names).Nodes {
		var ours unstructured.Unstructured
		g.Expect(json.Unmarshal(part.GeneratedFrom.JSON, &ours.Object)).To(Succeed())
		theirs := fetch(t, ours.GroupVersionKind(), ours.GetNamespace(), ours.GetName())
		differences := append(missingFrom(theirs.Object["spec"], ours.Object["spec"], "spec"), missingFrom(theirs.GetLabels(), ours.GetLabels(), "labels")...)
		for _, entry := range theirs.GetManagedFields() {
			if entry.Manager == "capi-topology" && entry.APIVersion == ours.GetAPIVersion() {
				var sent map[string]map[string]any
				g.Expect(json.Unmarshal(entry.FieldsV1.Raw, &sent)).To(Succeed())
				differences = append(differences, unsent(sent["f:spec"], theirs.Object["spec"], ours.Object["spec"], "spec")...)
			}
		}
		g.Expect(differences).To(BeEmpty(), "%s of %q", ours.GetKind(), s.edits)
	}
}

// missingFrom lists what is rendered and not stored. A webhook may fill in or drop what is empty.
func missingFrom(stored, rendered any, path string) []string {
	var differences []string
	switch rendered := rendered.(type) {
	case nil:
	case map[string]string:
		for name, value := range rendered {
			differences = append(differences, missingFrom(stored.(map[string]string)[name], value, path+"."+name)...)
		}
	case map[string]any:
		fields, _ := stored.(map[string]any)
		for name, value := range rendered {
			differences = append(differences, missingFrom(fields[name], value, path+"."+name)...)
		}
	case []any:
		items, _ := stored.([]any)
		if len(items) != len(rendered) {
			return []string{fmt.Sprintf("%s has %d items, not %d", path, len(items), len(rendered))}
		}
		for i := range items {
			differences = append(differences, missingFrom(items[i], rendered[i], fmt.Sprintf("%s[%d]", path, i))...)
		}
	default:
		if rendered != "" && stored != rendered && !isSameDuration(stored, rendered) {
			return []string{fmt.Sprintf("%s is %v, not %v", path, stored, rendered)}
		}
	}
	return differences
}

func isSameDuration(stored, rendered any) bool {
	duration, err := time.ParseDuration(fmt.Sprint(rendered))
	return err == nil && duration.String() == stored
}

// unsent lists the fields that the controller has sent, by its managed fields, and that are not rendered. Converting a
// template adds empty mappings, which do not count.
func unsent(sent map[string]any, stored, rendered any, path string) []string {
	var differences []string
	fields, _ := rendered.(map[string]any)
	for key, inner := range sent {
		name, isField := strings.CutPrefix(key, "f:")
		value := fieldpath.New(name).ValueIn(stored)
		if mapping, isMapping := value.(map[string]any); isMapping && len(mapping) == 0 {
			continue
		}
		if _, isRendered := fields[name]; isField && !isRendered {
			differences = append(differences, path+"."+name+" is not rendered")
		} else if isField {
			differences = append(differences, unsent(inner.(map[string]any), value, fields[name], path+"."+name)...)
		}
	}
	return differences
}
