package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"

	"github.com/capz-armguard/armguard/internal/source/remote"
)

// This file reads Helm repositories. Helm's own client can be given neither a limit on size nor a list of hosts.

const maxIndexSize = 64 << 20

// index is an index.yaml.
type index struct {
	text []byte
	// hosts are those that served it.
	hosts []string
}

type chartVersion struct {
	Version, Digest string
	URLs            []string
}

func (j *job) chart(ctx context.Context) error {
	cut := strings.LastIndex(j.source.URL, "/")
	base, err := url.Parse(j.source.URL[:cut+1])
	if err != nil || base.Host == "" {
		return remote.ErrAddress
	}
	account, err := accountFor(base)
	if err != nil {
		return err
	}
	listed, err := j.indexes.Get(base.String(), func() (*index, error) { return j.readIndex(ctx, base, account) })
	if err != nil {
		return fmt.Errorf("index.yaml: %w", withoutURL(err))
	}
	if err := j.visits.admit(listed.hosts...); err != nil {
		return err
	}
	versions, err := listed.versionsOf(j.source.URL[cut+1:])
	if err != nil {
		return err
	}
	version, isListed := pick(versions, j.source.Version)
	if !isListed {
		return errors.New("the index of its repository does not list this version")
	}
	promised := "sha256:" + strings.TrimPrefix(version.Digest, "sha256:")
	if j.isCached && promised == j.pinned {
		return errUnchanged
	}
	address, err := base.Parse(version.URLs[0])
	if err != nil {
		return errors.New("the index of its repository has no valid URL for it")
	}
	archive, err := get(ctx, account.client(j.visits, base), address.String(), j.MaxSize)
	if err != nil {
		return err
	}
	if err := j.found(digestOf(archive)); err != nil {
		return err
	}
	if len(promised) == len(j.digest) && !strings.EqualFold(promised, j.digest) {
		return errors.New("its archive does not have the digest that the index of its repository gives")
	}
	return j.unpackChart(archive)
}

func (j *job) readIndex(ctx context.Context, base *url.URL, account *helmAccount) (*index, error) {
	own := &visits{allowed: j.Hosts}
	text, err := get(ctx, account.client(own, base), base.JoinPath("index.yaml").String(), min(j.MaxSize, maxIndexSize))
	return &index{text: text, hosts: own.list()}, err
}

// nextChart ends the entries of one chart, in an index that Helm has written.
var nextChart = regexp.MustCompile(`\n(?:  )?[^\s#-]`)

// parsing lets one index be parsed at a time.
var parsing sync.Mutex

// versionsOf first tries the chart's own part of the text, since parsing takes twenty times its size in memory.
func (x *index) versionsOf(chart string) ([]chartVersion, error) {
	parsing.Lock()
	defer parsing.Unlock()
	if _, own, isFound := bytes.Cut(x.text, []byte("\n  "+chart+":\n")); isFound {
		if end := nextChart.FindIndex(own); end != nil {
			own = own[:end[0]]
		}
		var versions []chartVersion
		if yaml.Unmarshal(own, &versions) == nil {
			return versions, nil
		}
	}
	var whole struct{ Entries map[string][]chartVersion }
	// As in Helm, one odd entry does not spoil the others.
	var ofEntry *yaml.TypeError
	if err := yaml.Unmarshal(x.text, &whole); err != nil && !errors.As(err, &ofEntry) || whole.Entries == nil {
		return nil, errors.New("its index.yaml is no index of a Helm repository")
	}
	return whole.Entries[chart], nil
}

// pick prefers the version as it is written to one that differs in a leading "v" or in its build.
func pick(versions []chartVersion, wanted string) (version chartVersion, isListed bool) {
	parsed, _ := semver.NewVersion(wanted) // It is exact.
	for _, matches := range []func(listed string) bool{
		func(listed string) bool { return listed == wanted },
		func(listed string) bool {
			other, err := semver.NewVersion(listed)
			return err == nil && other.Equal(parsed)
		},
	} {
		if i := slices.IndexFunc(versions, func(v chartVersion) bool { return matches(v.Version) && len(v.URLs) > 0 }); i >= 0 {
			return versions[i], true
		}
	}
	return chartVersion{}, false
}
