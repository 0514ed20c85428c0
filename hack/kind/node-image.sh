#!/usr/bin/env bash
# Prints the name of a kind node image that holds the images of all pods but armguard's, and builds it if the engine
# lacks it. It is made from Go modules and Debian's packages. With KIND_IMAGES=pull, the usual images take their place.
set -euo pipefail
cd "$(dirname "$0")/../.."

images=${KIND_IMAGES:-build}
if [[ $images != build && $images != pull ]]; then
  echo "KIND_IMAGES is '$images', but must be build or pull" >&2
  exit 2
fi

version_of() { go -C "$1" list -m -f '{{.Version}}' "$2"; }
kind_version=$(version_of . sigs.k8s.io/kind)
inputs=$({ echo "$images $kind_version" && go env GOVERSION && cat hack/kind/* hack/tools/{kubernetes,managers,cert-manager}/go.mod; } | sha256sum)
node=armguard-e2e/node:${inputs:0:12}
if docker image inspect "$node" >/dev/null 2>&1; then
  echo "$node"
  exit
fi

work=$(mktemp -d)
parts=()
trap 'rm -rf "$work"; ((${#parts[@]} == 0)) || docker rmi "${parts[@]}" >/dev/null' EXIT
mkdir -p "$work"/node/images/{all,control-plane}
tools=$PWD/bin/tools
kubernetes=$(version_of hack/tools/kubernetes k8s.io/kubernetes)
base=armguard-e2e/base:${inputs:0:12}

# keep FOLDER NAME puts an image of the engine among those that the nodes load.
keep() {
  parts+=("$2")
  docker save --output "$work/node/images/$1/${2//[^a-z0-9]/-}.tar" "$2"
}

# pack FOLDER NAME BINARY PATH USER makes an image of one static program, beside whatever is in $work/root.
pack() {
  install -D --mode 755 "$3" "$work/root$4"
  tar --create --owner 0 --group 0 --directory "$work/root" . |
    docker import --change "ENTRYPOINT [\"$4\"]" --change "USER $5" --change 'ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin' "${@:6}" - "$2"
  rm -rf "$work/root"
  keep "$1" "$2"
}

build_base() {
  hack/kind/debian.sh minbase systemd,containerd,runc,containernetworking-plugins,conntrack,iptables,nftables,iproute2,ethtool,kmod,procps,curl,jq |
    docker import - "$base-debian"
  parts+=("$base-debian")
  mkdir -p "$work/base/bin"
  cp -r --no-preserve=mode "$1/images/base/files" "$work/base/files"
  chmod +x "$work"/base/files/{usr/local/bin,kind/bin}/*
  cp "$tools"/kubernetes/{kubelet,kubeadm,kubectl} "$work/base/bin"
  cp hack/kind/base.Dockerfile "$work/base/Dockerfile"
  docker build --network none --build-arg "DEBIAN=$base-debian" --build-arg "VERSION=$kubernetes" --tag "$base" "$work/base"
  parts=("$base" "${parts[@]}")
}

build_pods() {
  local wanted pause
  wanted=$("$tools/kubernetes/kubeadm" config images list --kubernetes-version "$kubernetes")
  for program in kube-apiserver kube-controller-manager kube-scheduler etcd; do
    pack control-plane "$(grep "/$program:" <<<"$wanted")" "$tools/kubernetes/$program" "/usr/local/bin/$program" 0
  done

  # kube-proxy runs nft. catatonit is a static program that can just wait, as a pod's first process must.
  mkdir "$work/root"
  hack/kind/debian.sh extract nftables,catatonit | tar --extract --directory "$work/root" --exclude './dev/*' --exclude './usr/share/*'
  cp "$work/root/usr/bin/catatonit" "$work/pause"
  pack all "$(grep /kube-proxy: <<<"$wanted")" "$tools/kubernetes/kube-proxy" /usr/local/bin/kube-proxy 0
  pause=$(sed -n 's/ *sandbox_image = "\(.*\)"/\1/p' "$1/images/base/files/etc/containerd/config.toml")
  pack all "$pause" "$work/pause" /pause 65535 --change 'CMD ["-P"]'

  for program in controller webhook cainjector; do
    pack all "example.com/cert-manager-$program:e2e" "$tools/cert-manager/$program" "/$program" 1000
  done
  pack all example.com/cluster-api:e2e "$tools/capi-manager" /manager 65532
  pack all example.com/cluster-api-azure:e2e "$tools/capz-manager" /manager 65532
}

# pull FROM NAME gives a published image the name that the test knows it by.
pull() {
  docker pull "$1"
  docker tag "$1" "$2"
}

pull_all() {
  pull "${KIND_NODE_IMAGE:-kindest/node:${kubernetes%.*}.0}" "$base"
  parts+=("$base")
  for program in controller webhook cainjector; do
    pull "quay.io/jetstack/cert-manager-$program:$(version_of hack/tools/cert-manager github.com/cert-manager/cert-manager)" "example.com/cert-manager-$program:e2e"
    keep all "example.com/cert-manager-$program:e2e"
  done
  pull "registry.k8s.io/cluster-api/cluster-api-controller:$(version_of . sigs.k8s.io/cluster-api)" example.com/cluster-api:e2e
  keep all example.com/cluster-api:e2e
  pull "registry.k8s.io/cluster-api-azure/cluster-api-azure-controller:$(version_of . sigs.k8s.io/cluster-api-provider-azure)" example.com/cluster-api-azure:e2e
  keep all example.com/cluster-api-azure:e2e
}

{
  if [[ $images == pull ]]; then
    pull_all
  else
    make --silent bin/tools/kubernetes/{etcd,kube-apiserver,kube-controller-manager,kube-scheduler,kube-proxy,kubelet,kubeadm,kubectl} \
      bin/tools/cert-manager/{controller,webhook,cainjector} bin/tools/{capi,capz}-manager
    go mod download sigs.k8s.io/kind
    kind=$(go list -m -f '{{.Dir}}' sigs.k8s.io/kind)
    build_base "$kind"
    build_pods "$kind"
  fi
  cp hack/kind/{isolate.sh,load-images.sh} "$work/node"
  cp hack/kind/node.Dockerfile "$work/node/Dockerfile"
  docker build --network none --build-arg "BASE=$base" --tag "$node" "$work/node"
} >&2
echo "$node"
