package run_test

import (
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/run"
	"github.com/capz-armguard/armguard/internal/source/load"
)

func resourceGroup(name, location string) string {
	return "apiVersion: resources.azure.com/v1api20200601\nkind: ResourceGroup\nmetadata:\n  name: " + name + "\nspec:\n  location: " + location + "\n"
}

func readFile(t *testing.T, reader run.Reader, name string, documents ...string) []*load.Entry {
	t.Helper()
	set, err := reader.Read(t.Context(), fstest.MapFS{name: {Data: []byte(strings.Join(documents, "---\n"))}})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	NewWithT(t).Expect(set.Entries).To(HaveLen(len(documents)))
	return set.Entries
}

func TestAnyFileSystemIsRendered(t *testing.T) {
	g := NewWithT(t)
	set, err := run.Reader{}.Read(t.Context(), fstest.MapFS{
		"team/kustomization.yaml": {Data: []byte("namespace: team\nresources: [group.yaml]\n")},
		"team/group.yaml":         {Data: []byte(resourceGroup("data", "westeurope"))},
	})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(set.Unreadable).To(BeEmpty())
	g.Expect(set.Entries).To(HaveLen(1))
	g.Expect(set.Entries[0].Object.GetNamespace()).To(Equal("team"))
}

func TestRevisionsShareOnlyWhatIsUnchanged(t *testing.T) {
	g := NewWithT(t)
	reader := run.Reader{Decoded: &load.Decoded{}}
	kept := resourceGroup("kept", "westeurope")
	first := readFile(t, reader, "a.yaml", kept, resourceGroup("edited", "westeurope"))
	second := readFile(t, reader, "b.yaml", resourceGroup("edited", "eastus"), kept, kept)

	g.Expect(second[0].Object).NotTo(BeIdenticalTo(first[1].Object))
	g.Expect(second[1].Object).To(BeIdenticalTo(first[0].Object))
	g.Expect(second[1].Text.FileName).To(HaveSuffix("b.yaml"))
	g.Expect(second[2].Object).NotTo(BeIdenticalTo(first[0].Object), "a second definition stays one")
}
