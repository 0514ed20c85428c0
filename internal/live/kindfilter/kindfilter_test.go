package kindfilter_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/arm/asokinds"
	"github.com/capz-armguard/armguard/internal/live/kindfilter"
)

// FuzzParse checks that the webhooks and the role get the resource of every ASO kind that a pattern matches.
func FuzzParse(f *testing.F) {
	for _, pattern := range []string{kindfilter.DefaultPattern(), "*", " KeyVault.azure.com/vault ;db*", "future.azure.com/Thing;network.azure.com/*", ";/;"} {
		f.Add(pattern)
	}
	f.Fuzz(func(t *testing.T, pattern string) {
		kinds := kindfilter.Parse(pattern)
		for _, kind := range asokinds.Known().Kinds {
			resource := schema.GroupResource{Group: kind.Group, Resource: kind.Plural}
			if len(kinds.Among(kind.GroupKind())) > 0 && !kinds.Has(resource) {
				t.Errorf("%q matches %s, but lacks %s", pattern, kind.Name, resource)
			}
		}
	})
}
