#!/usr/bin/env bash
# Writes the CRDs and webhook configurations of the ASO groups that tests use to the folder in the first argument.
# ASO's module ships neither, so they are made from its Go types, as ASO's own release makes them.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
out=$root/$1
groups=(authorization containerservice kubernetesconfiguration managedidentity network resources)

cd "$root/hack/tools/managers"
rm -rf "$out" "$out.partial"
# One group at a time takes less memory.
for group in "${groups[@]}"; do
  "$root/bin/tools/controller-gen" crd:allowDangerousTypes=true,maxDescLen=0 webhook \
    paths="github.com/Azure/azure-service-operator/v2/api/$group/..." \
    output:crd:dir="$out.partial/crds" output:webhook:dir="$out.partial/webhooks/$group"
done
mv "$out.partial" "$out"
