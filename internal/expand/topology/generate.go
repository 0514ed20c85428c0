package topology

import (
	"context"

	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/controllers/clustercache"
	"sigs.k8s.io/cluster-api/exp/topology/desiredstate"
	"sigs.k8s.io/cluster-api/exp/topology/scope"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/internal/expand/capi"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// generate runs Cluster API's generator as for a new cluster. With a current state it would plan an upgrade's next step.
func (j *job) generate(ctx context.Context) (contents map[graph.Slot]*unstructured.Unstructured, err error) {
	defer capi.Recover(&err)
	capi.EnableFeatures()
	if j.cluster.UID == "" {
		j.cluster.UID = types.UID(uuid.NewSHA1(uuid.Nil, []byte(object.KeyOf(j.Cluster).String())).String())
	}
	plane := j.bySlot[graph.Slot{Role: object.ControlPlaneRole}]
	j.cluster.Spec.InfrastructureRef.Name = j.bySlot[graph.Slot{Role: object.InfrastructureRole}].Name.Text
	j.cluster.Spec.ControlPlaneRef.Name = plane.Name.Text

	crds := contractReader{version: plane.template.content.GroupVersionKind().Version}
	generator, err := desiredstate.NewGenerator(crds, clustercache.NewFakeEmptyClusterCache(), extension{job: j}, nil, nil)
	if err != nil {
		return nil, err
	}
	state := scope.New(j.cluster)
	state.Current.ControlPlane = &scope.ControlPlaneState{}
	state.Blueprint = j.blueprint.forGenerator(j.cluster.Spec.Topology)
	desired, err := generator.Generate(ctx, state)
	if err != nil {
		return nil, err
	}
	return j.renamed(desired, crds.contract())
}

// contractReader answers the one question that the generator asks: which contract the control plane's CRD follows.
type contractReader struct {
	client.Client
	version string
}

// contract goes by the control plane's API version, as it does for every provider that has both.
func (c contractReader) contract() string {
	if c.version == clusterv1.GroupVersion.Version {
		return c.version
	}
	return "v1beta1"
}

func (c contractReader) Get(_ context.Context, _ client.ObjectKey, crd client.Object, _ ...client.GetOption) error {
	crd.SetLabels(map[string]string{object.CAPIGroup + "/" + c.contract(): c.version})
	return nil
}

// renamed returns the generator's objects by slot, with their names and references no longer random.
func (j *job) renamed(desired *scope.ClusterState, contract string) (map[graph.Slot]*unstructured.Unstructured, error) {
	contents := map[graph.Slot]*unstructured.Unstructured{}
	add := func(role object.Role, worker string, content *unstructured.Unstructured) (name string) {
		slot := graph.Slot{Role: role, Worker: worker}
		contents[slot] = content
		content.SetName(j.bySlot[slot].Name.Text)
		return content.GetName()
	}
	var err error
	addWorkers := func(role object.Role, worker string, workers runtime.Object) {
		content := &unstructured.Unstructured{}
		if err == nil {
			content.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(workers)
		}
		add(role, worker, content)
	}

	add(object.InfrastructureRole, "", desired.InfrastructureCluster)
	add(object.ControlPlaneRole, "", desired.ControlPlane.Object)
	if machines := desired.ControlPlane.InfrastructureMachineTemplate; machines != nil {
		path := []string{"spec", "machineTemplate", "spec", "infrastructureRef", "name"}
		if contract == "v1beta1" {
			path = []string{"spec", "machineTemplate", "infrastructureRef", "name"}
		}
		err = unstructured.SetNestedField(desired.ControlPlane.Object.Object, add(object.ControlPlaneMachinesRole, "", machines), path...)
	}
	for worker, state := range desired.MachineDeployments {
		machine := &state.Object.Spec.Template.Spec
		machine.Bootstrap.ConfigRef.Name = add(object.DeploymentBootstrapRole, worker, state.BootstrapTemplate)
		machine.InfrastructureRef.Name = add(object.DeploymentMachinesRole, worker, state.InfrastructureMachineTemplate)
		addWorkers(object.DeploymentRole, worker, state.Object)
	}
	for worker, state := range desired.MachinePools {
		machine := &state.Object.Spec.Template.Spec
		machine.Bootstrap.ConfigRef.Name = add(object.PoolBootstrapRole, worker, state.BootstrapObject)
		machine.InfrastructureRef.Name = add(object.PoolMachinesRole, worker, state.InfrastructureMachinePoolObject)
		addWorkers(object.PoolRole, worker, state.Object)
	}
	return contents, err
}
