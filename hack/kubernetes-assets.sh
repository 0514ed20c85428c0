#!/usr/bin/env bash
# Prints a folder that holds kube-apiserver, etcd and kubectl: that of KUBEBUILDER_ASSETS, or else one that is built
# from the pinned module hack/tools/kubernetes.
set -euo pipefail
cd "$(dirname "$0")/.."

assets=${KUBEBUILDER_ASSETS:-}
if [[ -z $assets ]]; then
  make --silent kubernetes >&2
  assets=$PWD/bin/tools/kubernetes
fi

for program in kube-apiserver etcd kubectl; do
  if [[ ! -x $assets/$program ]]; then
    echo "$assets has no $program; point KUBEBUILDER_ASSETS at a folder that has, or unset it to have one built" >&2
    exit 1
  fi
done
echo "$assets"
