#!/usr/bin/env bash
# Runs each fuzz target for the given time; `go test` takes only one at once.
set -euo pipefail
cd "$(dirname "$0")/.."

git grep --only-matching --extended-regexp '^func Fuzz[A-Za-z]+' -- '*_test.go' | while IFS=: read -r file target; do
  go test "./$(dirname "$file")" -run '^$' -fuzz "^${target#func }\$" -fuzztime "$1"
done
