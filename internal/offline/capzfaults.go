package offline

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"
	infrav1exp "sigs.k8s.io/cluster-api-provider-azure/exp/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/defaults"
	"github.com/capz-armguard/armguard/internal/engine"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/resolve"
	"github.com/capz-armguard/armguard/internal/rule"
)

var capzFaultRule = rule.Rule{
	ID: "capz-will-refuse", Severity: rule.Warning,
	Summary: "A correct object does not run into a fault of CAPZ v1.26.0's webhooks.",
	Doc: "CAPZ panics when a pool switches to `SystemAssigned`, and on IPv6 nodes without a control plane. It refuses " +
		"a Flexible or `SystemAssigned` pool, and a labelled AKS control plane, that come before the objects it looks " +
		"up for them; a `SystemAssigned` pool on AKS; and any new cluster with `cloudProviderConfigOverrides`. It " +
		"refuses the second apply of an empty `sshPublicKey`, which it replaces with a new key each time; of a " +
		"machine's deprecated `subnetName` or `acceleratedNetworking`, which it has moved; and of a spot price that " +
		"is a fraction without quotes. Files only.",
}

func capzFault(path, problem, remedy string) *rule.Finding {
	names := strings.Split(path, ".")
	return &rule.Finding{Rule: capzFaultRule.ID, Severity: rule.Warning, Path: field.NewPath(names[0], names[1:]...), Problem: problem, Remedy: remedy}
}

// spellings are the fields in which CAPZ takes a value on the first apply only.
var spellings = map[schema.GroupKind]struct{ key, price string }{
	object.AzureMachineKind:         {price: "spec.spotVMOptions.maxPrice"},
	object.AzureMachineTemplateKind: {key: "spec.template.spec.sshPublicKey", price: "spec.template.spec.spotVMOptions.maxPrice"},
	object.AzureMachinePoolKind:     {price: "spec.template.spotVMOptions.maxPrice"},
	object.AKSControlPlaneKind:      {key: "spec.sshPublicKey"},
	object.AKSPoolKind:              {price: "spec.spotMaxPrice"},
}

// spellingFaults needs the content as written, since CAPZ's types keep neither an empty key nor a bare fraction.
func spellingFaults(source *unstructured.Unstructured) []*rule.Finding {
	paths, applies := spellings[source.GroupVersionKind().GroupKind()]
	if !applies {
		return nil
	}
	var found []*rule.Finding
	if key, written, _ := unstructured.NestedString(source.Object, strings.Split(paths.key, ".")...); written && key == "" {
		found = append(found, capzFault(paths.key, "CAPZ generates a new key for each apply, and will refuse the second one as a change", "give a key, or remove the field"))
	}
	if _, isFraction, _ := unstructured.NestedFloat64(source.Object, strings.Split(paths.price, ".")...); isFraction {
		found = append(found, capzFault(paths.price, "the CRD takes no bare fraction, and CAPZ rewrites it on the first apply but not the second", "put it in quotes"))
	}
	return found
}

// addCAPZFaults adds the faults that depend on other objects, their order, or the earlier revision.
func (s *Set) addCAPZFaults(revisions []engine.Revision, stored map[object.Key]engine.Revision) {
	position := make(map[object.Key]int, len(s.Entries))
	for i, entry := range slices.Backward(s.Entries) {
		position[object.KeyOf(entry.Object)] = i
	}
	for i := range revisions {
		// kubectl sends the objects of one file in order, each after the answer to the last.
		comesLater := func(key object.Key) bool {
			j, found := position[key]
			return found && j > i && stored[key].Subject == nil && s.Entries[j].Origin.Chunk.File == s.Entries[i].Origin.Chunk.File
		}
		subject, old := revisions[i].Subject, stored[object.KeyOf(revisions[i].Object)].Subject
		var found []*rule.Finding
		switch obj := subject.Object.(type) {
		case *infrav1exp.AzureMachinePool:
			found = poolFaults(obj, subject, old, comesLater)
		case *infrav1.AzureCluster:
			found = clusterFaults(obj, old)
		case *infrav1.AzureManagedControlPlane:
			if key := object.LabelledCluster(obj); comesLater(key) {
				found = append(found, tooEarly("metadata.labels", key))
			}
		}
		if m, ok := object.MachineOf(subject.Object); ok {
			found = append(found, deprecatedNetworkFault(&m)...)
		}
		revisions[i].Found = append(revisions[i].Found, found...)
	}
}

func deprecatedNetworkFault(m *object.Machine) []*rule.Finding {
	name := "subnetName"
	if m.SubnetName == "" && m.AcceleratedNetworking != nil && !m.IsPool {
		name = "acceleratedNetworking"
	} else if m.SubnetName == "" {
		return nil
	}
	if len(m.NetworkInterfaces) > 0 {
		return nil // An error already.
	}
	return []*rule.Finding{capzFault(m.Path.Child(name).String(),
		"CAPZ moves this deprecated field into networkInterfaces, and will refuse the second apply for having both", "write it under networkInterfaces")}
}

func tooEarly(path string, needed object.Key) *rule.Finding {
	return capzFault(path, fmt.Sprintf("CAPZ refuses this object until %s exists, which comes later in the file", needed), "move that one up")
}

func poolFaults(pool *infrav1exp.AzureMachinePool, subject, old *resolve.Subject, comesLater func(object.Key) bool) []*rule.Finding {
	var found []*rule.Finding
	var needed []object.Key
	for _, parent := range subject.Parents {
		needed = append(needed, object.KeyOf(parent))
	}
	path := "spec.orchestrationMode"
	if pool.Spec.Identity == infrav1.VMIdentitySystemAssigned {
		path = "spec.identity"
		cluster := subject.Cluster()
		if cluster.CAPI != nil {
			needed = append(needed, object.KeyOf(cluster.CAPI), cluster.CAPI.Infrastructure)
		}
		if cluster.AKS != nil {
			found = append(found, capzFault(path, "CAPZ looks for an AzureCluster, and refuses a SystemAssigned pool on AKS", "use a user-assigned identity"))
		} else if old != nil && old.Object.(*infrav1exp.AzureMachinePool).Spec.Identity != pool.Spec.Identity {
			found = append(found, capzFault(path, "CAPZ's webhook panics when a pool switches to SystemAssigned", "create a new pool instead"))
		}
	} else if pool.Spec.OrchestrationMode != infrav1.FlexibleOrchestrationMode {
		return nil
	}
	for _, key := range needed {
		if comesLater(key) {
			return append(found, tooEarly(path, key))
		}
	}
	return found
}

func clusterFaults(cluster *infrav1.AzureCluster, old *resolve.Subject) []*rule.Finding {
	var found []*rule.Finding
	if !cluster.Spec.ControlPlaneEnabled && defaults.HasIPv6Nodes(&cluster.Spec.NetworkSpec) {
		found = append(found, capzFault("spec.controlPlaneEnabled", "CAPZ's webhook panics on IPv6 nodes without a control plane", "give the node subnets IPv4 ranges only"))
	}
	if old == nil && cluster.Spec.CloudProviderConfigOverrides != nil {
		found = append(found, capzFault("spec.cloudProviderConfigOverrides", "CAPZ takes these on a new cluster for a change, and refuses it",
			"put the settings in your own azure.json Secret"))
	}
	return found
}
