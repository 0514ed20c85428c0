package kustomize

import (
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/capz-armguard/armguard/internal/source/manifest"
)

// This file guards the global state of the libraries.

// The library keeps its OpenAPI schema in global maps, which it fills on first use and reads without a lock.
var (
	schemaLock sync.RWMutex
	loadSchema = sync.OnceFunc(func() {
		schemaLock.Lock()
		defer schemaLock.Unlock()
		openapi.Schema()
	})
)

// useSchema waits until a build may run, and returns the function that ends it. One that sets a schema runs alone.
func useSchema(setsIt bool) (done func()) {
	loadSchema()
	if !setsIt {
		schemaLock.RLock()
		return schemaLock.RUnlock
	}
	schemaLock.Lock()
	openapi.ResetOpenAPI()
	return func() {
		defer schemaLock.Unlock()
		openapi.ResetOpenAPI()
		openapi.Schema()
	}
}

// limitCopies keeps a JSON patch from doubling an object again and again.
var limitCopies = sync.OnceFunc(func() { jsonpatch.AccumulatedCopySizeLimit = manifest.MaxDocumentSize })
