package armclient

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/spf13/pflag"
	"golang.org/x/time/rate"
)

// PublicCloud is the cloud of a cluster that names none.
const PublicCloud = "AzurePublicCloud"

// environment is one of Azure's clouds, with a tenth of the reads that it allows a principal in a subscription.
type environment struct {
	cloud.Configuration
	reads rate.Limit
}

const burst = 25

func environments() map[string]environment {
	const bucket, hourly = 25.0 / 10, 12000.0 / 3600 / 10
	return map[string]environment{
		PublicCloud:              {cloud.AzurePublic, bucket},
		"AzureChinaCloud":        {cloud.AzureChina, hourly},
		"AzureUSGovernmentCloud": {cloud.AzureGovernment, hourly},
	}
}

// Options come from whoever runs armguard. No object can name an endpoint or a file.
type Options struct {
	// Cloud is for credentials that name none.
	Cloud string
	// Endpoint and AuthorityHost together replace those of every cloud.
	Endpoint, AuthorityHost string
	// CAFile replaces the system's authorities.
	CAFile string
	// TokenFile holds the token for workload identity.
	TokenFile string
	// Period is the longest that an answer is kept, a catalogue's apart.
	Period time.Duration
	// IsOfUser is set where no controller shares the login, which may then use half of its reads.
	IsOfUser bool
	// AllowsValidation lets the two POSTs through.
	AllowsValidation bool
}

// AddFlags declares the flags for the cloud, the hosts and the files.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Cloud, "azure-cloud", PublicCloud, "cloud of the objects that name none: AzurePublicCloud, AzureChinaCloud or AzureUSGovernmentCloud")
	flags.StringVar(&o.Endpoint, "azure-endpoint", "", "https `URL` that replaces Azure Resource Manager; needs --azure-authority-host")
	flags.StringVar(&o.AuthorityHost, "azure-authority-host", "", "https `URL` that replaces the token service; needs --azure-endpoint")
	flags.StringVar(&o.CAFile, "azure-ca-file", "", "PEM `FILE` with the authorities to trust for Azure, in place of the system's")
	flags.StringVar(&o.TokenFile, "azure-token-file", cmp.Or(os.Getenv("AZURE_FEDERATED_TOKEN_FILE"), "/var/run/secrets/azure/tokens/azure-identity-token"),
		"`FILE` with the token for workload identity")
}

func (o *Options) check() error {
	if _, known := environments()[o.Cloud]; !known {
		return fmt.Errorf("--azure-cloud: %q is not AzurePublicCloud, AzureChinaCloud or AzureUSGovernmentCloud", o.Cloud)
	}
	if o.Endpoint == "" && o.AuthorityHost == "" {
		return nil
	}
	if hostOf(o.Endpoint) == "" || hostOf(o.AuthorityHost) == "" {
		return errors.New("--azure-endpoint and --azure-authority-host must both be https URLs")
	}
	return nil
}

func (o *Options) environment(name string) (environment, error) {
	env, known := environments()[cmp.Or(name, o.Cloud)]
	if !known {
		return env, fmt.Errorf("armguard cannot reach the cloud %.100q", name)
	}
	if o.Endpoint != "" {
		env.ActiveDirectoryAuthorityHost = o.AuthorityHost
		env.Services = map[cloud.ServiceName]cloud.ServiceConfiguration{
			cloud.ResourceManager: {Endpoint: o.Endpoint, Audience: env.Services[cloud.ResourceManager].Audience},
		}
	}
	return env, nil
}

func (o *Options) httpClient() (*http.Client, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = &tls.Config{MinVersion: tls.VersionTLS12}
	if o.CAFile != "" {
		pem, err := os.ReadFile(o.CAFile)
		if err != nil {
			return nil, fmt.Errorf("--azure-ca-file: %w", err)
		}
		transport.TLSClientConfig.RootCAs = x509.NewCertPool()
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("--azure-ca-file: %s holds no PEM certificate", o.CAFile)
		}
	}
	noRedirects := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: transport, CheckRedirect: noRedirects}, nil
}

// hostOf is empty for anything but an https URL.
func hostOf(text string) string {
	if parsed, err := url.Parse(text); err == nil && parsed.Scheme == "https" {
		return parsed.Host
	}
	return ""
}

func (e environment) endpoint() string { return e.Services[cloud.ResourceManager].Endpoint }

// signInHosts are those of the token service. China's has two names, and either may lead to the other.
func (e environment) signInHosts() []string {
	hosts := []string{hostOf(e.ActiveDirectoryAuthorityHost)}
	if e.ActiveDirectoryAuthorityHost == cloud.AzureChina.ActiveDirectoryAuthorityHost {
		hosts = append(hosts, "login.partner.microsoftonline.cn")
	}
	return hosts
}
