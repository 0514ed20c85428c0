#!/usr/bin/env bash
# Writes a release: hack/release.sh VERSION IMAGE OUT OS/ARCH...
set -euo pipefail
cd "$(dirname "$0")/.."

version=$1 image=$2 out=$3
shift 3
if [[ ! $version =~ ^v([0-9]+)\.([0-9]+)\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]]; then
  echo "VERSION is '$version', but must be like v0.1.0" >&2
  exit 2
fi
if ! grep -q "{major: ${BASH_REMATCH[1]}, minor: ${BASH_REMATCH[2]}," metadata.yaml; then
  echo "metadata.yaml has no release series for $version" >&2
  exit 2
fi

dir=$out/runtime-extension-armguard/$version
rm -rf "$dir"
mkdir -p "$dir"
go run ./hack/gen/components "$image" >"$dir/runtime-extension-components.yaml"
go run ./hack/gen/chart "$version" "$image" "$dir"
cp metadata.yaml templates/cluster-template*.yaml config/runtimehooks/extensionconfig.yaml "$dir"

cli=$(go list ./internal/app/cli)
for platform in "$@"; do
  os=${platform%/*} arch=${platform#*/}
  binary=$dir/armguard-$os-$arch
  [[ $os != windows ]] || binary+=.exe
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -ldflags "-s -w -X $cli.release=$version -X $cli.releasedImage=$image" -o "$binary" .
  [[ $os != linux ]] || bin/tools/image "$binary" "$arch" "$image" "$dir/armguard-image-$arch.tar"
done

sum=(sha256sum)
command -v sha256sum >/dev/null || sum=(shasum -a 256)
(cd "$dir" && sums=$("${sum[@]}" -- *) && echo "$sums" >checksums.txt)
echo "wrote $dir"
