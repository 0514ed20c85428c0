// Package clusterapi checks Cluster API's own objects where they belong to an Azure cluster: what its webhooks and its
// topology controller would refuse, and mistakes between objects that nothing else reports.
package clusterapi

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

var (
	onClusters = []schema.GroupKind{object.ClusterKind}
	onClasses  = []schema.GroupKind{object.ClusterClassKind}
)

// Rules returns the rules on Cluster API's objects.
func Rules() []rule.Rule {
	return slices.Concat(topologyRules(), webhookRules(), referenceRules(), wiringRules())
}
