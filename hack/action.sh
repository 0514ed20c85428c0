#!/usr/bin/env bash
# The last step of action.yml, which passes its inputs as variables.
set -euo pipefail

# A checkout has only one commit by default.
if [[ -n $BASE ]] && ! git rev-parse --verify --quiet --end-of-options "$BASE^{commit}" >/dev/null; then
  git fetch --quiet --no-tags --depth=1 --end-of-options origin "$BASE"
  BASE=FETCH_HEAD
fi

read -r -d '' -a trusted <<<"$TRUSTED" || true
for path in ${BASE:+"${trusted[@]}"}; do
  git rm -r --quiet --force --ignore-unmatch -- "$path"
  if git cat-file -e "$BASE:./$path" 2>/dev/null; then
    git restore --source "$BASE" --staged --worktree -- "$path"
  fi
done

paths=()
while IFS= read -r path; do
  [[ -z $path ]] || paths+=("$path")
done <<<"$PATHS"
shared=(${BASE:+--base "$BASE"} ${POLICY:+--policy "$POLICY"} ${CONFIG:+--config "$CONFIG"})
status=0
"$ARMGUARD" validate --output github --strict="$STRICT" ${BASELINE:+--baseline "$BASELINE"} "${shared[@]}" -- "${paths[@]}" || status=$?

# The plan is written even if there are errors, unless the input cannot be read.
if [[ -n $BASE && $PLAN == true && $status -lt 2 ]]; then
  planned=0
  "$ARMGUARD" plan --output markdown ${FAIL_ON:+--fail-on "$FAIL_ON"} "${shared[@]}" -- "${paths[@]}" >>"$GITHUB_STEP_SUMMARY" || planned=$?
  if ((planned == 1)); then
    echo "::error title=armguard plan::The change deletes something protected, or does what fail-on names. See the job summary."
  fi
  status=$((planned > status ? planned : status))
fi
exit "$status"
