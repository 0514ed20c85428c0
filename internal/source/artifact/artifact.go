// Package artifact works out which files of a source Flux packs, and so which its controllers get to see.
package artifact

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/source/repo"
)

// Spec is what a source of Flux says about its files.
type Spec struct {
	// Top is the resolved name of the source's folder.
	Top string
	// Ignore has patterns that win over those of each .sourceignore.
	Ignore string
	// SparseCheckout names the only folders that are checked out, unless it is empty.
	SparseCheckout []string
	Includes       []Include
}

// Include copies a path of another source's artifact into this one.
type Include struct {
	Spec
	// From is a resolved name below the other's Top, and To a path in this one.
	From, To string
}

// Of returns the repository as Flux has it for a source. What lies outside the source stays, such as a remote base.
func Of(repository *repo.Repository, spec Spec) *repo.Repository {
	grafts := map[string]string{}
	var all []*rules
	var add func(spec Spec)
	add = func(spec Spec) {
		own := &rules{Spec: spec, repository: repository}
		own.hasPatternsElsewhere = sync.OnceValue(func() bool { return repository.Any(own.Top, own.hasPatterns) })
		all = append(all, own)
		for _, include := range spec.Includes {
			grafts[path.Join(spec.Top, path.Clean("/"+include.To))] = include.From
			add(include.Spec)
		}
	}
	add(spec)
	// A local copy of one source may lie inside another, and then has only its own rules.
	slices.SortStableFunc(all, func(a, b *rules) int { return len(b.Top) - len(a.Top) })
	return repository.Narrowed(repo.Narrowing{Grafts: grafts, Hides: func(name string, isFolder, isLink bool) bool {
		i := slices.IndexFunc(all, func(r *rules) bool { return r.steps(name) != nil })
		return i >= 0 && (isLink || all[i].hides(name, isFolder))
	}})
}

type rules struct {
	Spec
	repository *repo.Repository
	// written keeps the answers of patternsIn.
	written memo.Table[string, []gitignore.Pattern]
	// hasPatternsElsewhere matters since one pattern anywhere takes the place of all of Flux's default ones.
	hasPatternsElsewhere func() bool
}

// steps returns nil for a name that is not below the top.
func (r *rules) steps(name string) []string {
	inside, isBelow := strings.CutPrefix(name, r.Top+"/")
	if name == r.Top || !isBelow && (r.Top != "." || repo.IsMounted(name)) {
		return nil
	}
	return strings.Split(inside, "/")
}

// hides keeps a folder that is ignored if something in it is not. Unlike git, Flux tests each file by itself.
func (r *rules) hides(name string, isFolder bool) bool {
	isKept := func(name string, isFolder bool) bool { return !r.ignores(name, isFolder) }
	return r.ignores(name, isFolder) && (!isFolder || !r.repository.Any(name, isKept))
}

var (
	ofVersionControl = sourceignore.VCSPatterns(nil)
	byDefault        = sourceignore.NewMatcher(sourceignore.DefaultPatterns(nil))
)

func (r *rules) ignores(name string, isFolder bool) bool {
	steps := r.steps(name)
	isCheckedOut := len(r.SparseCheckout) == 0 || slices.ContainsFunc(r.SparseCheckout, func(dir string) bool {
		return strings.HasPrefix(name+"/", path.Join(r.Top, dir)+"/")
	})
	if !isCheckedOut {
		return true
	}
	own := r.patternsIn(path.Dir(name))
	if len(own) == 0 && byDefault.Match(steps, isFolder) && !r.hasPatternsElsewhere() {
		return true
	}
	return sourceignore.NewMatcher(slices.Concat(ofVersionControl, own)).Match(steps, isFolder)
}

// patternsIn returns those that hold in a folder, the weakest first.
func (r *rules) patternsIn(dir string) []gitignore.Pattern {
	return r.written.Get(dir, func() []gitignore.Pattern {
		patterns := sourceignore.ReadPatterns(strings.NewReader(r.Ignore), nil)
		for ; ; dir = path.Dir(dir) {
			patterns = append(r.read(dir), patterns...)
			if dir == r.Top {
				return patterns
			}
		}
	})
}

func (r *rules) read(dir string) []gitignore.Pattern {
	return sourceignore.ReadPatterns(bytes.NewReader(r.repository.Text(path.Join(dir, sourceignore.IgnoreFile))), r.steps(dir))
}

func (r *rules) hasPatterns(name string, isFolder bool) bool {
	return !isFolder && path.Base(name) == sourceignore.IgnoreFile && len(r.read(path.Dir(name))) > 0
}
