package armclient

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
)

// Method is a way to sign in.
type Method int

// The ways to sign in. UserLogin is that of the person who runs the command.
const (
	ClientSecret Method = iota + 1
	ClientCertificate
	WorkloadIdentity
	ManagedIdentity
	UserLogin
)

// Credential is who asks Azure.
type Credential struct {
	Method Method
	// Cloud is empty for that of the Options.
	Cloud              string
	TenantID, ClientID string
	// Secret is the client secret or the certificate, and Password that of the certificate.
	Secret, Password []byte
}

// Format keeps the secrets out of every log and message.
func (c Credential) Format(state fmt.State, _ rune) {
	_, _ = fmt.Fprintf(state, "client %q", c.ClientID)
}

// fingerprint covers the secrets, so that knowing a client ID is not enough to share its tokens or answers.
type fingerprint [sha256.Size]byte

func (c Credential) fingerprint() fingerprint {
	return sha256.Sum256(fmt.Appendf(nil, "%d %q %q %q %q %q", c.Method, c.Cloud, c.TenantID, c.ClientID, c.Secret, c.Password))
}

func (o *Options) signIn(c Credential, client azcore.ClientOptions) (azcore.TokenCredential, error) {
	// The authority is never a tenant's choice, so there is nothing for discovery to vouch for.
	const noDiscovery = true
	switch c.Method {
	case ClientSecret:
		return azidentity.NewClientSecretCredential(c.TenantID, c.ClientID, string(c.Secret),
			&azidentity.ClientSecretCredentialOptions{ClientOptions: client, DisableInstanceDiscovery: noDiscovery})
	case ClientCertificate:
		certificates, key, err := azidentity.ParseCertificates(c.Secret, c.Password)
		if err != nil {
			return nil, errors.New("the certificate cannot be read") // The cause could quote it.
		}
		return azidentity.NewClientCertificateCredential(c.TenantID, c.ClientID, certificates, key,
			&azidentity.ClientCertificateCredentialOptions{ClientOptions: client, DisableInstanceDiscovery: noDiscovery})
	case WorkloadIdentity:
		return azidentity.NewWorkloadIdentityCredential(&azidentity.WorkloadIdentityCredentialOptions{
			ClientOptions: client, DisableInstanceDiscovery: noDiscovery, TenantID: c.TenantID, ClientID: c.ClientID, TokenFilePath: o.TokenFile,
		})
	case ManagedIdentity:
		if o.Endpoint != "" || c.ClientID == "" {
			return nil, errors.New("a managed identity needs a client ID, and is not used with --azure-endpoint")
		}
		return azidentity.NewManagedIdentityCredential(&azidentity.ManagedIdentityCredentialOptions{ID: azidentity.ClientID(c.ClientID)})
	case UserLogin:
		return o.userLogin(client)
	}
	return nil, errors.New("it has no way to sign in")
}

// userLogin is not the SDK's default chain, which would probe the metadata address.
func (o *Options) userLogin(client azcore.ClientOptions) (azcore.TokenCredential, error) {
	switch {
	case os.Getenv("AZURE_CLIENT_SECRET") != "", os.Getenv("AZURE_CLIENT_CERTIFICATE_PATH") != "":
		return azidentity.NewEnvironmentCredential(&azidentity.EnvironmentCredentialOptions{ClientOptions: client, DisableInstanceDiscovery: true})
	case os.Getenv("AZURE_FEDERATED_TOKEN_FILE") != "":
		return o.signIn(Credential{Method: WorkloadIdentity, TenantID: os.Getenv("AZURE_TENANT_ID"), ClientID: os.Getenv("AZURE_CLIENT_ID")}, client)
	case o.Endpoint != "":
		return nil, errors.New("the Azure CLI's login is not used with --azure-endpoint")
	}
	return azidentity.NewAzureCLICredential(nil)
}
