package cluster

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// serviceName is what the API server expects of a webhook behind armguard's Service.
const serviceName = "armguard-webhook-service.armguard-system.svc"

// keyPair has the keys of a TLS Secret, which are also the files that the providers read.
type keyPair map[string][]byte

func (c *Cluster) certificateDir() string { return filepath.Join(c.dir, "serving") }

func (c *Cluster) issueCertificates() error {
	for _, pair := range []*keyPair{&c.serving, &c.renewed} {
		certificate, key, err := cert.GenerateSelfSignedCertKey(serviceName, []net.IP{net.ParseIP(loopback)}, nil)
		if err != nil {
			return err
		}
		*pair = keyPair{corev1.TLSCertKey: certificate, corev1.TLSPrivateKeyKey: key}
		c.authorities = append(c.authorities, certificate...)
	}
	errs := []error{os.Mkdir(c.certificateDir(), 0o700)}
	for name, data := range c.serving {
		errs = append(errs, os.WriteFile(filepath.Join(c.certificateDir(), name), data, 0o600))
	}
	return errors.Join(errs...)
}

func (p keyPair) secret() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "armguard-system", Name: "armguard-webhook-service-cert"}, Data: p}
}

// IssueCertificate stands in for cert-manager. It stores armguard's serving certificate unless there is one, and
// returns the authorities that a webhook's caller must trust.
func (c *Cluster) IssueCertificate(ctx context.Context) ([]byte, error) {
	return c.authorities, client.IgnoreAlreadyExists(c.Admin.Create(ctx, c.serving.secret()))
}

// RenewCertificate replaces armguard's serving certificate, and returns a configuration that trusts only the new one.
func (c *Cluster) RenewCertificate(ctx context.Context) (*tls.Config, error) {
	return trusting(c.renewed[corev1.TLSCertKey]), c.Admin.Update(ctx, c.renewed.secret())
}

// TLS trusts every webhook.
func (c *Cluster) TLS() *tls.Config { return trusting(c.authorities) }

func trusting(authorities []byte) *tls.Config {
	config := &tls.Config{RootCAs: x509.NewCertPool()}
	config.RootCAs.AppendCertsFromPEM(authorities)
	return config
}
