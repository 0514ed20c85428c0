package fetch

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v4/pkg/helmpath"

	"github.com/capz-armguard/armguard/internal/files/remote"
)

// This file reads Helm repositories. Helm's own client can be given neither a limit on size nor a list of hosts.

const maxIndexSize = 64 << 20

// index is what is needed of an index.yaml.
type index struct {
	Entries map[string][]chartVersion
	// hosts are those that served it.
	hosts []string
}

type chartVersion struct {
	Version, Digest string
	URLs            []string
}

// parsing lets one index be parsed at a time, which takes many times its size.
var parsing sync.Mutex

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
	version, isListed := pick(listed.Entries[j.source.URL[cut+1:]], j.source.Version)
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
	if err != nil {
		return nil, err
	}
	parsing.Lock()
	defer parsing.Unlock()
	listed := &index{hosts: own.list()}
	// As in Helm, one odd entry does not spoil the others.
	var ofEntry *yaml.TypeError
	if err := yaml.Unmarshal(text, listed); err != nil && !errors.As(err, &ofEntry) || listed.Entries == nil {
		return nil, errors.New("it is no index of a Helm repository")
	}
	return listed, nil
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

// helmAccount is what `helm repo add` has stored for a repository.
type helmAccount struct {
	URL, Username, Password string
	CAFile                  string `yaml:"caFile"`
	CertFile                string `yaml:"certFile"`
	KeyFile                 string `yaml:"keyFile"`
	SkipsVerification       bool   `yaml:"insecure_skip_tls_verify"`
	IsForAllHosts           bool   `yaml:"pass_credentials_all"`

	settings *tls.Config
}

func helmFile(variable, usual string) string {
	if name := os.Getenv(variable); name != "" {
		return name
	}
	return helmpath.ConfigPath(usual)
}

func accountFor(base *url.URL) (*helmAccount, error) {
	name := helmFile("HELM_REPOSITORY_CONFIG", "repositories.yaml")
	text, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var stored struct{ Repositories []helmAccount }
	if yaml.Unmarshal(text, &stored) != nil {
		return nil, fmt.Errorf("%s is no list of Helm repositories", name) // The library's message may quote a password.
	}
	for _, account := range stored.Repositories {
		if remote.Canonical(account.URL) == remote.Canonical(base.String()) {
			return &account, account.loadTLS()
		}
	}
	return &helmAccount{}, nil
}

func (a *helmAccount) loadTLS() error {
	a.settings = &tls.Config{InsecureSkipVerify: a.SkipsVerification}
	if a.CAFile != "" {
		authorities, err := os.ReadFile(a.CAFile)
		if err != nil {
			return err
		}
		a.settings.RootCAs = x509.NewCertPool()
		a.settings.RootCAs.AppendCertsFromPEM(authorities)
	}
	if a.CertFile == "" {
		return nil
	}
	certificate, err := tls.LoadX509KeyPair(a.CertFile, a.KeyFile)
	a.settings.Certificates = []tls.Certificate{certificate}
	return err
}

// client sends the password to the repository's own host only, unless Helm has been told otherwise.
func (a *helmAccount) client(visits *visits, base *url.URL) *http.Client {
	return newClient(visits, a.settings, func(request *http.Request) {
		isOwn := request.URL.Scheme == base.Scheme && strings.EqualFold(request.URL.Host, base.Host)
		if a.Username != "" && (isOwn || a.IsForAllHosts && request.Response == nil) {
			request.SetBasicAuth(a.Username, a.Password)
		}
	})
}
