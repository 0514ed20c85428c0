package lookup_test

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/azure/armclient"
	"github.com/capz-armguard/armguard/internal/azure/lookup"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/target"
	"github.com/capz-armguard/armguard/internal/target/asokinds"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

func secrets(_ context.Context, namespace, name string) (map[string][]byte, error) {
	aso := func(client string) map[string][]byte {
		return map[string][]byte{"AZURE_SUBSCRIPTION_ID": []byte(Away), "AZURE_TENANT_ID": []byte("t"), "AZURE_CLIENT_ID": []byte(client), "AZURE_CLIENT_SECRET": []byte("s")}
	}
	return map[string]map[string][]byte{"team/away": aso("away"), "team/aso-credential": aso("namespace"), "ops/login": {"clientSecret": []byte("s")}}[namespace+"/"+name], nil
}

func credentialFor(t *testing.T, m Manifest, subscription string) (armclient.Credential, error) {
	t.Helper()
	g, byKind := NewWithT(t), map[string]object.Object{}
	var objects []object.Object
	for _, source := range m.In("team").Add("{apiVersion: v1, kind: Namespace, metadata: {name: team, labels: {tier: gold}}}").Objects {
		obj, err := object.Decode(source.Object, "", asokinds.Embedded())
		g.Expect(err).NotTo(HaveOccurred())
		objects, byKind[source.GetKind()] = append(objects, obj), obj
	}
	node := graph.New(t.Context(), graph.NewIndex(objects), target.Default()).Node(byKind[Cluster])
	keyring := &lookup.Keyring{Graph: node.Graph, Secrets: secrets}
	return keyring.Open(t.Context(), node.ReaderCredential(node.Object, nil, subscription))
}

func TestWhichCredentialAsks(t *testing.T) {
	const deployer, allowed = "c1c1c1c1-0000-4000-8000-000000000002", "spec.allowedNamespaces"
	second := SelfManaged().WithCredential("away", Away).Set(AzureCluster, CredentialFrom, "away")
	principal := SelfManaged().Set(Identity, "spec.type", "ServicePrincipal")
	for i, c := range []struct {
		Manifest
		subscription, client string
	}{
		{SelfManaged(), Away, deployer},
		{SelfManaged().Set(Identity, allowed, "{selector: {matchLabels: {tier: gold}}}"), Home, deployer},
		{principal.Set(Identity, "spec.clientSecret", "{namespace: ops, name: login}"), Home, deployer},
		{second, Home, deployer},
		{second, Away, "away"},
		{ASOManaged(), Home, "namespace"},
	} {
		NewWithT(t).Expect(credentialFor(t, c.Manifest, c.subscription)).To(HaveField("ClientID", c.client), "case %d", i)
	}
	for _, c := range []struct {
		Manifest
		message string
	}{
		{SelfManaged().Without(Identity), "was not found"},
		{SelfManaged().Set(Identity, allowed, "null"), "does not allow"},
		{SelfManaged().Set(Identity, allowed, "{list: [other]}"), "does not allow"},
		{SelfManaged().Set(Identity, allowed, "{selector: {}}"), "does not allow"},
		{principal.Set(Identity, "spec.clientSecret", "{name: login}"), "has no clientSecret"},
		{principal.Set(Identity, "spec.certPath", "certificate.pem"), "reads no file"},
		{SelfManaged().Set(Identity, "spec.type", "UserAssignedIdentityCredential"), "reads no file"},
	} {
		_, err := credentialFor(t, c.Manifest, Home)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(c.message)))
	}
}
