package armid_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/arm/armid"
)

// FuzzFill checks that no value can move to another place in the ID, whatever slashes or braces it has.
func FuzzFill(f *testing.F) {
	f.Add("g", "net", "web")
	f.Add("g", "{name}", "}{")
	f.Add("providers", "providers", "subscriptions")
	f.Add("g", "net/subnets/other", "")
	f.Fuzz(func(t *testing.T, group, network, subnet string) {
		parent, err := armid.TemplateOf(armid.VirtualNetwork).Fill(guid, group, network)
		if err != nil {
			return
		}
		id, err := armid.TemplateUnder(parent.String(), armid.Subnet).Fill(subnet)
		if err != nil {
			return
		}
		g := NewWithT(t)
		g.Expect(id.Type).To(Equal(armid.Subnet))
		g.Expect([]string{id.Group, parent.Name, id.Name}).To(Equal([]string{group, network, subnet}))
		g.Expect(id.String()).To(Equal(armid.Format(guid, group, armid.Subnet, network, subnet)))
	})
}
