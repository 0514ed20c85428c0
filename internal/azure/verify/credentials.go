package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/azure/armclient"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Secrets returns a Secret's data, or nil if there is no such Secret.
type Secrets func(ctx context.Context, namespace, name string) (map[string][]byte, error)

// Keyring finds the credentials that one cluster's own objects name. It reads each Secret once.
type Keyring struct {
	Graph   *graph.Graph
	Secrets Secrets
	Cluster *graph.Cluster
	// DefaultSecret is the ASO credential of a cluster that has no identity. Empty means the namespace's.
	DefaultSecret string

	read map[object.Key]map[string][]byte
	// Err is set if a Secret could not be read, which says nothing about the cluster.
	Err error
}

// For implements Credentials.
func (k *Keyring) For(ctx context.Context, q Question) (armclient.Credential, error) {
	if q.ASO != nil {
		return k.fromASO(ctx, q.ASO.CredentialName())
	}
	identity, cloud := k.identityRef()
	for _, obj := range []object.Object{q.Object, k.Cluster.DefinedIn(), k.Cluster.CAPI} {
		if obj == nil || obj.GetAnnotations()[object.CredentialFromAnnotation] == "" {
			continue
		}
		name := obj.GetAnnotations()[object.CredentialFromAnnotation]
		subscription := strings.TrimSpace(string(k.secret(ctx, k.Cluster.CAPI.Namespace, name)[object.SubscriptionKey]))
		if identity == nil || subscription != "" && armid.SameName(subscription, q.Subscription) {
			return k.fromASO(ctx, name)
		}
	}
	if identity == nil {
		return k.fromASO(ctx, cmp.Or(k.DefaultSecret, object.NamespaceCredential))
	}
	credential, err := k.fromIdentity(ctx, identity)
	credential.Cloud = cloud
	return credential, err
}

func cloudOf(cluster *graph.Cluster) string {
	switch {
	case cluster.SelfManaged != nil:
		return cluster.SelfManaged.Spec.AzureEnvironment
	case cluster.AKS != nil:
		return cluster.AKS.Spec.AzureEnvironment
	}
	return ""
}

// identityRef falls back on the ClusterClass's templates while the cluster's objects have yet to be made.
func (k *Keyring) identityRef() (ref *corev1.ObjectReference, cloud string) {
	switch cluster := k.Cluster; {
	case cluster.SelfManaged != nil:
		return cluster.SelfManaged.Spec.IdentityRef, cloudOf(cluster)
	case cluster.AKS != nil:
		return cluster.AKS.Spec.IdentityRef, cloudOf(cluster)
	}
	class, found := k.Graph.Get(k.Cluster.CAPI.Class).(*object.ClusterClass)
	if !found {
		return nil, ""
	}
	if template, found := k.Graph.Get(class.Infrastructure).(*infrav1.AzureClusterTemplate); found {
		return template.Spec.Template.Spec.IdentityRef, template.Spec.Template.Spec.AzureEnvironment
	}
	if template, found := k.Graph.Get(class.ControlPlane).(*infrav1.AzureManagedControlPlaneTemplate); found {
		return template.Spec.Template.Spec.IdentityRef, template.Spec.Template.Spec.AzureEnvironment
	}
	return nil, ""
}

func (k *Keyring) fromIdentity(ctx context.Context, ref *corev1.ObjectReference) (armclient.Credential, error) {
	namespace := k.Cluster.CAPI.Namespace
	key := object.Key{Kind: object.IdentityKind, Namespace: cmp.Or(ref.Namespace, namespace), Name: ref.Name}
	identity, found := k.Graph.Get(key).(*infrav1.AzureClusterIdentity)
	if !found {
		return armclient.Credential{}, fmt.Errorf("%s was not found", key)
	}
	spec := &identity.Spec
	labels, found := k.Graph.Get(object.Key{Kind: object.NamespaceKind, Name: namespace}).(*object.Meta)
	if !found || !graph.MayAllow(spec.AllowedNamespaces, namespace, labels) {
		return armclient.Credential{}, fmt.Errorf("%s does not allow this namespace", key)
	}

	credential := armclient.Credential{TenantID: spec.TenantID, ClientID: spec.ClientID}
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
			return credential, fmt.Errorf("the Secret of %s was not found, or has no clientSecret", key)
		}
	default:
		return credential, errNamesFile
	}
	return credential, nil
}

var errNamesFile = errors.New("it is a file in another pod, and armguard reads no file that an object names")

// fromASO ignores the keys with which a Secret could choose where tokens go.
func (k *Keyring) fromASO(ctx context.Context, name string) (armclient.Credential, error) {
	data := k.secret(ctx, k.Cluster.CAPI.Namespace, name)
	credential := armclient.Credential{
		Method: armclient.WorkloadIdentity, Cloud: cloudOf(k.Cluster),
		TenantID: strings.TrimSpace(string(data["AZURE_TENANT_ID"])), ClientID: strings.TrimSpace(string(data["AZURE_CLIENT_ID"])),
	}
	switch {
	case credential.TenantID == "" || credential.ClientID == "":
		return credential, fmt.Errorf("the Secret %.253q was not found, or lacks AZURE_TENANT_ID or AZURE_CLIENT_ID", name)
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
