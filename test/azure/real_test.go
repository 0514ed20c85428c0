//go:build azure

package azure

import (
	"cmp"
	"os"
	"testing"
)

func TestARealSubscription(t *testing.T) {
	subscription := os.Getenv("ARMGUARD_AZURE_SUBSCRIPTION")
	if subscription == "" {
		t.Fatal("sign in with `az login`, and set ARMGUARD_AZURE_SUBSCRIPTION to the ID of a subscription in which you have the role Reader")
	}
	place{subscription: subscription, region: cmp.Or(os.Getenv("ARMGUARD_AZURE_REGION"), "northeurope")}.check(t)
}
