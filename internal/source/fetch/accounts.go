package fetch

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v4/pkg/helmpath"

	"github.com/capz-armguard/armguard/internal/source/remote"
)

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
