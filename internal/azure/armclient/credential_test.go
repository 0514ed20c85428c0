//go:build unix

package armclient

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	. "github.com/onsi/gomega"
)

// signInWithCLI has a script in place of the Azure CLI, and no other login. It returns a token for a made-up audience.
func signInWithCLI(t *testing.T, options Options, script string) (string, error) {
	t.Helper()
	dir := t.TempDir()
	NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, "az"), []byte("#!/bin/sh\n"+script), 0o700)).To(Succeed())
	t.Setenv("PATH", dir)
	for _, name := range []string{"AZURE_CLIENT_SECRET", "AZURE_CLIENT_CERTIFICATE_PATH", "AZURE_FEDERATED_TOKEN_FILE"} {
		t.Setenv(name, "")
	}
	source, err := options.signIn(Credential{Method: UserLogin}, azcore.ClientOptions{})
	if err != nil {
		return "", err
	}
	token, err := tokens{source}.GetToken(t.Context(), policy.TokenRequestOptions{Scopes: []string{"https://arm.test/.default"}})
	return token.Token, err
}

// answersWithItsArguments gives those as the token.
const answersWithItsArguments = `echo "{\"accessToken\": \"$*\", \"expires_on\": 4102444800}"`

func TestWithoutVariablesTheAzureCLIGivesTheToken(t *testing.T) {
	NewWithT(t).Expect(signInWithCLI(t, Options{}, answersWithItsArguments)).
		To(And(HavePrefix("account get-access-token"), ContainSubstring("--resource https://arm.test")))
}

func TestTheAzureCLIsTokenGoesToNoOtherEndpoint(t *testing.T) {
	_, err := signInWithCLI(t, Options{Endpoint: "https://arm.test"}, answersWithItsArguments)
	NewWithT(t).Expect(err).To(MatchError("the Azure CLI's login is not used with --azure-endpoint"))
}

func TestWhatAFailingAzureCLIPrintsIsNotQuoted(t *testing.T) {
	_, err := signInWithCLI(t, Options{}, "echo hunter2 >&2; exit 1")
	NewWithT(t).Expect(err).To(MatchError("signing in to Azure failed"))
}
