package fieldpath_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
)

func TestAPathIsPrintedAsKubernetesPrintsIt(t *testing.T) {
	g := NewWithT(t)
	path := fieldpath.New("spec", "disks").Index(12).Child("tags").Key("a.b/c[0]").Child("")
	g.Expect(path.String()).To(Equal(field.NewPath("spec", "disks").Index(12).Child("tags").Key("a.b/c[0]").Child("").String()))
	g.Expect(path.Unindexed()).To(Equal("spec.disks[].tags[a.b/c[0]][]"))
}

func TestPathsAreComparedByTheirSteps(t *testing.T) {
	g := NewWithT(t)
	list := fieldpath.New("spec", "disks")
	g.Expect(list.Index(1).Child("lun").Within(list)).To(BeTrue())
	g.Expect(list.Within(list.Index(1))).To(BeFalse())
	g.Expect(list.Overlaps(list.Index(1))).To(BeTrue())
	g.Expect(list.Index(10).Overlaps(list.Index(1))).To(BeFalse())
	g.Expect(fieldpath.New("spec.disks").Overlaps(list)).To(BeFalse(), "a dot in a key is no step")
	g.Expect(fieldpath.New("spec").Key("disks").Equal(list)).To(BeTrue())
	g.Expect(fieldpath.Compare(list.Index(9), list.Index(10))).To(BeNumerically("<", 0))
}

func TestATreeFindsValuesAboveAndBelowAPath(t *testing.T) {
	g := NewWithT(t)
	disk := fieldpath.New("spec", "disks").Index(1)
	tree := &fieldpath.Tree[string]{}
	g.Expect(tree.Overlaps(nil)).To(BeFalse())
	tree.Add(disk, "here")

	g.Expect(tree.At(disk)).To(ConsistOf("here"))
	g.Expect(tree.At(disk.Child("lun"))).To(BeEmpty())
	g.Expect(tree.Covers(disk.Child("lun"))).To(BeTrue())
	g.Expect(tree.Covers(disk.Parent())).To(BeFalse())
	g.Expect(tree.Overlaps(disk.Parent())).To(BeTrue())
	g.Expect(tree.Overlaps(disk.Parent().Index(2))).To(BeFalse())
}
