package fieldpath_test

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
)

type disk struct {
	ID   string            `json:"id"`
	Tags map[string]string `json:"tags,omitempty"`
}

type machine struct {
	Name   string `json:"name"`
	OSDisk *disk  `json:"osDisk"`
	Disks  []disk `json:"disks"`
}

// FuzzCompile checks that a selector finds only fields that print as it is written, and that JSON has at the same path.
func FuzzCompile(f *testing.F) {
	for _, path := range []string{"name", "osDisk.id", "disks[].tags[team]", "disks[]", "disks[0]", "name.id", "disks[", "name]", ""} {
		f.Add(path)
	}
	obj := &machine{Name: "a", OSDisk: &disk{ID: "b"}, Disks: []disk{{ID: "c"}, {ID: "d", Tags: map[string]string{"team": "e"}}}}
	text, err := json.Marshal(obj)
	NewWithT(f).Expect(err).NotTo(HaveOccurred())
	var content map[string]any
	NewWithT(f).Expect(json.Unmarshal(text, &content)).To(Succeed())

	f.Fuzz(func(t *testing.T, path string) {
		selector, err := fieldpath.Compile(obj, path)
		if err != nil {
			return
		}
		g := NewWithT(t)
		selector.Each(obj, false, func(match fieldpath.Match) {
			g.Expect(match.Path.Unindexed()).To(Equal(path))
			value := match.Path.ValueIn(content)
			g.Expect(value).NotTo(BeNil())
			if text, isText := value.(string); isText {
				g.Expect(match.Text()).To(Equal(text))
			}
		})
	})
}
