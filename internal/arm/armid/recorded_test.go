package armid_test

import (
	"maps"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/testkit/moddir"
	"github.com/capz-armguard/armguard/internal/testkit/upstream"
)

// recordedID finds the IDs in Azure's answers. Those with braces were cut up by ASO's redaction of keys.
var recordedID = regexp.MustCompile(`"id": ?"(/(?i:subscriptions|providers)/[^"{]*)"`)

func TestEveryIDThatAzureGaveASOParses(t *testing.T) {
	recordings := upstream.Files(t, moddir.ASO, "internal/*/recordings/*.yaml")
	maps.Copy(recordings, upstream.Files(t, moddir.ASO, "internal/*/recordings/*/*.yaml"))
	faults, types := map[string]string{}, map[armid.Type]bool{}
	for _, text := range recordings {
		for _, match := range recordedID.FindAllStringSubmatch(text, -1) {
			unfolded := strings.Join(strings.Fields(match[1]), " ") // YAML breaks long lines at spaces.
			if id, err := armid.Parse(unfolded); err != nil {
				faults[match[1]] = err.Error()
			} else {
				types[id.Type] = true
			}
		}
	}
	g := NewWithT(t)
	g.Expect(len(types)).To(BeNumerically(">", 100))
	g.Expect(faults).To(BeEmpty())
}
