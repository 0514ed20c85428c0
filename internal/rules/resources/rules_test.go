package resources_test

import (
	"testing"

	"github.com/capz-armguard/armguard/internal/rules/resources"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	. "github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

func TestRules(t *testing.T) {
	Run(t, resources.Rules(), Merge(networkCases(), trafficCases(), accessCases(), serviceCases()))
}

// landing is a resource group for the other objects.
func landing() Manifest { return Manifest{}.WithResourceGroup("landing", "landing") }

// add appends an object under an owner, and sets pairs of a path and a value in its spec.
func add(m Manifest, kind, name, owner string, pairs ...string) Manifest {
	return m.AddASO(kind, name, "{owner: {name: "+owner+"}}").Spec(pairs...)
}

// one is an object in the resource group.
func one(kind string, pairs ...string) Manifest {
	return add(landing(), kind, "subject", "landing", pairs...)
}

const subnetKind = "network/VirtualNetworksSubnet"

func hub() Manifest { return add(landing(), "network/VirtualNetwork", "hub", "landing") }

func subnet(pairs ...string) Manifest { return add(hub(), subnetKind, "nodes", "hub", pairs...) }
