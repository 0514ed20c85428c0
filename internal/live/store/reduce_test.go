package store

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/testkit/fixture"
)

func TestACachedObjectIsWhatALiveReadGives(t *testing.T) {
	for _, source := range fixture.SelfManaged().Join(fixture.ProtectedSubnets(1)).Objects {
		NewWithT(t).Expect(decode(source.DeepCopy())).To(Equal(reduce(source)))
	}
}
