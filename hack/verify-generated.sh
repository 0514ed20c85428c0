#!/usr/bin/env bash
# Fails if `make generate` changes a file. Uncommitted work is no failure.
set -euo pipefail
cd "$(dirname "$0")/.."

checksums() {
  git ls-files --cached --others --exclude-standard | sort | while read -r file; do
    if [[ -f $file ]]; then cksum "$file"; fi
  done
}

before=$(checksums)
make --silent generate
if ! diff <(echo "$before") <(checksums); then
  echo "these generated files were out of date; commit what 'make generate' wrote" >&2
  exit 1
fi
