package kustomize

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/capz-armguard/armguard/internal/source/repo"
)

// FuzzConfine checks that an entry is either a gap, or becomes a path that starts with "./" and exists in the repository.
// It builds nothing.
func FuzzConfine(f *testing.F) {
	g := NewWithT(f)
	root := f.TempDir()
	g.Expect(os.MkdirAll(filepath.Join(root, "overlay"), 0o700)).To(Succeed())
	for _, name := range []string{".git", "base.yaml", "overlay/a=b", "overlay/git@host:repo"} {
		g.Expect(os.WriteFile(filepath.Join(root, name), nil, 0o600)).To(Succeed())
	}
	repository := repo.Around(root)

	for _, entry := range []string{"../base.yaml", "key=../base.yaml", "a=b", "git@host:repo", "https://git.invalid/base", "../../a", "/base.yaml", ""} {
		f.Add(entry)
	}
	f.Fuzz(func(t *testing.T, entry string) {
		generator := types.ConfigMapArgs{}
		generator.FileSources = []string{entry}
		k := &types.Kustomization{Resources: []string{entry}, Crds: []string{entry}, ConfigMapGenerator: []types.ConfigMapArgs{generator}}
		p := &Plan{view: repository.View(), copies: map[string]*types.Kustomization{}}
		p.add("overlay", "overlay/kustomization.yaml", k)

		kept := slices.Concat(k.Resources, k.Crds)
		for _, generator := range k.ConfigMapGenerator {
			// As in kustomize, what stands before "=" is the key.
			parts := strings.SplitN(generator.FileSources[0], "=", 2)
			kept = append(kept, parts[len(parts)-1])
		}
		g := NewWithT(t)
		g.Expect(len(kept) + len(p.Gaps)).To(Equal(3))
		for _, written := range kept {
			g.Expect(written).To(HavePrefix("./"))
			name := path.Join("overlay", written)
			g.Expect(filepath.IsLocal(name)).To(BeTrue(), name)
			g.Expect(filepath.Join(root, name)).To(BeAnExistingFile())
		}
	})
}
