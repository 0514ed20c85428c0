//go:build bench

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/capz-armguard/armguard/internal/armid"
	"github.com/capz-armguard/armguard/internal/testkit/fixture"
)

var nodeIdentity = fixture.ID(fixture.Home, armid.UserAssignedIdentity)

func teamName(team int) string { return fmt.Sprint("team-", team) }

// clusterOf is a correct cluster of seven objects, in a namespace and a resource group of its own.
func clusterOf(team string) fixture.Manifest {
	return fixture.SelfManaged().In(team).
		Set(fixture.AzureCluster, "spec.resourceGroup", team).
		Set(fixture.Cluster, "spec.clusterNetwork.services.cidrBlocks", "[172.16.0.0/16]").
		Set(fixture.Pool, "spec.identity", "UserAssigned").
		SetText(fixture.Pool, "spec.userAssignedIdentities[0].providerID", "azure://"+nodeIdentity)
}

// writeFleet fills a new folder with clusters, so many to a file.
func writeFleet(dir string, clusters, perFile int) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	const placeholder = "team-n"
	template := clusterOf(placeholder).YAML()
	for first := 0; first < clusters; first += perFile {
		var text strings.Builder
		for team := first; team < first+perFile; team++ {
			text.WriteString(strings.ReplaceAll(template, placeholder, teamName(team)))
		}
		if err := os.WriteFile(filepath.Join(dir, teamName(first)+".yaml"), []byte(text.String()), 0o600); err != nil {
			return err
		}
	}
	return nil
}
