#!/usr/bin/env bash
# Fills a folder with what Flux and Argo CD need beside their programs, from the modules that hack/tools/deployers pins.
set -euo pipefail
mkdir -p "$1"
out=$(cd "$1" && pwd)
cd "$(dirname "$0")/tools/deployers"

folder() { go mod download "$1" && go list -m -f '{{.Dir}}' "$1"; }

argo=$(folder github.com/argoproj/argo-cd/v3)
# The repository server runs this on every commit.
install "$argo/hack/git-verify-wrapper.sh" "$out"

crds=("$argo"/manifests/crds/*-crd.yaml)
for controller in source kustomize helm; do
  crds+=("$(folder "github.com/fluxcd/$controller-controller")"/config/crd/bases/*.yaml)
done
for file in "${crds[@]}"; do
  echo ---
  cat "$file"
done > "$out/crds.yaml"
