package cluster

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/internal/testkit/moddir"
)

// CAPIWatchFilter is the watch filter of the only objects that Cluster API's controllers act on.
const CAPIWatchFilter = "capi"

const (
	leaseHolder   = "the-tests"
	skipMigration = "--skip-crd-migration-phases=StorageVersionMigration,CleanupManagedFields"
)

var capzLease = client.ObjectKey{Namespace: metav1.NamespaceDefault, Name: "controller-leader-election-capz"}

// StartProviders installs and runs Cluster API and CAPZ. What clusterctl has installed of them is pointed at the processes.
func (c *Cluster) StartProviders(ctx context.Context) error {
	capi, err := c.installProvider(ctx, "capi", moddir.CAPI, "")
	if err != nil {
		return err
	}
	for _, project := range []string{"bootstrap/kubeadm", "controlplane/kubeadm"} {
		if _, err := c.installCRDs(ctx, moddir.CAPI, project, nil); err != nil {
			return err
		}
	}
	capz, err := c.installProvider(ctx, "capz", moddir.CAPZ, "")
	if err != nil {
		return err
	}
	if err := errors.Join(c.installASO(ctx, nil), c.waitForCRDs(ctx)); err != nil {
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
	c.CAPI, c.CAPZ = capi, capz
	if err := errors.Join(
		c.start(capi, c.kubeconfig, c.tool("capi-manager"), "--watch-filter", CAPIWatchFilter, "--feature-gates=ClusterTopology=true,RuntimeSDK=true", skipMigration),
		c.start(capz, c.kubeconfig, c.tool("capz-manager"), "--watch-filter=no-object-has-this", "--leader-elect", "--leader-election-namespace", capzLease.Namespace),
	); err != nil {
		return err
	}
	return errors.Join(capi.WaitUntilReady(ctx), capz.WaitUntilReady(ctx))
}

// StartKubeadmWebhooks adds the webhooks of the two kubeadm providers, whose controllers act on no object.
func (c *Cluster) StartKubeadmWebhooks(ctx context.Context) error {
	for tool, project := range map[string]string{"kubeadm-bootstrap": "bootstrap/kubeadm", "kubeadm-controlplane": "controlplane/kubeadm"} {
		p, err := c.installProvider(ctx, tool, moddir.CAPI, project)
		if err != nil {
			return err
		}
		args := []string{"--watch-filter=no-object-has-this", "--feature-gates=ClusterTopology=true,KubeadmBootstrapFormatIgnition=true", skipMigration}
		if err := errors.Join(c.waitForCRDs(ctx), c.start(p, c.kubeconfig, c.tool(tool+"-manager"), args...), p.WaitUntilReady(ctx)); err != nil {
			return err
		}
	}
	return nil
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

// installProvider creates the CRDs and webhook configurations of a project in a module, for the process that it returns.
func (c *Cluster) installProvider(ctx context.Context, name, modulePath, project string) (*Process, error) {
	p, err := c.newProcess(ctx, name)
	if err != nil {
		return nil, err
	}
	dir, err := c.installCRDs(ctx, modulePath, project, p)
	if err != nil {
		return nil, err
	}
	configurations, err := parseFiles(filepath.Join(dir, "config", "webhook", "manifests.yaml"))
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

// clusterctlLabel is on the CRDs whose objects clusterctl moves.
const clusterctlLabel = "clusterctl.cluster.x-k8s.io"

// installCRDs returns the project's folder. Without a manager, the CRDs convert nothing.
func (c *Cluster) installCRDs(ctx context.Context, modulePath, project string, manager *Process) (string, error) {
	module, err := moddir.Find(ctx, modulePath)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(module.Dir, project)
	crds, err := c.kustomize(ctx, filepath.Join(dir, "config", "crd"))
	if err != nil {
		return "", err
	}
	for _, crd := range crds {
		crd.SetLabels(labels.Merge(crd.GetLabels(), labels.Set{clusterctlLabel: ""}))
		webhook, converts, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "conversion", "webhook")
		if converts && manager != nil {
			c.pointAt(manager, webhook.(map[string]any))
		} else {
			unstructured.RemoveNestedField(crd.Object, "spec", "conversion")
		}
	}
	return dir, c.replace(ctx, crds...)
}
