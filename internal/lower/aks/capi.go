package aks

import (
	"strings"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/body"
)

// This file fills in the values that CAPZ takes from Cluster API's objects.

// The fields of Cluster API that CAPZ passes on.
var (
	clusterNetworkPath = fieldpath.New("spec", "clusterNetwork")
	ReplicasPath       = fieldpath.New("spec", "replicas")
	PoolVersionPath    = fieldpath.New("spec", "template", "spec", "version")
)

// RangesPath is that of a Cluster's "pods" or "services".
func RangesPath(name string) *fieldpath.Path { return clusterNetworkPath.Child(name, "cidrBlocks") }

// setRanges copies a Cluster's first ranges into the document, as CAPZ does. A range that the document has stays, since
// a difference is an error of its own. Without the Cluster, a range that it lacks is unknown.
func setRanges(document *body.Document, capi *object.Cluster) {
	set := func(field, name string, ranges []string) {
		switch {
		case document.Get("networkProfile", field) != nil:
		case capi == nil || capi.HasUnreadNetwork:
			document.SetUnknown("networkProfile", field)
		case len(ranges) > 0:
			document.Set(ranges[0], body.Source{Object: capi, Path: RangesPath(name).Index(0)}, "networkProfile", field)
		}
	}
	var services, pods []string
	if capi != nil {
		services, pods = capi.Services, capi.Pods
	}
	set("serviceCidr", "services", services)
	set("podCidr", "pods", pods)
}

// fromRangesAlone is the cluster of a Cluster whose control plane has not arrived.
func fromRangesAlone(capi *object.Cluster) *Cluster {
	document := body.New(capi, nil, nil)
	document.IsPartial = true
	setRanges(document, capi)
	cluster := body.Decode[Cluster](document)
	cluster.CAPI = capi
	if capi.ControlPlane.Kind == object.AKSControlPlaneKind {
		cluster.API = Managed
	}
	return cluster
}

// setFromParent copies a MachinePool's version and replicas into the document, as setRanges does a Cluster's ranges.
func setFromParent(document *body.Document, parent *object.MachineGroup) {
	switch {
	case document.Get("orchestratorVersion") != nil:
	case parent == nil:
		document.SetUnknown("orchestratorVersion")
	case parent.Version != "":
		document.Set(strings.TrimPrefix(parent.Version, "v"), body.Source{Object: parent, Path: PoolVersionPath}, "orchestratorVersion")
	}
	switch {
	case document.Get("count") != nil:
	case parent == nil || parent.Replicas == nil:
		document.SetUnknown("count")
	default:
		document.Set(*parent.Replicas, body.Source{Object: parent, Path: ReplicasPath}, "count")
	}
}
