package manager

import (
	"context"
	"crypto/tls"
	"fmt"
	"strings"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
)

// watchCertificate follows a TLS Secret, named like "namespace/name", until ctx ends. It returns the option that serves
// it. As a volume, the Secret would hold up the pod until it is issued, and for up to two minutes more while the
// kubelet backs off.
func watchCertificate(ctx context.Context, config *rest.Config, secretName string) (func(*tls.Config), error) {
	namespace, name, _ := strings.Cut(secretName, "/")
	if namespace == "" || name == "" {
		return nil, fmt.Errorf("--webhook-cert-secret is %q, but must be NAMESPACE/NAME", secretName)
	}
	client, err := corev1client.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("creating the client for the serving certificate: %w", err)
	}

	// A Secret that is deleted or spoilt leaves the last good certificate in use.
	var current atomic.Pointer[tls.Certificate]
	load := func(obj any) {
		data := obj.(*corev1.Secret).Data
		pair, err := tls.X509KeyPair(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey])
		if err != nil {
			ctrl.Log.Error(err, "The Secret has no usable serving certificate", "secret", secretName)
			return
		}
		current.Store(&pair)
		ctrl.Log.Info("Loaded the serving certificate", "secret", secretName)
	}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType:    &corev1.Secret{},
		ListerWatcher: cache.NewListWatchFromClient(client.RESTClient(), "secrets", namespace, fields.OneTermEqualSelector(metav1.ObjectNameField, name)),
		Handler:       cache.ResourceEventHandlerFuncs{AddFunc: load, UpdateFunc: func(_, obj any) { load(obj) }},
	})
	go informer.RunWithContext(ctx)

	return func(config *tls.Config) {
		// Until there is a certificate, each handshake fails, and with it the readiness probe.
		config.GetCertificate = func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			if pair := current.Load(); pair != nil {
				return pair, nil
			}
			return nil, fmt.Errorf("waiting for a certificate in the Secret %s", secretName)
		}
	}, nil
}
