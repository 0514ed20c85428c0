package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/capz-armguard/armguard/internal/moddir"
)

// CAPIWatchFilter is the watch filter of the only objects that Cluster API's controllers act on.
const CAPIWatchFilter = "capi"

const leaseHolder = "the-tests"

var capzLease = client.ObjectKey{Namespace: metav1.NamespaceDefault, Name: "controller-leader-election-capz"}

// StartProviders installs and runs Cluster API and CAPZ. What clusterctl has installed of them is pointed at the processes.
func (c *Cluster) StartProviders(ctx context.Context) error {
	capi, err := c.installProvider(ctx, "capi", moddir.CAPI, "bootstrap/kubeadm", "controlplane/kubeadm")
	if err != nil {
		return err
	}
	capz, err := c.installProvider(ctx, "capz", moddir.CAPZ)
	if err != nil {
		return err
	}
	if err := c.waitForCRDs(ctx); err != nil {
		return err
	}

	// While someone else holds its Lease, CAPZ serves its webhooks and starts no controller.
	if err := c.Admin.Create(ctx, &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: capzLease.Namespace, Name: capzLease.Name},
		Spec: coordinationv1.LeaseSpec{
			HolderIdentity: ptr.To(leaseHolder), RenewTime: ptr.To(metav1.NowMicro()),
			LeaseDurationSeconds: ptr.To(int32((365 * 24 * time.Hour).Seconds())),
		},
	}); err != nil {
		return err
	}
	c.CAPZ = capz
	if err := errors.Join(
		c.start(capi, c.kubeconfig, c.tool("capi-manager"), "--watch-filter", CAPIWatchFilter, "--feature-gates=ClusterTopology=true,RuntimeSDK=true",
			"--skip-crd-migration-phases=StorageVersionMigration,CleanupManagedFields"),
		c.start(capz, c.kubeconfig, c.tool("capz-manager"), "--watch-filter=no-object-has-this", "--leader-elect", "--leader-election-namespace", capzLease.Namespace),
	); err != nil {
		return err
	}
	return errors.Join(c.installASOStandIns(), capi.WaitUntilReady(ctx), capz.WaitUntilReady(ctx))
}

func (c *Cluster) checkCAPZNeverLed(ctx context.Context) error {
	var lease coordinationv1.Lease
	if err := c.Admin.Get(ctx, capzLease, &lease); err != nil {
		return err
	}
	if holder := ptr.Deref(lease.Spec.HolderIdentity, ""); holder != leaseHolder {
		return fmt.Errorf("CAPZ's Lease went to %q, so its controllers may have run", holder)
	}
	return nil
}

// installProvider creates a module's CRDs and webhook configurations. The CRDs of its sub-projects come without
// their managers, so they convert nothing.
func (c *Cluster) installProvider(ctx context.Context, name, modulePath string, subProjects ...string) (*Process, error) {
	p, err := c.newProcess(ctx, name)
	if err != nil {
		return nil, err
	}
	module, err := moddir.Find(ctx, modulePath)
	if err != nil {
		return nil, err
	}
	for _, project := range append(subProjects, ".") {
		crds, err := c.kustomize(ctx, filepath.Join(module.Dir, project, "config", "crd"))
		if err != nil {
			return nil, err
		}
		for _, crd := range crds {
			crd.SetLabels(labels.Merge(crd.GetLabels(), labels.Set{"clusterctl.cluster.x-k8s.io": ""})) // What lacks it is not moved.
			webhook, converts, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "conversion", "webhook")
			if converts && project == "." {
				c.pointAt(p, webhook.(map[string]any))
			} else {
				unstructured.RemoveNestedField(crd.Object, "spec", "conversion")
			}
		}
		if err := c.replace(ctx, crds...); err != nil {
			return nil, err
		}
	}

	text, err := os.ReadFile(filepath.Join(module.Dir, "config", "webhook", "manifests.yaml"))
	if err != nil {
		return nil, err
	}
	configurations, err := parse(string(text))
	if err != nil {
		return nil, err
	}
	for _, configuration := range configurations {
		configuration.SetName(name + "-" + configuration.GetName())
		for _, webhook := range webhooksOf(configuration) {
			c.pointAt(p, webhook)
		}
	}
	return p, c.replace(ctx, configurations...)
}

func (c *Cluster) installASOStandIns() error {
	return c.InstallStandIns("resources/ResourceGroup", "containerservice/ManagedCluster", "containerservice/ManagedClustersAgentPool",
		"authorization/RoleAssignment", "network/VirtualNetwork")
}

// InstallStandIns creates CRDs that take any content, for ASO kinds named as in fixture.AddASO.
// ASO's module ships no CRDs, and its operator would call Azure.
func (c *Cluster) InstallStandIns(kinds ...string) error {
	var crds []*apiextensionsv1.CustomResourceDefinition
	for _, name := range kinds {
		group, name, _ := strings.Cut(name, "/")
		kind := schema.GroupVersionKind{Group: group + ".azure.com", Version: "v1api20240101", Kind: name}
		plural, _ := meta.UnsafeGuessKindToResource(kind)
		crds = append(crds, &apiextensionsv1.CustomResourceDefinition{
			ObjectMeta: metav1.ObjectMeta{Name: plural.Resource + "." + kind.Group},
			Spec: apiextensionsv1.CustomResourceDefinitionSpec{
				Group: kind.Group, Scope: apiextensionsv1.NamespaceScoped,
				Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind.Kind, Singular: strings.ToLower(kind.Kind), Plural: plural.Resource},
				Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
					Name: kind.Version, Served: true, Storage: true,
					Schema: &apiextensionsv1.CustomResourceValidation{
						OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: ptr.To(true)},
					},
				}},
			},
		})
	}
	_, err := envtest.InstallCRDs(c.Config, envtest.CRDInstallOptions{CRDs: crds})
	return err
}
