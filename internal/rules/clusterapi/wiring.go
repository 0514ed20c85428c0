package clusterapi

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/expand/capi"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/graph/variables"
)

func wiringRules() []rule.Rule {
	return []rule.Rule{
		{
			ID: "api-server-port", Severity: rule.Warning, Runs: rule.OnFiles, Check: rule.On(checkPort),
			Kinds:   []schema.GroupKind{object.KubeadmControlPlaneKind},
			Summary: "The API server listens on the port that CAPZ's load balancer uses.",
			Doc: "The load balancer and its probe use the Cluster's `clusterNetwork.apiServerPort` on both sides, and kubeadm " +
				"listens on `bindPort`. Each is 6443 by default. It is a warning because a node may forward the port.",
		},
		{
			ID: "azure-json-secret", Severity: rule.Warning, Runs: rule.OnFiles, Reads: rule.TheField, Check: checkCloudConfig,
			Summary: "A node's `azure.json` comes from a Secret and a key that CAPZ makes.",
			Doc: "CAPZ names the Secret after the AzureMachineTemplate or AzureMachinePool, with `-azure-json` at the end. With " +
				"another name no machine is created. It is a warning because you may supply that Secret yourself.",
		},
		{
			ID: "capz-object-shared", Severity: rule.Warning, Runs: rule.OnFiles, Reads: rule.TheField, Check: rule.On(checkSharedObjects),
			Kinds:   []schema.GroupKind{object.AzureClusterKind},
			Summary: "Two clusters in one namespace do not give one name to different networks or NAT gateways.",
			Doc: "CAPZ keeps each as an ASO object of that name, whatever its resource group, so the second cluster takes the " +
				"first one's. This happens when a ClusterClass has the name written out.",
		},
	}
}

const defaultPort int64 = 6443

func checkPort(p *rule.Pass, plane *object.MachineGroup) {
	clusters := p.Graph.Linked(object.ClusterKind, object.KeyOf(plane))
	if len(clusters) != 1 || p.GeneratedFrom != nil && p.GeneratedFrom.IsPlaceholder {
		return
	}
	cluster := clusters[0].(*object.Cluster)
	if azure := graph.Get[*infrav1.AzureCluster](p.Graph, cluster.Infrastructure); azure == nil || object.IsExternallyManaged(azure) || azure.Spec.NetworkSpec.APIServerLB == nil {
		return
	}
	balanced := cmp.Or(cluster.APIServerPort, defaultPort)
	if balanced == defaultPort && !bytes.Contains(plane.JSON, []byte(`"bindPort"`)) {
		return
	}
	content := capi.Content(plane)
	config := specPath.Child("kubeadmConfigSpec")
	paths := []*fieldpath.Path{config.Child("initConfiguration", "localAPIEndpoint", "bindPort")}
	if replicas, _ := specPath.Child("replicas").ValueIn(content).(int64); replicas > 1 {
		paths = append(paths, config.Child("joinConfiguration", "controlPlane", "localAPIEndpoint", "bindPort"))
	}
	for _, path := range paths {
		written, _ := path.ValueIn(content).(int64)
		if bound := cmp.Or(written, defaultPort); bound != balanced {
			p.Report(path, bound, "the API server listens on port %d, but the load balancer and its probe use %d", bound, balanced).
				Fix("give bindPort and the Cluster's clusterNetwork.apiServerPort the same value").
				See(p.Graph.ValueOf(cluster).At(specPath.Child("clusterNetwork", "apiServerPort")), "the load balancer's port")
			return
		}
	}
}

const secretEnding = "-azure-json"

// secretKeys are those of the Secret that CAPZ makes.
var secretKeys = []string{"control-plane-azure.json", "worker-node-azure.json", "azure.json"}

// fileLists are where the bootstrap providers have their files.
var fileLists = []*fieldpath.Path{
	specPath.Child("files"),
	specPath.Child("template", "spec", "files"),
	specPath.Child("kubeadmConfigSpec", "files"),
	specPath.Child("kthreesConfigSpec", "files"),
	specPath.Child("k0sConfigSpec", "files"),
}

