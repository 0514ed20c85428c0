package manager

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
)

func TestTheSecretsNameNeedsItsNamespace(t *testing.T) {
	for _, name := range []string{"cert", "/cert", "system/"} {
		_, err := watchCertificate(t.Context(), &rest.Config{}, name)
		NewWithT(t).Expect(err).To(MatchError(`--webhook-cert-secret is "` + name + `", but must be NAMESPACE/NAME`))
	}
}
