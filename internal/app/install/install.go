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

// Components returns the objects of config/default, each as JSON. In that form, another namespace can take the place of
// DefaultNamespace even if YAML would read its name as a number.
func Components() ([][]byte, error) {
	var components [][]byte
	for document := range strings.SplitSeq(built, "\n---\n") {
		component, err := yaml.YAMLToJSON([]byte(document))
		if err != nil {
			return nil, err
		}
		components = append(components, component)
	}
	return components, nil
}

// Render returns the manifests as YAML documents. The chart's templates do the same, and a test holds the two together.
func Render(o Options) ([]byte, error) {
	components, err := Components()
	if err != nil {
		return nil, err
	}
	kinds := kindfilter.Parse(o.CRDPattern)
	var out bytes.Buffer
	for _, component := range components {
		document := bytes.ReplaceAll(component, []byte(DefaultNamespace), []byte(o.Namespace))
		var head metav1.PartialObjectMetadata
		err := yaml.Unmarshal(document, &head)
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
		default:
			document, err = yaml.JSONToYAML(document)
		}
		if err != nil {
			return nil, fmt.Errorf("rendering %s %s: %w", head.Kind, head.Name, err)
		}
		fmt.Fprintf(&out, "---\n%s\n", bytes.TrimSpace(document))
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

// edit returns a changed object as YAML.
func edit[T any](document []byte, change func(*T)) ([]byte, error) {
	var obj T
	if err := yaml.UnmarshalStrict(document, &obj); err != nil {
		return nil, err
	}
	change(&obj)
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&obj)
	if err != nil {
		return nil, err
	}
	delete(content, "status")
	return yaml.Marshal(content)
}