func checkCloudConfig(p *rule.Pass) {
	users := p.Parents()
	if plane, makesMachines := p.Object.(*object.MachineGroup); makesMachines {
		users = []*object.MachineGroup{plane}
	}
	isOnAzure := len(users) > 0 && object.ProviderOf(users[0]) == object.Azure
	if !isOnAzure || !bytes.Contains(object.JSONOf(p.Object), []byte(secretEnding)) {
		return
	}
	content := capi.Content(p.Object)
	for _, list := range fileLists {
		files, _ := list.ValueIn(content).([]any)
		for i := range files {
			for _, field := range []string{"secret", "secretRef"} {
				checkSecret(p, content, list.Index(i).Child("contentFrom", field), users[0])
			}
		}
	}
}

func checkSecret(p *rule.Pass, content map[string]any, path *fieldpath.Path, user *object.MachineGroup) {
	name, _ := path.Child("name").ValueIn(content).(string)
	key, _ := path.Child("key").ValueIn(content).(string)
	owner, isCloudConfig := strings.CutSuffix(name, secretEnding)
	namespace := p.Object.GetNamespace()
	isUnfilled := variables.In(name) || variables.In(user.Infrastructure.Name)
	if !isCloudConfig || isUnfilled || p.Graph.Has(object.Key{Kind: object.SecretKind, Namespace: namespace, Name: name}) {
		return
	}
	isMade := owner == user.Infrastructure.Name || slices.ContainsFunc(object.MachineKinds, func(kind schema.GroupKind) bool {
		maker := object.Key{Kind: kind, Namespace: namespace, Name: owner}
		// A class's template belongs to no Cluster, so CAPZ makes no Secret for it.
		return p.Graph.Has(maker) && len(p.Graph.Linked(object.ClusterClassKind, maker)) == 0
	})
	switch {
	case !isMade && p.GeneratedFrom != nil:
		p.Report(path.Child("name"), name, "CAPZ makes no Secret %.100q, since it names that after the cluster's own copy of the template", name).
			Fix("have a patch build the name from the built-in variable for the infrastructureRef's name")
	case !isMade:
		p.Report(path.Child("name"), name, "CAPZ makes no Secret %.100q, since it names that after the %s", name, user.Infrastructure.Kind.Kind).
			Fix("use %q", user.Infrastructure.Name+secretEnding).See(p.Graph.ValueOf(user).At(user.InfrastructurePath), "the machines that read it")
	case !slices.Contains(secretKeys, key) && !variables.In(key):
		p.Report(path.Child("key"), key, "CAPZ's Secret has no key %.100q", key).Fix("use %s or %s", secretKeys[0], secretKeys[1])
	}
}

func checkSharedObjects(p *rule.Pass, cluster *infrav1.AzureCluster) {
	network := &cluster.Spec.NetworkSpec
	path := specPath.Child("networkSpec")
	check := func(kind schema.GroupKind, name string, path *fieldpath.Path, groupOf func(*infrav1.AzureCluster) string) {
		key := object.Key{Kind: kind, Namespace: cluster.Namespace, Name: object.KubernetesName(name)}
		makers := p.Graph.Linked(object.AzureClusterKind, key)
		if len(makers) == 0 || object.IsExternallyManaged(cluster) {
			return
		}
		first := makers[0].(*infrav1.AzureCluster)
		if ours, theirs := groupOf(cluster), groupOf(first); !strings.EqualFold(ours, theirs) && !variables.In(ours) && !variables.In(theirs) {
			p.Report(path, name, "another cluster in the namespace has a %s named %.100q too, and CAPZ keeps both in one ASO object", kind.Kind, name).
				Fix("give each its own name; in a class, have a patch build it from .builtin.cluster.name").
				See(p.Graph.ValueOf(first).At(fieldpath.New("metadata", "name")), "the other cluster")
		}
	}
	check(object.VirtualNetworkKind, network.Vnet.Name, path.Child("vnet", "name"), func(c *infrav1.AzureCluster) string { return c.Spec.NetworkSpec.Vnet.ResourceGroup })
	if p.Cluster().NetworkMayExist() {
		return // CAPZ makes no gateway for a network that is not its own.
	}
	for i, subnet := range network.Subnets {
		name := path.Child("subnets").Index(i).Child("natGateway", "name")
		check(object.NATGatewayKind, subnet.NatGateway.Name, name, func(c *infrav1.AzureCluster) string { return c.Spec.ResourceGroup })
	}
}
