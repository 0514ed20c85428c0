#!/bin/bash
# Gives containerd the node's images, before the kubelet first starts.
set -euo pipefail
shopt -s nullglob

[[ ! -e /var/lib/e2e-images-loaded ]] || exit 0
archives=(/e2e/images/all/*.tar)
[[ ! -e /etc/kubernetes/manifests/kube-apiserver.yaml ]] || archives+=(/e2e/images/control-plane/*.tar)
for archive in "${archives[@]}"; do
  ctr --namespace k8s.io images import "$archive"
done
touch /var/lib/e2e-images-loaded
