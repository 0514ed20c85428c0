package repo_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/source/repo"
)

// FuzzResolve checks that whatever a name resolves to lies in the repository, and is what the operating system finds.
func FuzzResolve(f *testing.F) {
	g := NewWithT(f)
	outside := repo.RealPath(f.TempDir())
	root := filepath.Join(outside, "root")
	g.Expect(os.MkdirAll(filepath.Join(root, "a", "b"), 0o700)).To(Succeed())
	for _, name := range []string{"root/.git", "root/a/file", "file"} {
		g.Expect(os.WriteFile(filepath.Join(outside, name), nil, 0o600)).To(Succeed())
	}
	for name, target := range map[string]string{"down": "a/b", "a/up": "..", "out": "..", "absolute": outside, "loop": "loop"} {
		g.Expect(os.Symlink(target, filepath.Join(root, name))).To(Succeed())
	}
	repository := repo.Around(root)
	g.Expect(repository.Is("down/../file", repo.File)).To(BeTrue())

	for _, name := range []string{"a/file", "down/../file", "a/up/a//./b", "a/up/../file", "out/file", "absolute/file", "loop", ".git"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		resolved, kind := repository.Resolve(name)
		if kind == repo.Missing {
			return
		}
		g := NewWithT(t)
		g.Expect(filepath.IsLocal(resolved)).To(BeTrue(), resolved)
		g.Expect(resolved).NotTo(Equal(".git"))
		// Join would drop each ".." together with the link before it.
		g.Expect(filepath.EvalSymlinks(root + "/" + name)).To(Equal(filepath.Join(root, resolved)))
	})
}
