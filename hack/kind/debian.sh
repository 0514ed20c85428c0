#!/usr/bin/env bash
# Writes a Debian root file system as a tar stream: hack/kind/debian.sh VARIANT PACKAGE,PACKAGE...
set -euo pipefail

if ! command -v mmdebstrap >/dev/null; then
  if [[ $EUID != 0 ]] || ! command -v apt-get >/dev/null; then
    echo "The test's images are made with mmdebstrap. Install it and debian-archive-keyring, or set KIND_IMAGES=pull." >&2
    exit 1
  fi
  { apt-get update && apt-get install --yes --no-install-recommends mmdebstrap debian-archive-keyring; } >&2
fi

exec mmdebstrap --quiet --variant="$1" --include="$2" --format=tar \
  --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
  bookworm -
