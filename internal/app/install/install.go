// Package install renders the manifests that install armguard.
package install

import (
	"bytes"
	_ "embed"
	"fmt"
	"strings"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/capz-armguard/armguard/internal/live/kindfilter"
	"github.com/capz-armguard/armguard/webhooks"
)

// DefaultNamespace is that of config/default.
const DefaultNamespace = "armguard-system"

// built is config/default, as kustomize builds it.
//
//go:embed zz_generated.yaml
var built string

// Options are what differs between installations. Namespace must be a valid name.
type Options struct {
	Namespace, Image, Mode, FeatureGates, CRDPattern string
}

// Render returns the manifests as YAML documents.
func Render(o Options) ([]byte, error) {
	kinds := kindfilter.Parse(o.CRDPattern)
	var out bytes.Buffer
	for document := range strings.SplitSeq(strings.ReplaceAll(built, DefaultNamespace, o.Namespace), "\n---\n") {
		var head metav1.PartialObjectMetadata
		err := yaml.Unmarshal([]byte(document), &head)
		switch {
		case err != nil:
		case head.Kind == "Deployment":
			document, err = edit(document, o.configure)
		case head.Kind == "ClusterRole" && strings.HasSuffix(head.Name, kinds.Role().Name):
			document, err = edit(document, func(role *rbacv1.ClusterRole) { role.Rules = kinds.Role().Rules })
		case head.Kind == "ValidatingWebhookConfiguration":
			document, err = edit(document, func(c *admissionregistrationv1.ValidatingWebhookConfiguration) {
				for i, webhook := range webhooks.ValidatingConfiguration(kinds).Webhooks {
					c.Webhooks[i].Rules = webhook.Rules
					c.Webhooks[i].MatchConditions = webhook.MatchConditions
				}
			})
		case head.Kind == "MutatingWebhookConfiguration":
			document, err = edit(document, func(c *admissionregistrationv1.MutatingWebhookConfiguration) {
				for i, webhook := range webhooks.MutatingConfiguration(kinds).Webhooks {
					c.Webhooks[i].Rules = webhook.Rules
				}
			})
		}
		if err != nil {
			return nil, fmt.Errorf("rendering %s %s: %w", head.Kind, head.Name, err)
		}
		fmt.Fprintf(&out, "---\n%s\n", strings.TrimSpace(document))
	}
	return out.Bytes(), nil
}

func (o Options) configure(deployment *appsv1.Deployment) {
	manager := &deployment.Spec.Template.Spec.Containers[0]
	manager.Image = o.Image
	manager.Args = append(manager.Args, "--mode="+o.Mode)
	if o.FeatureGates != "" {
		manager.Args = append(manager.Args, "--feature-gates="+o.FeatureGates)
	}
	if o.CRDPattern != kindfilter.DefaultPattern {
		manager.Args = append(manager.Args, "--crd-pattern="+o.CRDPattern)
	}
}

func edit[T any](document string, change func(*T)) (string, error) {
	var obj T
	if err := yaml.UnmarshalStrict([]byte(document), &obj); err != nil {
		return "", err
	}
	change(&obj)
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&obj)
	if err != nil {
		return "", err
	}
	delete(content, "status")
	text, err := yaml.Marshal(content)
	return string(text), err
}
