package offline

import (
	"fmt"
	"slices"
	"strings"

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
		"up for them; a `SystemAssigned` pool on AKS; a pool that leaves `SystemAssigned` with the role that CAPZ gave " +
		"it; and any new cluster with `cloudProviderConfigOverrides`. It refuses the second apply of an empty " +
		"`sshPublicKey`, which it replaces with a new key each time; of a machine's deprecated `subnetName`, " +
		"`acceleratedNetworking` or `roleAssignmentName`, which it has moved; and of a spot price that it has respelled. " +
		"It refuses every update of an AKS control plane that has an extension with a `scope`, or an `aadProfile` " +
		"without an admin group. Files only.",
}

func capzFault(path, problem, remedy string) *rule.Finding {
	names := strings.Split(path, ".")
	return capzFaultAt(field.NewPath(names[0], names[1:]...), problem, remedy)
}

func capzFaultAt(path *field.Path, problem, remedy string) *rule.Finding {
	return &rule.Finding{Rule: capzFaultRule.ID, Severity: rule.Warning, Path: path, Problem: problem, Remedy: remedy}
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
		subject, old := revisions[i].Subject, stored[object.KeyOf(revisions[i].Object)]
		var found []*rule.Finding
		switch obj := subject.Object.(type) {
		case *infrav1exp.AzureMachinePool:
			found = append(poolFaults(obj, subject, old.Subject, comesLater), leftoverRoleFault(obj, old)...)
		case *infrav1.AzureCluster:
			found = clusterFaults(obj, old.Subject)
		case *infrav1.AzureManagedControlPlane:
			if key := object.LabelledCluster(obj); comesLater(key) {
				found = append(found, tooEarly("metadata.labels", key))
			}
		}
		if plane, ok := object.AKSControlPlaneOf(subject.Object); ok {
			found = append(frozenAKSFaults(plane), found...)
		}
		if m, ok := object.MachineOf(subject.Object); ok {
			found = slices.Concat(found, deprecatedNetworkFault(&m), deprecatedRoleFault(&m))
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

func deprecatedRoleFault(m *object.Machine) []*rule.Finding {
	if m.RoleAssignmentName == "" || m.Identity != infrav1.VMIdentitySystemAssigned || m.IsTemplate || m.Role().Name != "" {
		return nil // Nothing to move, or an error already.
	}
	return []*rule.Finding{capzFault("spec.roleAssignmentName",
		"CAPZ moves this deprecated field into the role, and will refuse the second apply for having both", "write it as systemAssignedIdentityRole.name")}
}

func leftoverRoleFault(pool *infrav1exp.AzureMachinePool, old engine.Revision) []*rule.Finding {
	if old.Subject == nil || !old.File.RoleAssumed || pool.Spec.Identity == infrav1.VMIdentitySystemAssigned {
		return nil
	}
	return []*rule.Finding{capzFault("spec.identity", "an apply leaves the role that CAPZ has added, and CAPZ refuses that with this identity",
		"first change the identity and remove systemAssignedIdentityRole with kubectl edit")}
}

// frozenAKSFaults are values with which CAPZ admits a control plane and then no update of it, not even its own.
func frozenAKSFaults(plane object.AKSControlPlane) []*rule.Finding {
	const frozen = "CAPZ will refuse the second write of a control plane "
	var found []*rule.Finding
	if plane.AADProfile != nil && len(plane.AADProfile.AdminGroupObjectIDs) == 0 {
		found = append(found, capzFaultAt(plane.Path.Child("aadProfile", "adminGroupObjectIDs"), frozen+"without an admin group", "list one"))
	}
	for i, extension := range plane.Extensions {
		if extension.Scope != nil {
			found = append(found, capzFaultAt(plane.Path.Child("extensions").Index(i).Child("scope"),
				frozen+"whose extension has a scope, even an unchanged one", "remove the scope, or create the extension as an ASO object"))
		}
	}
	return found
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
