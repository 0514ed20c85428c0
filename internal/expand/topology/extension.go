package topology

import (
	"context"
	"encoding/json"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	hooks "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	"sigs.k8s.io/cluster-api/exp/runtime/catalog"
	runtimeclient "sigs.k8s.io/cluster-api/exp/runtime/client"
	"sigs.k8s.io/cluster-api/exp/runtime/topologymutation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// extension is what the generator takes for an external patch. It is handed each template with its variables.
type extension struct {
	runtimeclient.Client
	job *job
}

func (e extension) CallExtension(_ context.Context, _ catalog.Hook, _ client.Object, _ string, request hooks.RequestObject, response hooks.ResponseObject, _ ...runtimeclient.CallExtensionOption) error {
	asked := request.(*hooks.GeneratePatchesRequest)
	answer := response.(*hooks.GeneratePatchesResponse)
	global := topologymutation.ToMap(asked.Variables)
	items := map[*part]*hooks.GeneratePatchesRequestItem{}
	for i := range asked.Items {
		part, err := e.job.partOf(&asked.Items[i], global)
		if err != nil {
			return err
		}
		items[part] = &asked.Items[i]
	}
	// The items come in the order of a map, and the order decides which of them the budget is enough for.
	for _, part := range e.job.planned {
		if items[part] == nil || part.IsPlaceholder {
			continue
		}
		if spec := e.job.patch(part); spec != nil {
			answer.Items = append(answer.Items, hooks.GeneratePatchesResponseItem{
				UID:       items[part].UID,
				PatchType: hooks.JSONPatchType,
				Patch:     fmt.Appendf(nil, `[{"op":"add","path":"/spec","value":%s}]`, spec),
			})
		}
	}
	return nil
}

// partOf finds an item's part, and gives that its variables, with stable names in the built-in ones.
func (j *job) partOf(item *hooks.GeneratePatchesRequestItem, global map[string]apiextensionsv1.JSON) (*part, error) {
	values, err := topologymutation.MergeVariableMaps(global, topologymutation.ToMap(item.Variables))
	if err != nil {
		return nil, err
	}
	var builtins hooks.Builtins
	if err := json.Unmarshal(values[hooks.BuiltinsName].Raw, &builtins); err != nil {
		return nil, err
	}
	part := j.bySlot[slotOf(item.HolderReference, &builtins)]
	j.stabilize(&builtins)
	stable, err := json.Marshal(builtins)
	values[hooks.BuiltinsName] = apiextensionsv1.JSON{Raw: stable}
	part.values = values
	return part, err
}

func slotOf(holder hooks.HolderReference, builtins *hooks.Builtins) graph.Slot {
	isBootstrap := holder.FieldPath == "spec.template.spec.bootstrap.configRef"
	switch {
	case builtins.MachineDeployment != nil && isBootstrap:
		return graph.Slot{Role: object.DeploymentBootstrapRole, Worker: builtins.MachineDeployment.TopologyName}
	case builtins.MachineDeployment != nil:
		return graph.Slot{Role: object.DeploymentMachinesRole, Worker: builtins.MachineDeployment.TopologyName}
	case builtins.MachinePool != nil && isBootstrap:
		return graph.Slot{Role: object.PoolBootstrapRole, Worker: builtins.MachinePool.TopologyName}
	case builtins.MachinePool != nil:
		return graph.Slot{Role: object.PoolMachinesRole, Worker: builtins.MachinePool.TopologyName}
	case holder.FieldPath == "spec.infrastructureRef":
		return graph.Slot{Role: object.InfrastructureRole}
	case holder.FieldPath == "spec.controlPlaneRef":
		return graph.Slot{Role: object.ControlPlaneRole}
	}
	return graph.Slot{Role: object.ControlPlaneMachinesRole}
}

func (j *job) stabilize(builtins *hooks.Builtins) {
	name := func(role object.Role, worker string) string {
		return j.bySlot[graph.Slot{Role: role, Worker: worker}].Name.Text
	}
	if plane := builtins.ControlPlane; plane != nil && plane.MachineTemplate != nil {
		plane.MachineTemplate.InfrastructureRef.Name = name(object.ControlPlaneMachinesRole, "")
	}
	if workers := builtins.MachineDeployment; workers != nil {
		workers.Name = name(object.DeploymentRole, workers.TopologyName)
		workers.Bootstrap.ConfigRef.Name = name(object.DeploymentBootstrapRole, workers.TopologyName)
		workers.InfrastructureRef.Name = name(object.DeploymentMachinesRole, workers.TopologyName)
	}
	if workers := builtins.MachinePool; workers != nil {
		workers.Name = name(object.PoolRole, workers.TopologyName)
		workers.Bootstrap.ConfigRef.Name = name(object.PoolBootstrapRole, workers.TopologyName)
		workers.InfrastructureRef.Name = name(object.PoolMachinesRole, workers.TopologyName)
	}
}
