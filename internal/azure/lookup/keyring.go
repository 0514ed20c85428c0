package lookup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/azure/armclient"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// Secrets returns a Secret's data, or nil if there is no such Secret.
type Secrets func(ctx context.Context, namespace, name string) (map[string][]byte, error)

// Keyring finds what the credentials in a running cluster sign in with. It reads each Secret once, and is for one goroutine.
type Keyring struct {
	Graph   *graph.Graph
	Secrets Secrets

	read map[object.Key]map[string][]byte
	// Err is set if a Secret could not be read, which says nothing about the credential.
	Err error
}

// Open returns the login of a credential.
func (k *Keyring) Open(ctx context.Context, named facts.Credential) (armclient.Credential, error) {
	if named.IsIdentity {
		return k.fromIdentity(ctx, named)
	}
	return k.fromASO(ctx, named)
}

func (k *Keyring) session(ctx context.Context, client *armclient.Client, named facts.Credential) (*armclient.Session, *facts.Problem) {
	credential, err := k.Open(ctx, named)
	if err != nil {
		return nil, unusable(err)
	}
	return sessionOf(client, credential)
}

func sessionOf(client *armclient.Client, credential armclient.Credential) (*armclient.Session, *facts.Problem) {
	session, err := client.As(credential)
	if err != nil {
		return nil, unusable(err)
	}
	return session, nil
}

func unusable(err error) *facts.Problem {
	return &facts.Problem{Reason: facts.NoCredential, Text: "there is no usable credential: " + err.Error()}
}

func (k *Keyring) fromIdentity(ctx context.Context, named facts.Credential) (armclient.Credential, error) {
	identity := k.Graph.IdentityOf(named)
	if identity == nil {
		return armclient.Credential{}, fmt.Errorf("%s was not found", named)
	}
	spec := &identity.Spec
	labels, found := k.Graph.Get(object.Key{Kind: object.NamespaceKind, Name: named.UsedIn}).(*object.Meta)
	if !found || !graph.MayAllow(spec.AllowedNamespaces, named.UsedIn, labels) {
		return armclient.Credential{}, fmt.Errorf("%s does not allow this namespace", named)
	}

	credential := armclient.Credential{Cloud: named.Cloud, TenantID: spec.TenantID, ClientID: spec.ClientID}
	switch spec.Type {
	case infrav1.WorkloadIdentity:
		credential.Method = armclient.WorkloadIdentity
	case infrav1.UserAssignedMSI:
		credential.Method = armclient.ManagedIdentity
	case infrav1.ServicePrincipal, infrav1.ManualServicePrincipal, infrav1.ServicePrincipalCertificate:
		if spec.CertPath != "" {
			return credential, errNamesFile
		}
		data := k.secret(ctx, spec.ClientSecret.Namespace, spec.ClientSecret.Name)
		credential.Method = armclient.ClientSecret
		credential.Secret = data["clientSecret"]
		if spec.Type == infrav1.ServicePrincipalCertificate {
			credential.Method = armclient.ClientCertificate
			if credential.Secret == nil {
				credential.Secret = data["certificate"]
				credential.Password = data["password"]
			}
		}
		if credential.Secret == nil {
			return credential, fmt.Errorf("the Secret of %s was not found, or has no clientSecret", named)
		}
	default:
		return credential, errNamesFile
	}
	return credential, nil
}

var errNamesFile = errors.New("it is a file in another pod, and armguard reads no file that an object names")

// fromASO ignores the keys with which a Secret could choose where tokens go.
func (k *Keyring) fromASO(ctx context.Context, named facts.Credential) (armclient.Credential, error) {
	data := k.secret(ctx, named.Namespace, named.Name)
	credential := armclient.Credential{
		Method: armclient.WorkloadIdentity, Cloud: named.Cloud,
		TenantID: strings.TrimSpace(string(data["AZURE_TENANT_ID"])), ClientID: strings.TrimSpace(string(data["AZURE_CLIENT_ID"])),
	}
	switch {
	case credential.TenantID == "" || credential.ClientID == "":
		return credential, fmt.Errorf("the Secret %.253q was not found, or lacks AZURE_TENANT_ID or AZURE_CLIENT_ID", named.Name)
	case data["AZURE_CLIENT_SECRET"] != nil:
		credential.Method = armclient.ClientSecret
		credential.Secret = data["AZURE_CLIENT_SECRET"]
	case data["AZURE_CLIENT_CERTIFICATE"] != nil:
		credential.Method = armclient.ClientCertificate
		credential.Secret = data["AZURE_CLIENT_CERTIFICATE"]
		credential.Password = data["AZURE_CLIENT_CERTIFICATE_PASSWORD"]
	case data["AZURE_USER_ASSIGNED_IDENTITY_CREDENTIALS"] != nil:
		return credential, errNamesFile
	case string(data["AUTH_MODE"]) == "podidentity":
		credential.Method = armclient.ManagedIdentity
	}
	return credential, nil
}

func (k *Keyring) secret(ctx context.Context, namespace, name string) map[string][]byte {
	key := object.Key{Namespace: namespace, Name: name}
	data, known := k.read[key]
	if known || namespace == "" {
		return data
	}
	data, err := k.Secrets(ctx, namespace, name)
	k.Err = cmp.Or(k.Err, err)
	if k.read == nil {
		k.read = map[object.Key]map[string][]byte{}
	}
	k.read[key] = data
	return data
}
