package topology

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capz-armguard/armguard/internal/graph/object"
)

func TestTheGeneratorCannotWriteToWhatClustersShare(t *testing.T) {
	shared := &unstructured.Unstructured{}
	shared.SetName("shared")
	b := &blueprint{
		class:     &clusterv1.ClusterClass{},
		templates: map[templateSlot]*template{{role: object.InfrastructureRole}: {content: shared}},
	}
	b.forGenerator(clusterv1.Topology{}).InfrastructureClusterTemplate.SetName("written")
	NewWithT(t).Expect(shared.GetName()).To(Equal("shared"))
}
