package repo

import (
	"cmp"
	"os"
	"slices"
	"strings"
)

// Branches is what git and a pipeline's environment tell about the branch that the files at hand are meant for.
type Branches struct {
	repository *Repository
	base       string
	// Heads and Tags hold full names by short ones. A branch of a remote comes before the local one.
	Heads, Tags map[string]string
	// Current is the branch that is checked out, and Target the one that the change goes into, if that is said.
	Current, Target string
	defaults        []string
}

// targetVariables name the target of a pull request on GitHub, GitLab and Azure DevOps.
var targetVariables = []string{"GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "SYSTEM_PULLREQUEST_TARGETBRANCH"}

// Branches asks git. base is the revision that the change is compared with, if any.
func (r *Repository) Branches(base string) *Branches {
	r = r.history()
	b := &Branches{repository: r, base: base, Heads: map[string]string{}, Tags: map[string]string{}, defaults: []string{"main", "master"}}
	for ref := range strings.FieldsSeq(r.ask("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes", "refs/tags")) {
		if tag, isTag := strings.CutPrefix(ref, "refs/tags/"); isTag {
			b.Tags[tag] = ref
		} else if name := branchOf(ref); !strings.HasPrefix(b.Heads[name], "refs/remotes/origin/") {
			b.Heads[name] = ref
		}
	}
	b.Current = branchOf(r.ask("symbolic-ref", "--quiet", "HEAD"))
	if name := branchOf(r.ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")); name != "" {
		b.defaults = append(b.defaults, name)
	}
	if base != "" {
		b.Target = branchOf(r.ask("rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", base))
	}
	if b.Target == b.Current {
		b.Target = ""
	}
	for _, variable := range targetVariables {
		b.Target = cmp.Or(b.Target, strings.TrimPrefix(os.Getenv(variable), "refs/heads/"))
	}
	return b
}

// branchOf returns "" for a ref that is no branch.
func branchOf(ref string) string {
	if rest, isRemote := strings.CutPrefix(ref, "refs/remotes/"); isRemote {
		_, name, _ := strings.Cut(rest, "/")
		return name
	}
	if name, isLocal := strings.CutPrefix(ref, "refs/heads/"); isLocal {
		return name
	}
	return ""
}

// IsDefault reports whether a branch is the server's default, or has a usual name for that.
func (b *Branches) IsDefault(name string) bool {
	return name == "HEAD" || slices.Contains(b.defaults, name)
}

// MayBeTarget is for a change whose target is not said. It may go into any branch that it may have started from.
func (b *Branches) MayBeTarget(name string) bool {
	ref := b.Heads[name]
	if ref == "" || b.IsDefault(b.Current) {
		return false
	}
	isAncestor := func(older, newer string) bool {
		return Git(b.repository.mounts.ctx, b.repository.Root, "merge-base", "--is-ancestor", "--end-of-options", older, newer).Run() == nil
	}
	if b.base == "" {
		return isAncestor(ref, "HEAD")
	}
	if isAncestor(b.base, ref) {
		return true
	}
	// The base may be a commit of the change itself.
	isOnDefault := slices.ContainsFunc(b.defaults, func(other string) bool { return b.Heads[other] != "" && isAncestor(ref, b.Heads[other]) })
	return isAncestor(ref, b.base) && !isOnDefault
}
