package deployers

import (
	"os"

	"sigs.k8s.io/yaml"
)

const outcomesFile = "testdata/outcomes.yaml"

// What can become of an Azure object.
const (
	left    = "left"
	updated = "updated"
	created = "created"
	deleted = "deleted"
	// remade is deleted and made anew.
	remade = "remade"
	// detached is deleted with a reconcile policy that leaves the resource in Azure.
	detached = "detached"
)

// Two causes of a failed sync. The others are the deployers' own reasons.
const (
	// invalid is the API server's refusal of an object.
	invalid = "Invalid"
	// wouldEmpty is Argo CD's skipping of a sync that would prune everything.
	wouldEmpty = "WouldEmpty"
)

// outcome is what the controllers made of a scenario's last commit. Where the order in which they run decides, a value
// has the result of each order, joined by " or ".
type outcome struct {
	Digest string `json:"digest"`
	// Objects has the fate of each Azure object, by KIND/NAMESPACE/NAME.
	Objects map[string]string `json:"objects"`
	// Failed has the cause for each deployer whose last sync failed.
	Failed map[string]string `json:"failed,omitempty"`
}

const either = " or "

func readOutcomes() (map[string]outcome, error) {
	text, err := os.ReadFile(outcomesFile)
	if err != nil {
		return nil, err
	}
	outcomes := map[string]outcome{}
	return outcomes, yaml.UnmarshalStrict(text, &outcomes)
}
