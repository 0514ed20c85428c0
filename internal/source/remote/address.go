package remote

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

// These are narrower than what a URL may be, so that git, ssh and Go cannot find different hosts in one.
const (
	hostPattern = `[A-Za-z0-9][A-Za-z0-9_.-]*|\[[0-9a-fA-F:]+\]`
	pathPattern = `[\w.~+%@:=,/-]*`
)

var (
	withScheme = regexp.MustCompile(`^([a-z]+)://(\w[\w.~:+=%-]*@)?((?:` + hostPattern + `)(?::\d+)?)(?:/` + pathPattern + `)?$`)
	// likeSCP is git's short form for SSH.
	likeSCP = regexp.MustCompile(`^\w[\w.-]*@(` + hostPattern + `):[\w~/]` + pathPattern + `$`)

	schemes = map[Kind][]string{Chart: {"https", "http"}, File: {"https", "http"}, OCI: {"oci"}, Git: {"https", "http", "ssh", "git"}}
)

// ErrAddress is for a URL with a query, a variable or another odd character in it. ErrTransport is for one that names a
// file or a program.
var (
	ErrAddress   = errors.New("its address is no plain URL")
	ErrTransport = fmt.Errorf("%w of HTTP, SSH, git or a registry", ErrAddress)
)

var schemeStart = regexp.MustCompile(`^(\w+):[:/]|^[/.-]`)

// Host returns the one that serves a source, with its port if the URL has one.
func (s Source) Host() (string, error) {
	if match := likeSCP.FindStringSubmatch(s.URL); match != nil && s.Kind == Git {
		return strings.ToLower(match[1]), nil
	}
	if start := schemeStart.FindStringSubmatch(s.URL); start != nil && !slices.Contains(schemes[s.Kind], start[1]) {
		return "", ErrTransport
	}
	match := withScheme.FindStringSubmatch(s.URL)
	if match == nil {
		return "", ErrAddress
	}
	// Git decodes these URLs before it looks for the host.
	if !strings.HasPrefix(match[1], "http") && strings.Contains(match[2], "%") {
		return "", ErrAddress
	}
	return strings.ToLower(match[3]), nil
}

var userInfo = regexp.MustCompile(`^(\w+://)[^/]*@`)

// Canonical leaves out of a URL its user and password, and the endings that make no difference.
func Canonical(address string) string {
	return strings.TrimSuffix(strings.TrimRight(userInfo.ReplaceAllString(address, "$1"), "/"), ".git")
}

var (
	scpStart = regexp.MustCompile(`^\w[\w.-]*@[^:/]+:`)
	urlStart = regexp.MustCompile(`^\w+://[^/]*/`)
	// versionInPath finds a release or a commit in the URL of a file.
	versionInPath = regexp.MustCompile(`[/_-]v?\d+\.\d+\.\d+|/[0-9a-f]{40}/`)
)

// ParseBase reads an entry of a kustomization that is a URL, as kustomize would. inside is a path in the source.
func ParseBase(entry string) (source Source, inside string, isRemote bool) {
	address, query, _ := strings.Cut(strings.TrimPrefix(entry, "git::"), "?")
	if rest, isShort := strings.CutPrefix(strings.Replace(address, ":", "/", 1), "github.com/"); isShort {
		address = "https://github.com/" + rest
	}
	start := cmp.Or(urlStart.FindString(address), scpStart.FindString(address))
	if start == "" {
		return Source{}, "", false
	}
	rest := address[len(start):]
	isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(rest))
	if isManifest && strings.HasPrefix(entry, "http") && !strings.Contains(rest, "//") {
		return Source{Kind: File, URL: entry, IsMoving: !versionInPath.MatchString("/" + rest)}, path.Base(rest), true
	}
	repository, inside := splitRepository(rest)
	parameters, _ := url.ParseQuery(query) // kustomize passes over what does not parse.
	hasSubmodules := !slices.Contains([]string{"false", "f", "0"}, strings.ToLower(parameters.Get("submodules")))
	return RepositoryAt(start+repository, cmp.Or(parameters.Get("ref"), parameters.Get("version")), hasSubmodules), strings.Trim(inside, "/"), true
}

// splitRepository cuts the path of a URL after the repository, which has two segments unless a marker shows its end.
func splitRepository(whole string) (repository, inside string) {
	if before, after, isAzureRepos := strings.Cut(whole, "_git/"); isAzureRepos {
		name, inside, _ := strings.Cut(after, "/")
		return before + "_git/" + name, inside
	}
	if repository, inside, isMarked := strings.Cut(whole, "//"); isMarked {
		return repository, inside
	}
	if repository, inside, isMarked := strings.Cut(whole, ".git"); isMarked {
		return repository + ".git", inside
	}
	owner, rest, _ := strings.Cut(whole, "/")
	name, inside, _ := strings.Cut(rest, "/")
	return path.Join(owner, name), inside
}
