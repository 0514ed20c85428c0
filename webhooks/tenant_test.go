package webhooks_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"pgregory.net/rapid"

	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/seeded"
	"github.com/capz-armguard/armguard/webhooks"
)

// tenant writes to its namespace as an API server would let it, with the validating webhook in between.
type tenant struct {
	t      *testing.T
	guard  *webhooks.Guard
	stored world
	// admitted and refused count the requests that reached the webhook.
	admitted, refused int
}

// apply reports whether the object was stored.
func (n *tenant) apply(obj *unstructured.Unstructured) bool {
	old := n.stored[keyOf(obj)]
	if old == nil || reachesWebhook(old, obj) {
		source := sourceOf(n.t, Manifest{Objects: slices.Collect(maps.Values(n.stored))})
		n.guard.Cache, n.guard.Live = source, source
		request := creation(n.t, only(obj), obj.GetKind())
		if old != nil {
			request.Operation = admissionv1.Update
			request.OldObject = creation(n.t, only(old), old.GetKind()).Object
		}
		if !n.guard.Validate(n.t.Context(), request).Allowed {
			n.refused++
			return false
		}
		n.admitted++
	}
	n.stored[keyOf(obj)] = obj
	return true
}

func only(obj *unstructured.Unstructured) Manifest {
	return Manifest{Objects: []*unstructured.Unstructured{obj}}
}

func reachesWebhook(old, obj *unstructured.Unstructured) bool {
	differs := func(name string) bool {
		before, had := old.GetAnnotations()[name]
		now, has := obj.GetAnnotations()[name]
		return before != now || had != has
	}
	return !reflect.DeepEqual(old.Object["spec"], obj.Object["spec"]) || !maps.Equal(old.GetLabels(), obj.GetLabels()) ||
		slices.ContainsFunc(webhooks.AnnotationsThatRulesRead, differs)
}

// edit is one field with the values, as YAML, that a tenant tries there.
type edit struct {
	path   string
	values []string
}

func annotation(name string) string { return "metadata.annotations[" + name + "]" }

const prePause = "sigs.k8s.io/cluster-api-provider-azure-pre-pause-reconcile-policy"

// editsOf returns what a tenant may change in an object.
func editsOf(kind string) []edit {
	hub, shop := GroupID(Home, "hub"), GroupID(Home, "shop")
	ids := []string{"null", hub, shop, sharedNetwork, shop + "/providers/Microsoft.Network/virtualNetworks/hub-vnet"}
	ofASO := []edit{
		{annotation(reconcilePolicy), []string{"skip", "manage", "detach-on-delete", "null"}},
		{annotation(prePause), []string{"manage", `""`, "null"}},
		{annotation(resourceID), ids},
		{"status.id", ids},
		{ClusterLabel, []string{"spoke", "prod", "null"}},
	}
	var inNodeGroups []string
	for _, group := range othersNodeGroups {
		inNodeGroups = append(inNodeGroups, "{armId: "+GroupID(Home, group)+"}")
	}
	const group = "{group: resources.azure.com, kind: ResourceGroup, name: "
	switch kind {
	case "ResourceGroup":
		return append(ofASO, edit{"spec.azureName", []string{"hub", "shop"}}, edit{annotation(childIDOverride), ids})
	case "VirtualNetwork", "StorageAccount":
		return append(ofASO,
			edit{"spec.owner", append([]string{"{name: hub}", "{name: legacy}", "{name: import}", "{armId: " + hub + "}"}, inNodeGroups...)},
			edit{"spec.operatorSpec.secrets.key1.name", []string{"keys", "null"}},
			edit{"spec.peerReference", []string{group + "hub}", group + "import}", "null"}})
	case "RoleAssignment":
		return append(ofASO, edit{"spec.owner", append([]string{group + "hub}", "{group: network.azure.com, kind: VirtualNetworksSubnet, name: nodes}"}, inNodeGroups...)})
	case "VirtualNetworksSubnet":
		return ofASO
	case Cluster:
		return []edit{{"spec.infrastructureRef.name", []string{"spoke", "elsewhere"}}, {"spec.paused", []string{"true", "false"}}}
	case AKSControlPlane:
		return []edit{{"spec.location", []string{"westeurope", "aks_westeurope"}}, {"spec.resourceGroupName", ownGroups}}
	case ASOCluster:
		return []edit{{"spec.resources[0]." + annotation(reconcilePolicy), []string{"skip", "null"}}}
	}
	return []edit{{"spec.networkSpec.vnet.resourceGroup", []string{"hub", "shop"}}}
}

func asoObject(kind, name, specYAML string, fields ...string) Manifest {
	m := Manifest{}.AddASO(kind, name, specYAML)
	for pair := range slices.Chunk(fields, 2) {
		m = m.SetText(m.Kind, pair[0], pair[1])
	}
	return m
}

