package aks_test

import (
	"slices"
	"testing"

	"github.com/capz-armguard/armguard/internal/rules/aks"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	. "github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

func TestRules(t *testing.T) {
	Run(t, aks.Rules(), Merge(managedCases(), networkCases(), subnetCases(), clusterCases(), poolCases(), embeddingCases()))
}

const (
	// body is the path of the first embedded object's spec.
	body     = "spec.resources[0].spec."
	services = "spec.clusterNetwork.services.cidrBlocks"
	pods     = "spec.clusterNetwork.pods.cidrBlocks"
)

// edit sets pairs of a path and a value in the first embedded object of a kind.
func edit(m Manifest, kind string, pairs ...string) Manifest {
	for pair := range slices.Chunk(pairs, 2) {
		m = m.Set(kind, body+pair[0], pair[1])
	}
	return m
}

// newest is the embedded cluster in the version that has the most fields.
func newest() Manifest {
	const path, version = "spec.resources[0].apiVersion", "containerservice.azure.com/v1api20250801"
	return ASOManaged().Set(ASOControlPlane, path, version).Set(ASOPool, path, version)
}

func cluster(pairs ...string) Manifest { return edit(newest(), ASOControlPlane, pairs...) }

func system(pairs ...string) Manifest { return edit(newest(), ASOPool, pairs...) }

// withUser adds a User pool that stands alone.
func withUser(m Manifest, pairs ...string) Manifest {
	const kind = "ManagedClustersAgentPool"
	return m.AddASO("containerservice/"+kind, "work", "{owner: {name: cygnus-aks}, mode: User}").
		Set(kind, "apiVersion", "containerservice.azure.com/v1api20250801").Spec(pairs...)
}

func user(pairs ...string) Manifest { return withUser(newest(), pairs...) }

// alone is a ManagedCluster with no Cluster API around it.
func alone(pairs ...string) Manifest {
	return Manifest{}.AddASO("containerservice/ManagedCluster", "alone", "{owner: {armId: "+GroupID(Home, "common")+"}}").Spec(pairs...)
}
