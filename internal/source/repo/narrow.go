package repo

import (
	"maps"
	"path"
)

// Narrowing turns the files of a repository into those that a deployer gets.
type Narrowing struct {
	// Hides picks what is left out, by resolved names.
	Hides func(name string, isFolder, isLink bool) bool
	// Grafts holds resolved names, each by a further name that is to lead to it. A folder is merged with one that is there.
	Grafts map[string]string
}

// Narrowed returns the repository with the same names, as a deployer sees it.
func (r *Repository) Narrowed(n Narrowing) *Repository {
	s := &narrowed{whole: r, hides: n.Hides, added: map[string]map[string]Kind{}, targets: map[string]string{}}
	for name, target := range n.Grafts {
		s.graft(name, target)
	}
	return &Repository{Root: r.Root, files: r.files, narrowed: s, show: r.show, mounts: r.mounts, revision: r.revision}
}

// narrowed covers the mounted names too.
type narrowed struct {
	whole *Repository
	hides func(name string, isFolder, isLink bool) bool
	// added holds the entries that grafts give to a folder, and targets where each graft leads.
	added   map[string]map[string]Kind
	targets map[string]string
}

func (s *narrowed) graft(name, target string) {
	if s.whole.Is(name, Folder) && s.whole.Is(target, Folder) {
		for _, child := range s.whole.Children(target) {
			if resolved, _ := s.whole.Resolve(child); resolved == child { // No link, so this ends.
				s.graft(path.Join(name, path.Base(child)), child)
			}
		}
		return
	}
	s.targets[name] = target
	top, _ := splitMounted(name)
	for kind := graft; name != top; name, kind = path.Dir(name), Folder {
		if s.added[path.Dir(name)] == nil {
			s.added[path.Dir(name)] = map[string]Kind{}
		}
		s.added[path.Dir(name)][path.Base(name)] = kind
	}
}

func (s *narrowed) readDir(dir string) (map[string]Kind, error) {
	all, err := s.whole.listOrFail(dir)
	kinds := make(map[string]Kind, len(all))
	maps.Copy(kinds, all)
	maps.Copy(kinds, s.added[dir])
	maps.DeleteFunc(kinds, func(base string, kind Kind) bool {
		name := path.Join(dir, base)
		isFolder := kind == Folder || kind == graft && s.whole.Is(s.targets[name], Folder)
		leadsToGraft := kind == Folder && s.added[name] != nil
		return !leadsToGraft && s.hides(name, isFolder, kind == link)
	})
	if s.added[dir] != nil {
		err = nil // It need not exist by itself.
	}
	return kinds, err
}

// Any reports whether a test holds for a file or a folder below dir. It follows no link, and HasListed does not count it.
func (r *Repository) Any(dir string, test func(name string, isFolder bool) bool) bool {
	kinds, _ := r.readDir(dir) // What cannot be listed is missing.
	for base, kind := range kinds {
		name := path.Join(dir, base)
		if base != ".git" && (kind == File || kind == Folder) && (test(name, kind == Folder) || kind == Folder && r.Any(name, test)) {
			return true
		}
	}
	return false
}
