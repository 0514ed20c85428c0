#!/usr/bin/env bash
# Prints a folder that holds kube-apiserver, etcd and kubectl, and installs them first if needed.
set -euo pipefail
cd "$(dirname "$0")/.."

version=1.34.3
prefix=$PWD/bin/kubernetes-$version

complete() { [[ -x $1/kube-apiserver && -x $1/etcd && -x $1/kubectl ]]; }

if [[ -n ${KUBEBUILDER_ASSETS:-} ]]; then
  assets=$KUBEBUILDER_ASSETS
elif complete "$prefix/bin"; then
  assets=$prefix/bin
elif command -v micromamba >/dev/null; then
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    "kubernetes-server=$version" "kubernetes-client=$version" etcd >&2
  assets=$prefix/bin
else
  make --silent bin/tools/setup-envtest >&2
  assets=$(bin/tools/setup-envtest use "${version%.*}.x" --bin-dir "$PWD/bin/envtest" --print path)
fi

if ! complete "$assets"; then
  echo "$assets lacks kube-apiserver, etcd or kubectl; point KUBEBUILDER_ASSETS at a folder with all three" >&2
  exit 1
fi
echo "$assets"
