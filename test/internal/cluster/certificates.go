package cluster

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/client-go/util/cert"
)

// serviceName is what the API server expects of a webhook behind armguard's Service.
const serviceName = "armguard-webhook-service.armguard-system.svc"

type keyPair struct {
	certificate, key []byte
}

func (c *Cluster) certificateDir() string { return filepath.Join(c.dir, "serving") }

func (c *Cluster) issueCertificates() error {
	var first keyPair
	for _, pair := range []*keyPair{&first, &c.renewed} {
		var err error
		if pair.certificate, pair.key, err = cert.GenerateSelfSignedCertKey(serviceName, []net.IP{net.ParseIP(loopback)}, nil); err != nil {
			return err
		}
	}
	c.authorities = slices.Concat(first.certificate, c.renewed.certificate)
	return errors.Join(
		c.mount(first),
		os.Symlink("..data/tls.crt", filepath.Join(c.certificateDir(), "tls.crt")),
		os.Symlink("..data/tls.key", filepath.Join(c.certificateDir(), "tls.key")),
	)
}

// mount writes a Secret as the kubelet does: into a new folder, which one link then swaps in.
func (c *Cluster) mount(pair keyPair) error {
	if err := os.MkdirAll(c.certificateDir(), 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(c.certificateDir(), "..")
	if err != nil {
		return err
	}
	link := filepath.Join(c.certificateDir(), "..data")
	old, _ := os.Readlink(link) // There is none at first.
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "tls.crt"), pair.certificate, 0o600),
		os.WriteFile(filepath.Join(dir, "tls.key"), pair.key, 0o600),
		os.Symlink(dir, link+"_tmp"), os.Rename(link+"_tmp", link), os.RemoveAll(old),
	)
}

// RenewCertificate replaces the serving certificate, and returns a configuration that trusts only the new one.
func (c *Cluster) RenewCertificate() (*tls.Config, error) {
	return trusting(c.renewed.certificate), c.mount(c.renewed)
}

// TLS trusts every webhook.
func (c *Cluster) TLS() *tls.Config { return trusting(c.authorities) }

func trusting(authorities []byte) *tls.Config {
	config := &tls.Config{RootCAs: x509.NewCertPool()}
	config.RootCAs.AppendCertsFromPEM(authorities)
	return config
}
