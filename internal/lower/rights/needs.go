// Package rights works out which of Azure's actions a controller needs for a request, and whether its credential has them.
package rights

import (
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/lower/aso"
	"github.com/capz-armguard/armguard/internal/lower/request"
	"github.com/capz-armguard/armguard/internal/lower/sent"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// Need is one action.
type Need struct {
	Action string
	// Scope is the ID that it is needed at, or the nearest above a name that is made up. It is empty if that cannot be said.
	Scope string
	// At is the field that needs it. It is not set for one that is Later.
	At   doc.Value
	When When
}

// When says what the lack of an action does.
type When int

const (
	// Certainly is for one without which the resource is not made.
	Certainly When = iota
	// Probably is for one whose name is real, but that no public source shows to be checked.
	Probably
	// Later is for one that a role should have, and that someone may still withhold on purpose, as that to delete.
	Later
)

// actionOf spells a type as actions do.
func actionOf(t armid.Type, verb string) string {
	if t.Is(armid.ResourceGroup) {
		t = "Microsoft.Resources/subscriptions/resourceGroups"
	}
	return string(t) + "/" + verb
}

// Of returns what the sender of any request needs for it, from its creation to its deletion.
func Of(r sent.Request) (needs []Need) {
	own := func(when When, actions ...string) {
		for _, action := range actions {
			need := Need{Action: action, Scope: r.Scope(), When: when}
			if when != Later {
				need.At = r.Cause()
			}
			needs = append(needs, need)
		}
	}
	switch {
	case r.Type == "" || r.Use == request.OutsideARM || r.Use == request.NodeGroup:
		return nil
	case r.Lifecycle == request.ReadOnly:
		own(Certainly, actionOf(r.Type, "read"))
	case r.IsSent():
		own(Certainly, actionOf(r.Type, "write"), actionOf(r.Type, "read"))
		own(Later, toFollow[strings.ToLower(facts.NamespaceOf(r.Type))]...)
		needs = append(needs, linked(r)...)
	}
	if isDeleted(r) {
		own(Later, actionOf(r.Type, "delete"))
	}
	if r.ASO == nil {
		own(Later, ofCAPZ(r)...)
	}
	return append(needs, ofOperator(r)...)
}

func isDeleted(r sent.Request) bool {
	isManaged := r.Lifecycle == request.Manage || r.Lifecycle == request.CreateIfMissing
	if r.ASO != nil {
		return isManaged && aso.CanDelete(r.ASO)
	}
	return isManaged && r.Parent == nil && r.Use != request.RoleAssignment
}

// toFollow has what it takes to poll an operation of a provider, by its name in lower case.
var toFollow = map[string][]string{
	"microsoft.compute":          {"Microsoft.Compute/locations/operations/read"},
	"microsoft.network":          {"Microsoft.Network/locations/operations/read", "Microsoft.Network/locations/operationResults/read"},
	"microsoft.containerservice": {"Microsoft.ContainerService/locations/operations/read"},
}

const readSizes = "Microsoft.Compute/skus/read"

// ofCAPZ returns what CAPZ's own controllers do for a resource beside its PUT.
func ofCAPZ(r sent.Request) []string {
	const scaleSet = string(armid.ScaleSet)
	// CAPZ looks for a cluster's group even if that is its owner, and so no request.
	readGroup := actionOf(armid.ResourceGroup, "read")
	switch r.Type {
	case armid.LoadBalancer:
		return []string{readGroup, readSizes} // Those give the failure domains.
	case armid.Disk:
		return []string{"Microsoft.Compute/locations/diskOperations/read"}
	case armid.VirtualMachine:
		return append(ofMachines(r), "Microsoft.Resources/tags/read", "Microsoft.Resources/tags/write")
	case armid.PublicIP, armid.PrivateDNSZone, armid.PrivateDNSLink:
		return []string{"Microsoft.Resources/tags/read"} // They say whether it is CAPZ's to delete.
	case armid.ScaleSet:
		actions := append(ofMachines(r), scaleSet+"/virtualMachines/read", scaleSet+"/virtualMachines/delete")
		if !r.Text("properties", "orchestrationMode").Is("Uniform") {
			actions = append(actions, actionOf(armid.VirtualMachine, "read"), actionOf(armid.VirtualMachine, "delete"))
		}
		return actions
	case armid.AKSCluster:
		return append(kubeconfigsOf(r), readGroup)
	case armid.AgentPool:
		return readNodes
	}
	return nil
}

// ofMachines has what CAPZ reads before it makes any. An identity's client ID goes into the cloud provider's configuration.
func ofMachines(r sent.Request) []string {
	if r.Body().Get("identity", "userAssignedIdentities").IsAbsent() {
		return []string{readSizes}
	}
	return []string{readSizes, actionOf(armid.UserAssignedIdentity, "read")}
}

const (
	adminKubeconfig = "Microsoft.ContainerService/managedClusters/listClusterAdminCredential/action"
	userKubeconfig  = "Microsoft.ContainerService/managedClusters/listClusterUserCredential/action"
)

// kubeconfigsOf has those that CAPZ fetches for an AzureManagedControlPlane.
func kubeconfigsOf(r sent.Request) []string {
	properties := r.Body().Get("properties")
	switch {
	case properties.Get("aadProfile").IsAbsent():
		return []string{adminKubeconfig}
	case properties.Get("disableLocalAccounts").Raw() == true:
		return []string{userKubeconfig}
	}
	return []string{adminKubeconfig, userKubeconfig}
}

// readNodes is how CAPZ finds the machines of an AzureManagedMachinePool, in the node group.
var readNodes = []string{string(armid.ScaleSet) + "/read", string(armid.ScaleSet) + "/virtualMachines/read"}

// toExportSecrets has the actions with which ASO fills operatorSpec.secrets, where that is not listKeys on the resource itself.
var toExportSecrets = map[string][]string{
	"microsoft.apimanagement/service/subscriptions":          {"listSecrets/action"},
	"microsoft.eventhub/namespaces":                          {"authorizationRules/listKeys/action"},
	"microsoft.notificationhubs/namespaces":                  {"authorizationRules/listKeys/action"},
	"microsoft.notificationhubs/namespaces/notificationhubs": {"authorizationRules/listKeys/action"},
	"microsoft.operationalinsights/workspaces":               {"sharedKeys/action"},
	"microsoft.redhatopenshift/openshiftclusters":            {"listAdminCredentials/action", "listCredentials/action"},
	"microsoft.search/searchservices":                        {"listAdminKeys/action", "listQueryKeys/action"},
	"microsoft.servicebus/namespaces":                        {"authorizationRules/listKeys/action"},
}

// withKeys are the other types whose keys ASO fetches. Any further type's Secret has only what its status shows.
var withKeys = []armid.Type{
	armid.Redis, armid.StorageAccount, "Microsoft.AppConfiguration/configurationStores", "Microsoft.Cache/redisEnterprise/databases",
	"Microsoft.CognitiveServices/accounts", "Microsoft.Devices/IotHubs", "Microsoft.DocumentDB/databaseAccounts", "Microsoft.EventGrid/topics",
	"Microsoft.EventHub/namespaces/authorizationRules", "Microsoft.EventHub/namespaces/eventhubs/authorizationRules",
	"Microsoft.MachineLearningServices/workspaces", "Microsoft.ServiceBus/namespaces/AuthorizationRules",
	"Microsoft.ServiceBus/namespaces/topics/authorizationRules", "Microsoft.SignalRService/signalR",
}

// ofOperator returns what ASO does for an object beside its PUT.
func ofOperator(r sent.Request) (needs []Need) {
	if r.ASO == nil {
		return nil
	}
	add := func(when When, at doc.Value, actions ...string) {
		for _, action := range actions {
			needs = append(needs, Need{Action: action, Scope: r.Scope(), At: at, When: when})
		}
	}
	spec := r.ASO.AsDefined().Get("spec")
	secrets := spec.Get("operatorSpec", "secrets")
	switch {
	case r.Type.Is(armid.AKSCluster):
		if r.ASO.IsMain() && !secrets.Get("userCredentials").IsSet() {
			add(Later, doc.Value{}, adminKubeconfig) // CAPZ has ASO export that, unless one is exported already.
		}
		if admin := secrets.Get("adminCredentials"); admin.IsSet() {
			add(Probably, admin, adminKubeconfig)
		}
		if user := secrets.Get("userCredentials"); user.IsSet() {
			add(Probably, user, userKubeconfig)
		}
	case r.Type.Is(armid.RoleAssignment) && !spec.Get(aso.RoleDefinitionField, "wellKnownName").IsAbsent():
		add(Later, doc.Value{}, actionOf(armid.RoleDefinition, "read"))
	case r.Type.Is(armid.KeyVault):
		mode, _ := spec.Get("properties", "createMode").Raw().(string)
		if slices.Contains([]string{"createOrRecover", "purgeThenCreate"}, mode) {
			add(Later, doc.Value{}, "Microsoft.KeyVault/locations/deletedVaults/read")
		}
		if mode == "purgeThenCreate" {
			add(Later, doc.Value{}, "Microsoft.KeyVault/locations/deletedVaults/purge/action", "Microsoft.KeyVault/locations/operationResults/read")
		}
	case !secrets.IsSet():
	case r.Type.In(withKeys):
		add(Probably, secrets, actionOf(r.Type, "listKeys/action"))
	default:
		for _, verb := range toExportSecrets[strings.ToLower(string(r.Type))] {
			add(Probably, secrets, actionOf(r.Type, verb))
		}
	}
	return needs
}
