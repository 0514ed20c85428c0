// Package feature declares armguard's feature gates.
package feature

import (
	"github.com/spf13/pflag"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/component-base/featuregate"
	capifeature "sigs.k8s.io/cluster-api/feature"
)

const (
	// MachinePool is Cluster API's gate for machine pools. Give it the value that Cluster API has.
	MachinePool = capifeature.MachinePool
	// ARMOwner turns on the owner annotations.
	ARMOwner featuregate.Feature = "ARMOwner"
	// AzureLookup lets the manager read Azure for its reports.
	AzureLookup featuregate.Feature = "AzureLookup"
	// RuntimeHooks serves Cluster API's Runtime SDK hooks.
	RuntimeHooks featuregate.Feature = "RuntimeHooks"
)

// Gates is the state of every gate.
type Gates struct {
	MachinePool  bool
	ARMOwner     bool
	AzureLookup  bool
	RuntimeHooks bool
}

// Defaults returns the gates as they are without the flag.
func Defaults() Gates { return Gates{MachinePool: true, ARMOwner: true, AzureLookup: true} }

// AddFlag adds --feature-gates. The function that it returns gives the gates once flags are parsed.
func AddFlag(flags *pflag.FlagSet) func() Gates {
	defaults := Defaults()
	gate := featuregate.NewFeatureGate()
	utilruntime.Must(gate.Add(map[featuregate.Feature]featuregate.FeatureSpec{
		MachinePool:  {Default: defaults.MachinePool, PreRelease: featuregate.Beta},
		ARMOwner:     {Default: defaults.ARMOwner, PreRelease: featuregate.Beta},
		AzureLookup:  {Default: defaults.AzureLookup, PreRelease: featuregate.Beta},
		RuntimeHooks: {Default: defaults.RuntimeHooks, PreRelease: featuregate.Alpha},
	}))
	gate.AddFlag(flags)
	return func() Gates {
		return Gates{
			MachinePool: gate.Enabled(MachinePool), ARMOwner: gate.Enabled(ARMOwner),
			AzureLookup: gate.Enabled(AzureLookup), RuntimeHooks: gate.Enabled(RuntimeHooks),
		}
	}
}
