#!/usr/bin/env bash
# Prints the name of a kind node image, and builds it from Debian's packages and kind's module if the engine lacks it.
set -euo pipefail
cd "$(dirname "$0")/../.."

version_of() { go -C "$1" list -m -f '{{.Version}}' "$2"; }
kubernetes=$(version_of hack/tools/kubernetes k8s.io/kubernetes)
inputs=$({ echo "$kubernetes" && version_of . sigs.k8s.io/kind && cat hack/kind/{debian.sh,isolate.sh,node-image.sh,node.Dockerfile}; } | sha256sum)
node=armguard-e2e/node:${inputs:0:12}
if docker image inspect "$node" >/dev/null 2>&1; then
  echo "$node"
  exit
fi

debian=armguard-e2e/debian:${inputs:0:12}
# One image serves every pod but armguard's, under the names that kubeadm and the test ask for.
pods=(example.com/{programs,etcd}:e2e example.com/kube-{apiserver,controller-manager,scheduler,proxy}:"$kubernetes")
# For all but armguard. With more memory and fewer threads, they take less of a small machine.
go_settings='GOGC=400 GOMAXPROCS=1'
work=$(mktemp -d)
trap 'rm -rf "$work"; docker rmi --force "$debian" "${pods[@]}" >/dev/null 2>&1' EXIT

{
  echo "making the node's image from Debian's packages"
  # kube-proxy runs nft. catatonit is a static program that can just wait, as a pod's first process must.
  mkdir "$work/pods" "$work/node"
  hack/kind/debian.sh extract nftables,catatonit | tar --extract --directory "$work/pods" --exclude './dev/*' --exclude './usr/share/*' --exclude '*/gconv'
  tar --create --owner 0 --group 0 --directory "$work/pods" . |
    docker import --change 'ENTRYPOINT ["/usr/bin/catatonit", "-P"]' --change "ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin $go_settings" - "${pods[0]}"
  for name in "${pods[@]:1}"; do
    docker tag "${pods[0]}" "$name"
  done
  docker save --output "$work/node/pods.tar" "${pods[@]}"

  hack/kind/debian.sh essential systemd,containerd,runc,containernetworking-plugins,conntrack,iptables,nftables,iproute2,ethtool,kmod,procps,curl,jq |
    docker import - "$debian"
  go mod download sigs.k8s.io/kind
  cp -r --no-preserve=mode "$(go list -m -f '{{.Dir}}' sigs.k8s.io/kind)/images/base/files" "$work/node/files"
  chmod +x "$work"/node/files/{usr/local/bin,kind/bin}/*
  cp hack/kind/isolate.sh "$work/node"
  cp hack/kind/node.Dockerfile "$work/node/Dockerfile"
  docker build --quiet --network none --build-arg "GO_SETTINGS=$go_settings" --build-arg "DEBIAN=$debian" \
    --build-arg "VERSION=$kubernetes" --tag "$node" "$work/node"
} >&2
echo "$node"
