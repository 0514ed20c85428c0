package repo

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// This file reads other revisions of the same repository.

// ShareHistory makes a copy use the remotes and revisions of the repository that it was made of.
func (r *Repository) ShareHistory(original *Repository) {
	if isCheckout(original.Root) {
		r.mounts.original = original
	}
}

func (r *Repository) history() *Repository { return cmp.Or(r.mounts.original, r) }

// ask returns what git prints, or "" if it fails.
func (r *Repository) ask(args ...string) string {
	if !isCheckout(r.Root) {
		return ""
	}
	out, err := Git(r.mounts.ctx, r.Root, args...).Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}

func (r *Repository) commitOf(revision string) string {
	return r.ask("rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
}

// MountRevision mounts this repository as it is in a commit, a tag or a branch of git, and returns its top. A file there is
// shown as git would name it, like v1.0:infra/group.yaml.
func (r *Repository) MountRevision(revision string) (top string, err error) {
	return r.mounts.revisions.Get(revision, func() (string, error) {
		commit := r.history().commitOf(revision)
		if commit == "" {
			return "", fmt.Errorf("git knows no revision %.100q", revision)
		}
		files := newTree()
		if err := files.addRevision(r.mounts.ctx, r.history().Root, ".", commit); err != nil {
			return "", err
		}
		label := refPrefix.ReplaceAllString(revision, "")
		if label == commit {
			label = commit[:12]
		}
		show := func(inside string) string { return label + ":" + inside }
		return r.mounts.add("revision "+revision, func() *mount { return &mount{files: files, place: "revision", show: show} }), nil
	})
}

var refPrefix = regexp.MustCompile(`^refs/(heads|tags|remotes)/`)

// ErrShallow is for a question about history that a shallow clone cannot answer.
var ErrShallow = errors.New("git has too little history")

var versionLine = regexp.MustCompile(`(?m)^["']?version["']?: *["']?([^\s"'#]+)`)

func versionIn(text string) string {
	if match := versionLine.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// ChartVersion returns the version in a Chart.yaml, or "" if there is no such file.
func (r *Repository) ChartVersion(chartFile string) string {
	return versionIn(string(r.Text(chartFile)))
}

// VersionCommit returns the last commit, up to this revision, that changed the version in a Chart.yaml. It follows first
// parents, which are what a branch has been. The commit is "" if the files at hand are the first with that version.
func (r *Repository) VersionCommit(chartFile string) (commit string, err error) {
	text, err := r.Bytes(chartFile)
	if err != nil {
		return "", err
	}
	name, _ := r.Resolve(chartFile)
	head := r.commitOf(cmp.Or(r.revision, "HEAD"))
	if head == "" || IsMounted(name) {
		return "", fmt.Errorf("%s has no history in git", r.Show(name))
	}
	changes := r.ask("--literal-pathspecs", "rev-list", "--first-parent", head, "--", name)
	for change := range strings.FieldsSeq(changes) {
		if versionIn(r.ask("cat-file", "blob", change+":"+name)) != versionIn(string(text)) {
			return commit, nil
		}
		commit = change
	}
	// The oldest commit of a shallow clone seems to add every file. Its own text still names its parents.
	header, _, _ := strings.Cut(r.ask("cat-file", "commit", cmp.Or(commit, head)), "\n\n")
	if commit != "" && strings.Contains(header, "\nparent ") && r.commitOf(commit+"^") == "" {
		return "", ErrShallow
	}
	return commit, nil
}