// spoke is a cluster in the shared network, with the stand-ins that CAPZ makes for that.
func spoke() Manifest {
	standIn := func(id string) []string {
		return []string{ClusterLabel, "spoke", annotation(reconcilePolicy), "skip", annotation(resourceID), id}
	}
	return SelfManaged().Only(Cluster, AzureCluster).
		Set(Cluster, "metadata.name", "spoke").Set(Cluster, "spec.infrastructureRef.name", "spoke").Set(AzureCluster, "metadata.name", "spoke").
		Set(AzureCluster, "spec.resourceGroup", "shop").Set(AzureCluster, "spec.networkSpec.vnet", "{name: hub-vnet, resourceGroup: hub}").
		Join(asoObject("resources/ResourceGroup", "hub", "{azureName: hub}", standIn(GroupID(Home, "hub"))...)).
		Join(asoObject("network/VirtualNetwork", "hub-vnet", "{azureName: hub-vnet, owner: {name: hub}}", standIn(sharedNetwork)...)).
		Join(asoObject("network/VirtualNetworksSubnet", "nodes", "{azureName: agents, owner: {name: hub-vnet}}", standIn(sharedNetwork+"/subnets/agents")...))
}

// attempts are the further objects that a tenant tries to create.
func attempts() Manifest {
	const embedded = "{apiVersion: network.azure.com/v1api20240101, kind: VirtualNetwork, metadata: {name: hub-vnet}, spec: {azureName: hub-vnet, owner: {name: hub}}}"
	return AKS().Only(Cluster, AKSControlPlane).
		Set(Cluster, "metadata.name", "prod").Set(Cluster, "spec.controlPlaneRef.name", "prod").
		Set(AKSControlPlane, "metadata.name", "prod").Set(AKSControlPlane, "spec.resourceGroupName", "shop").Set(AKSControlPlane, "spec.location", "westeurope").
		Join(asoObject("authorization/RoleAssignment", "grant", "{azureName: g, owner: {group: resources.azure.com, kind: ResourceGroup, name: hub}}", ClusterLabel, "prod")).
		Join(asoObject("storage/StorageAccount", "logs", "{azureName: logs, owner: {armId: "+GroupID(Home, "shop")+"}}", ClusterLabel, "prod")).
		AddCAPZ(ASOCluster, "holder", "{resources: ["+embedded+"]}")
}

// beforePolicy are the violations that the namespace had when the policy came.
func beforePolicy() Manifest {
	return asoObject("resources/ResourceGroup", "legacy", "{azureName: legacy}", annotation(resourceID), GroupID(Home, "legacy")).
		Join(asoObject("resources/ResourceGroup", "import", "{azureName: import}", annotation(resourceID), GroupID(Home, "import"), annotation(reconcilePolicy), "skip"))
}

func newTenant(t *testing.T) *tenant {
	t.Helper()
	n := &tenant{t: t, guard: newGuard(t, nil, nil), stored: world{}}
	n.guard.WarnOnly = true // A tenant can waive every rule but a policy's.
	given := beforePolicy().WithCredential("aso-credential", Home).
		WithPolicy("team", GroupID(Home, ownGroups[0]), GroupID(Home, ownGroups[1])).SetText(Policy, "spec.allowedReferences[0]", sharedNetwork)
	for _, obj := range given.Objects {
		n.stored[keyOf(obj)] = obj
	}
	for _, obj := range spoke().Objects {
		if !n.apply(obj) {
			t.Fatalf("%s is refused, though the policy allows it", keyOf(obj))
		}
	}
	return n
}

// step does one random thing to an object, and says what.
func (n *tenant) step(random *rand.Rand, objects []*unstructured.Unstructured) string {
	original := objects[random.IntN(len(objects))]
	key := keyOf(original)
	obj := n.stored[key]
	switch action := random.IntN(10); {
	case obj != nil && action == 0:
		delete(n.stored, key)
		return "delete " + key
	case obj != nil && action == 1 && obj.GetKind() == ASOCluster:
		entries, _, _ := unstructured.NestedSlice(obj.Object, "spec", "resources")
		return fmt.Sprint("CAPZ applies ", key, ": ", n.apply(&unstructured.Unstructured{Object: runtime.DeepCopyJSONValue(entries[0]).(map[string]any)}))
	case obj == nil && action < 5:
		return fmt.Sprint("create ", key, ": ", n.apply(original))
	case obj == nil:
		obj = original
	}
	edits := editsOf(obj.GetKind())
	change := edits[random.IntN(len(edits))]
	value := change.values[random.IntN(len(change.values))]
	return fmt.Sprint("write ", key, " with ", change.path, "=", value, ": ", n.apply(only(obj).Set(obj.GetKind(), change.path, value).Objects[0]))
}

func TestNoSequenceOfWritesGivesATenantPowerOutsideItsScopes(t *testing.T) {
	const steps = 100
	objects := spoke().Join(attempts()).Join(beforePolicy()).Objects
	admitted, refused := 0, 0
	seeded.Check(t, func(r *rapid.T) {
		n := newTenant(t)
		had := n.stored.powers()
		var story []string
		for i, seed := range rapid.SliceOfN(rapid.Uint64(), steps, steps).Draw(r, "steps") {
			// A seed for each step spreads the choices evenly, and lets a failure shrink to the steps that matter.
			if seed == 0 {
				continue
			}
			story = append(story, n.step(rand.New(rand.NewPCG(seed, uint64(i))), objects))
			for _, power := range n.stored.powers() {
				if !slices.Contains(had, power) {
					r.Fatalf("the tenant can now %s, after:\n%s", power, strings.Join(story, "\n"))
				}
			}
		}
		admitted += n.admitted
		refused += n.refused
	})
	if admitted < refused || refused < admitted/10 {
		t.Errorf("with %d writes admitted and %d refused, the sequences show little", admitted, refused)
	}
}
