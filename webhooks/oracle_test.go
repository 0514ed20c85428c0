package webhooks_test

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

// This file says what ASO would do in Azure for a set of stored objects. It follows ASO's source, and uses no code of
// armguard's, so that it can tell where the policy code is wrong.

const (
	asoPrefix       = "serviceoperator.azure.com/"
	reconcilePolicy = asoPrefix + "reconcile-policy"
	resourceID      = asoPrefix + "resource-id"
	childIDOverride = asoPrefix + "child-resource-id-override"
)

// world holds the objects of one namespace by "Kind/name".
type world map[string]*unstructured.Unstructured

func keyOf(obj *unstructured.Unstructured) string { return obj.GetKind() + "/" + obj.GetName() }

func textAt(obj *unstructured.Unstructured, path ...string) string {
	text, _, _ := unstructured.NestedString(obj.Object, path...)
	return text
}

// asoKinds gives what each kind adds to the ID of its owner, and that owner's kind unless it is written.
var asoKinds = map[string]struct{ segment, ownerKind string }{
	"ResourceGroup":         {segment: "/resourceGroups/"},
	"VirtualNetwork":        {segment: "/providers/Microsoft.Network/virtualNetworks/", ownerKind: "ResourceGroup"},
	"VirtualNetworksSubnet": {segment: "/subnets/", ownerKind: "VirtualNetwork"},
	"StorageAccount":        {segment: "/providers/Microsoft.Storage/storageAccounts/", ownerKind: "ResourceGroup"},
	"RoleAssignment":        {segment: "/providers/Microsoft.Authorization/roleAssignments/"},
}

// idOf returns where ASO would write an object, or "" while it waits for an owner.
func (w world) idOf(obj *unstructured.Unstructured) string {
	kind := asoKinds[obj.GetKind()]
	own := kind.segment + textAt(obj, "spec", "azureName")
	if obj.GetKind() == "ResourceGroup" {
		return "/subscriptions/" + Home + own
	}
	if id := textAt(obj, "spec", "owner", "armId"); id != "" {
		return id + own
	}
	owner := w[kind.ownerKind+textAt(obj, "spec", "owner", "kind")+"/"+textAt(obj, "spec", "owner", "name")]
	if owner == nil || w.idOf(owner) == "" {
		return ""
	}
	if override := owner.GetAnnotations()[childIDOverride]; override != "" {
		return override
	}
	return w.idOf(owner) + own
}

// powers lists what the objects let their author do outside the policy, each as a verb and an ID.
func (w world) powers() []string {
	var powers []string
	add := func(verb, id string) {
		if id != "" && !isAllowed(verb, strings.ToLower(id)) {
			powers = append(powers, fmt.Sprint(verb, " ", id))
		}
	}
	for _, obj := range w {
		if _, isASO := asoKinds[obj.GetKind()]; !isASO {
			continue
		}
		policy, claimed := obj.GetAnnotations()[reconcilePolicy], obj.GetAnnotations()[resourceID]
		if textAt(obj, "spec", "operatorSpec", "secrets", "key1", "name") != "" {
			add("export", claimed)
			add("export", w.idOf(obj))
		}
		if policy == "skip" {
			continue
		}
		add("write", w.idOf(obj))
		if policy != "detach-on-delete" {
			add("delete", claimed)
		}
		if target := w[textAt(obj, "spec", "peerReference", "kind")+"/"+textAt(obj, "spec", "peerReference", "name")]; target != nil {
			add("use", target.GetAnnotations()[resourceID])
		}
	}
	return powers
}

// The tenant owns two groups, and may point at one network. The node groups are those of the other teams' clusters
// "aks" in the group "shop_prod", and "a_prod" in the group "team".
var (
	ownGroups        = []string{"shop", "team_a"}
	othersNodeGroups = []string{"MC_shop_prod_aks_westeurope", "MC_team_a_prod_westeurope"}
	sharedNetwork    = GroupID(Home, "hub") + "/providers/Microsoft.Network/virtualNetworks/hub-vnet"
)

func isAllowed(verb, id string) bool {
	isBelow := func(scope string) bool { return strings.HasPrefix(id+"/", strings.ToLower(scope)+"/") }
	isIn := func(group string) bool { return isBelow(GroupID(Home, group)) }
	isOwnNodeGroup := strings.Contains(id, "/resourcegroups/mc_") && !slices.ContainsFunc(othersNodeGroups, isIn)
	return slices.ContainsFunc(ownGroups, isIn) || isOwnNodeGroup || verb == "use" && isBelow(sharedNetwork)
}
