// Package machinepool holds the rules for AzureMachinePool, which sits behind Cluster API's MachinePool gate.
package machinepool

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	infrav1exp "sigs.k8s.io/cluster-api-provider-azure/exp/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/rule"
)

var specPath = field.NewPath("spec")

// Rules returns the rules that only pools have.
func Rules() []rule.Rule {
	pools := []schema.GroupKind{object.AzureMachinePoolKind}
	return []rule.Rule{
		{
			ID: "pool-gate", Severity: rule.Error, BeyondCAPZ: true, Kinds: pools, Check: checkGate,
			Summary: "An AzureMachinePool is created only with the `MachinePool` feature gate on.",
			Doc:     "With the gate off, Cluster API makes no machines from it. Existing pools can still be updated and deleted.",
		},
		{
			ID: "pool-termination-timeout", Severity: rule.Error, Kinds: pools, Check: rule.On(checkTerminationTimeout),
			Summary: "`terminateNotificationTimeout` is 5 to 15 minutes.",
			Doc:     "That is how long Azure can delay the deletion of a scale set's instance after announcing it.",
		},
	}
}

func checkGate(p *rule.Pass) {
	if !p.Gates.MachinePool && p.Old == nil {
		p.Fault(specPath, "", "a pool cannot be created while the MachinePool feature gate is off").
			Fix("turn the gate on in Cluster API and in armguard, or use a MachineDeployment").Forbidden = true
	}
}

func checkTerminationTimeout(p *rule.Pass, pool *infrav1exp.AzureMachinePool) {
	if minutes := pool.Spec.Template.TerminateNotificationTimeout; minutes != nil {
		p.Between(specPath.Child("template", "terminateNotificationTimeout"), *minutes, 5, 15, "minutes")
	}
}
