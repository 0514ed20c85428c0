package cluster

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/arm/asokinds"
	"github.com/capz-armguard/armguard/internal/arm/crdpattern"
)

// These are installed beside the kinds that CAPZ installs. Identities are of use only where ASO runs.
const (
	roleAssignments = ";authorization.azure.com/RoleAssignment"
	identities      = ";managedidentity.azure.com/UserAssignedIdentity"
)

// installASO creates ASO's real CRDs. With a manager they get their conversion and admission webhooks too. Without
// one, an object keeps of its version only the fields that the storage version has.
func (c *Cluster) installASO(ctx context.Context, manager *Process) error {
	crds, err := parseFiles(filepath.Join(c.tool("aso-manifests"), "crds", "*.yaml"))
	if err != nil {
		return err
	}
	kinds := asokinds.Known().InstalledByCAPZ + roleAssignments
	if manager != nil {
		kinds += identities
	}
	pattern := crdpattern.Parse(kinds)
	installed := sets.New[string]()
	for _, crd := range crds {
		group, _, _ := unstructured.NestedString(crd.Object, "spec", "group")
		kind, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
		if !pattern.Matches(group + "/" + kind) {
			continue
		}
		installed.Insert(crd.GetName())
		// ASO serves only what has the first label, and clusterctl moves only what has the second.
		crd.SetLabels(labels.Set{"app.kubernetes.io/name": "azure-service-operator", clusterctlLabel: ""})
		if manager != nil {
			webhook := map[string]any{"conversionReviewVersions": []any{"v1"}, "clientConfig": map[string]any{"service": map[string]any{"path": "/convert"}}}
			c.pointAt(manager, webhook)
			crd.Object["spec"].(map[string]any)["conversion"] = map[string]any{"strategy": "Webhook", "webhook": webhook}
		}
		if err := c.create(ctx, crd); err != nil {
			return err
		}
	}
	if manager == nil {
		return nil
	}
	return c.installASOWebhooks(ctx, manager, installed)
}

func (c *Cluster) installASOWebhooks(ctx context.Context, manager *Process, crds sets.Set[string]) error {
	configurations, err := parseFiles(filepath.Join(c.tool("aso-manifests"), "webhooks", "*", "manifests.yaml"))
	if err != nil {
		return err
	}
	for i, configuration := range configurations {
		var kept []any
		for _, webhook := range webhooksOf(configuration) {
			// The name is like "default.VERSION.PLURAL.GROUP".
			if name := strings.SplitN(webhook["name"].(string), ".", 3); crds.Has(name[2]) {
				c.pointAt(manager, webhook)
				kept = append(kept, webhook)
			}
		}
		configuration.SetName(fmt.Sprint("azureserviceoperator-", i))
		configuration.Object["webhooks"] = kept
	}
	return c.create(ctx, configurations...)
}

// startASO runs ASO's manager without a credential of its own, so that it makes no client for a managed identity.
func (c *Cluster) startASO(p *Process) error {
	p.kubeconfig = c.kubeconfig
	p.environment = append(c.Azure.ControllerEnvironment(), "POD_NAMESPACE=capz-system", "MAX_CONCURRENT_RECONCILES=4")
	p.command = []string{
		c.tool("aso-manager"), "--crd-management=none",
		"--webhook-port", strconv.Itoa(p.webhookPort), "--webhook-cert-dir", c.certificateDir(), "--health-addr", address(p.healthPort),
	}
	return c.launch(p)
}
