package cluster

import (
	"context"
	"encoding/base64"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// GuardLabel on a namespace, an ARMPolicy or a CRD names the armguard installation that guards it. A namespace without it has stock CAPZ.
const GuardLabel = "test.example.com/guard"

// Guard is one armguard installation. Several can run side by side, each for its own namespaces.
type Guard struct {
	*Process
	Name string
}

// InstallGuard applies config/default and runs the manager with the Deployment's arguments and service account,
// followed by args. It reports on the Clusters that have its name as their watch filter. It does not wait for readiness.
func (c *Cluster) InstallGuard(ctx context.Context, name string, args ...string) (*Guard, error) {
	p, err := c.newProcess(ctx, "armguard-"+name)
	if err != nil {
		return nil, err
	}
	deployment, err := c.applyGuard(ctx, name, func(webhook map[string]any) { c.pointAt(p, webhook) })
	if err != nil {
		return nil, err
	}
	return c.runGuard(ctx, p, name, c.Armguard, deployment, append([]string{"--watch-filter", name}, args...))
}

// applyGuard creates the objects of config/default, after connect has said how each webhook is reached.
func (c *Cluster) applyGuard(ctx context.Context, name string, connect func(webhook map[string]any)) (*appsv1.Deployment, error) {
	components, err := c.kustomize(ctx, filepath.Join(c.root, "config", "default"))
	if err != nil {
		return nil, err
	}
	var deployment appsv1.Deployment
	for _, component := range components {
		if component.GroupVersionKind().Group == "cert-manager.io" {
			continue
		}
		if webhooks := webhooksOf(component); len(webhooks) > 0 {
			component.SetName(component.GetName() + "-" + name)
			for _, webhook := range webhooks {
				connect(webhook)
				selector := "namespaceSelector"
				if subject, _, _ := strings.Cut(webhook["name"].(string), "."); subject == "policy" || subject == "crd" {
					selector = "objectSelector" // These have no namespace.
				}
				webhook[selector] = map[string]any{"matchLabels": map[string]any{GuardLabel: name}}
			}
		}
		if err := c.create(ctx, component); err != nil {
			return nil, err
		}
		if component.GetKind() == "Deployment" {
			if err := c.Admin.Get(ctx, client.ObjectKeyFromObject(component), &deployment); err != nil {
				return nil, err
			}
		}
	}
	return &deployment, c.waitForCRDs(ctx)
}

// RunInstalledGuard runs binary as the Deployment that is installed in a namespace, and points the webhooks at it.
func (c *Cluster) RunInstalledGuard(ctx context.Context, namespace, binary string) (*Guard, error) {
	p, err := c.newProcess(ctx, "armguard-installed")
	if err != nil {
		return nil, err
	}
	for _, kind := range []string{"Mutating", "Validating"} {
		configuration := &unstructured.Unstructured{}
		configuration.SetAPIVersion("admissionregistration.k8s.io/v1")
		configuration.SetKind(kind + "WebhookConfiguration")
		if err := c.Admin.Get(ctx, client.ObjectKey{Name: "armguard-" + strings.ToLower(kind) + "-webhook-configuration"}, configuration); err != nil {
			return nil, err
		}
		for _, webhook := range webhooksOf(configuration) {
			c.pointAt(p, webhook)
		}
		if err := c.Admin.Update(ctx, configuration); err != nil {
			return nil, err
		}
	}
	var deployment appsv1.Deployment
	if err := c.Admin.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "armguard-controller-manager"}, &deployment); err != nil {
		return nil, err
	}
	return c.runGuard(ctx, p, "installed", binary, &deployment, nil)
}

func (c *Cluster) runGuard(ctx context.Context, p *Process, name, binary string, deployment *appsv1.Deployment, args []string) (*Guard, error) {
	pod := deployment.Spec.Template.Spec
	kubeconfig, err := c.kubeconfigFor(ctx, deployment.Namespace, pod.ServiceAccountName, p.name)
	if err != nil {
		return nil, err
	}
	if _, err := c.IssueCertificate(ctx); err != nil {
		return nil, err
	}
	local := []string{"--webhook-host", loopback, "--leader-election-namespace", deployment.Namespace, "--profiler-address", address(p.profilerPort)}
	args = slices.Concat(ArgumentsOf(deployment), local, c.Azure.Flags(), args)
	return &Guard{Process: p, Name: name}, c.start(p, kubeconfig, binary, args...)
}

// ArgumentsOf returns the manager's arguments, with the variable filled in as the kubelet would.
func ArgumentsOf(deployment *appsv1.Deployment) []string {
	var args []string
	for _, arg := range deployment.Spec.Template.Spec.Containers[0].Args {
		args = append(args, strings.ReplaceAll(arg, "$(POD_NAMESPACE)", deployment.Namespace))
	}
	return args
}

func (c *Cluster) kubeconfigFor(ctx context.Context, namespace, serviceAccount, name string) (string, error) {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: serviceAccount}}
	var request authenticationv1.TokenRequest
	if err := c.Admin.SubResource("token").Create(ctx, account, &request); err != nil {
		return "", fmt.Errorf("requesting a token: %w", err)
	}
	path := filepath.Join(c.dir, name+".kubeconfig")
	return path, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: c.Config.Host, CertificateAuthorityData: c.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: request.Status.Token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, path)
}

// ClientConfig is how Cluster API reaches the guard's runtime hooks.
func (c *Cluster) ClientConfig(g *Guard) string {
	return fmt.Sprintf("{url: %q, caBundle: %s}", "https://"+g.WebhookAddress(), base64.StdEncoding.EncodeToString(c.authorities))
}
