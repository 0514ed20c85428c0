package fakearm

import (
	"fmt"
	"maps"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/capz-armguard/armguard/internal/arm/armid"
)

// This file has what Azure adds to a resource by itself, as far as the controllers wait for it.

// principal is the ID of every identity that Azure makes.
const principal = "9a9a9a9a-0000-4000-8000-000000000009"

func (rs *resources) complete(id string, resource body) {
	if identity, has := resource["identity"].(body); has && identity["type"] == "SystemAssigned" {
		identity["principalId"] = principal
	}
	properties := within(resource, "properties")
	switch t := typeOf(resource); {
	case t.Is(armid.UserAssignedIdentity) && properties["clientId"] == nil:
		properties["principalId"] = principal
		properties["clientId"] = principal
	case t.Is(armid.ScaleSet):
		rs.growScaleSet(id, resource)
	case t.Is(armid.AKSCluster):
		properties["fqdn"] = path.Base(id) + ".example.com"
		properties["powerState"] = body{"code": "Running"}
		properties["currentKubernetesVersion"] = properties["kubernetesVersion"]
		rs.addAgentPools(id, properties)
	}
}

// addAgentPools makes a resource of each profile that a new AKS cluster comes with.
func (rs *resources) addAgentPools(cluster string, properties body) {
	profiles, _ := properties["agentPoolProfiles"].([]any)
	for _, item := range profiles {
		profile, _ := item.(body)
		if id := fmt.Sprint(cluster, "/agentPools/", profile["name"]); rs.byID[strings.ToLower(id)] == nil {
			rs.put(id, body{"properties": profile})
		}
	}
}

// view returns a stored resource as Azure shows it.
func (rs *resources) view(id string) body {
	resource := rs.byID[strings.ToLower(id)]
	if typeOf(resource).Is(armid.VirtualNetwork) {
		within(resource, "properties")["subnets"] = rs.list(id + "/subnets")
	}
	if !typeOf(resource).Is(armid.AKSCluster) {
		return resource
	}
	var profiles []any
	for _, pool := range rs.list(id + "/agentPools") {
		profile := maps.Clone(within(pool, "properties"))
		profile["name"] = pool["name"]
		profiles = append(profiles, profile)
	}
	within(resource, "properties")["agentPoolProfiles"] = profiles
	return resource
}

// growScaleSet adds instances up to the capacity. Those of a Flexible scale set are ordinary virtual machines.
func (rs *resources) growScaleSet(id string, scaleSet body) {
	capacity, _ := within(scaleSet, "sku")["capacity"].(float64)
	model := within(scaleSet, "properties", "virtualMachineProfile")
	for n := 0; len(rs.list(id+"/virtualMachines")) < int(capacity); n++ {
		name := fmt.Sprint(path.Base(id), "_", n)
		instanceID := fmt.Sprint(id, "/virtualMachines/", n)
		if within(scaleSet, "properties")["orchestrationMode"] == "Flexible" {
			instanceID = path.Dir(path.Dir(id)) + "/virtualMachines/" + name
		}
		rs.put(instanceID, body{"instanceId": path.Base(instanceID), "properties": body{
			"virtualMachineScaleSet": body{"id": id},
			"osProfile":              body{"computerName": name},
			"storageProfile":         body{"imageReference": within(model, "storageProfile")["imageReference"]},
		}})
	}
}

// asInstance is how a Flexible scale set lists a machine: under an ID below its own.
func asInstance(machine body) body {
	instance := maps.Clone(machine)
	instance["id"] = fmt.Sprint(within(machine, "properties", "virtualMachineScaleSet")["id"], "/virtualMachines/", machine["name"])
	return instance
}

func (rs *resources) shrinkScaleSetOf(instance body) {
	if scaleSet := rs.byID[scaleSetOf(instance)]; scaleSet != nil {
		capacity, _ := within(scaleSet, "sku")["capacity"].(float64)
		within(scaleSet, "sku")["capacity"] = capacity - 1
	}
}

// scaleSetOf returns the lower-case ID of an instance's scale set, or "" for any other resource.
func scaleSetOf(resource body) string {
	id, _, _ := unstructured.NestedString(resource, "properties", "virtualMachineScaleSet", "id")
	return strings.ToLower(id)
}
