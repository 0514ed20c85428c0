SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DELETE_ON_ERROR:
.DEFAULT_GOAL := build

# A release needs these settings. With them everywhere, each package is compiled once.
export CGO_ENABLED := 0
export GOFLAGS := $(sort $(shell go env GOFLAGS) -trimpath)

# With more memory the compiler takes a sixth less time. What is tested keeps its own setting.
ROOMY := env GOGC=400
# Without -count, Go would reuse the result of a test that builds and runs a changed armguard. lint runs go vet.
GO_TEST := go test -count 1 -vet=off -toolexec '$(ROOMY)'

TOOLS := bin/tools
FUZZTIME ?= 30s
VERSION ?= v0.1.0
IMAGE ?= armguard:$(VERSION)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
OUT ?= out

.PHONY: help
help: ## List the targets.
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "%-18s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

.PHONY: build
build: ## Build bin/armguard.
	go build -o bin/armguard .

.PHONY: test
test: test-tools ## Run the unit tests, and those of the limits and on a real API server.
	$(GO_TEST) -timeout 20m ./...

.PHONY: test-e2e
test-e2e: test-tools $(TOOLS)/clusterctl $(TOOLS)/image ## Install a release with the real clusterctl, and use, move, upgrade and delete it.
	$(GO_TEST) -timeout 20m -tags e2e ./test/e2e

.PHONY: test-e2e-kind
test-e2e-kind: test-tools $(TOOLS)/clusterctl $(TOOLS)/image ## Do the same on kind. It needs Linux and a Docker engine.
	$(GO_TEST) -timeout 40m -tags e2e ./test/e2e -run TestLifecycle -kind

.PHONY: test-faults
test-faults: test-tools ## Stop, kill and restart things around two replicas under load.
	$(GO_TEST) -timeout 20m -tags faults ./test/faults

.PHONY: test-race
test-race: test-tools ## Run test and test-faults with the race detector, in the manager too. It needs a C compiler.
	CGO_ENABLED=1 $(GO_TEST) -race -timeout 40m ./...
	CGO_ENABLED=1 $(GO_TEST) -race -timeout 20m -tags faults ./test/faults

.PHONY: bench
bench: build test-tools $(TOOLS)/kubeconform ## Measure armguard beside kubeconform and CAPZ. BENCHFLAGS=-only=files is quick.
	go build -tags bench -o bin/peak ./test/bench/peak
	go run -tags bench ./test/bench $(BENCHFLAGS)

.PHONY: release
release: $(TOOLS)/image ## Write a clusterctl repository, binaries and images for VERSION, IMAGE and PLATFORMS to OUT.
	hack/release.sh '$(VERSION)' '$(IMAGE)' '$(OUT)' $(PLATFORMS)

.PHONY: test-unit
test-unit: ## Run the tests that need no API server.
	go test $$(go list ./... | grep -v /test/)

.PHONY: test-tools
test-tools: $(TOOLS)/capi-manager $(TOOLS)/capz-manager $(TOOLS)/kustomize ## Set up what the real-cluster tests run.
	hack/kubernetes-assets.sh >/dev/null

.PHONY: fuzz
fuzz: ## Run each fuzz target for FUZZTIME.
	hack/fuzz.sh $(FUZZTIME)

.PHONY: lint
lint: $(TOOLS)/golangci-lint ## Run golangci-lint and go vet.
	$(TOOLS)/golangci-lint run ./...
	$(ROOMY) go vet -tags bench,e2e,faults ./...

.PHONY: generate
generate: $(TOOLS)/controller-gen $(TOOLS)/kustomize ## Rewrite the generated tables, manifests and reference pages.
	$(TOOLS)/controller-gen object crd paths=./api/... output:crd:dir=config/crd
	go run ./hack/gen/schemas internal/schema/crds
	$(TOOLS)/controller-gen rbac:roleName=manager paths=./internal/manager/... paths=./internal/store/... paths=./controllers/... output:rbac:dir=config/rbac
	go run ./hack/gen/asokinds internal/asokinds/zz_generated.json
	go run ./hack/gen/reference .
	$(TOOLS)/kustomize build config/default > internal/components/zz_generated.yaml
	(echo '# Generated from cluster-template.yaml by `make generate`.'; sed s/Uniform/Flexible/ templates/cluster-template.yaml) > templates/cluster-template-flexible.yaml

.PHONY: verify-generated
verify-generated: ## Fail if `make generate` would change a file.
	hack/verify-generated.sh

# Each tool is pinned in a module of its own, so that its dependencies stay out of armguard's.
build-tool = $(ROOMY) go -C $(<D) build -o $(CURDIR)/$@ $(1) && touch $@

$(TOOLS)/capi-manager: hack/tools/managers/go.mod
	$(call build-tool,sigs.k8s.io/cluster-api)

$(TOOLS)/capz-manager: hack/tools/managers/go.mod
	$(call build-tool,sigs.k8s.io/cluster-api-provider-azure)

$(TOOLS)/clusterctl: hack/tools/managers/go.mod
	$(call build-tool,sigs.k8s.io/cluster-api/cmd/clusterctl)

$(TOOLS)/image: hack/tools/image/go.mod hack/tools/image/main.go
	$(call build-tool,.)

$(TOOLS)/%: hack/tools/%/go.mod
	$(call build-tool,tool)
