#!/usr/bin/env bash
# The last step of action.yml, which passes its inputs as variables.
set -euo pipefail

# commit prints the commit of a revision. A checkout has only one by default, so any other is fetched.
commit() {
  git rev-parse --verify --quiet --end-of-options "$1^{commit}" || {
    git fetch --quiet --no-tags --depth=1 --end-of-options origin "$1" && git rev-parse --verify 'FETCH_HEAD^{commit}'
  }
}

# lines prints those of an input that are not empty, without the space around them.
lines() {
  sed -e 's/^[[:space:]]*//' -e 's/[[:space:]]*$//' -e '/^$/d' <<<"$1"
}

# The change is compared with base, and the trusted files come from target.
base='' target=''
if [[ -n $BASE && $BASE == "${PULL_REQUEST_BASE:-}" ]]; then
  # The event's commit can be older than the one that the checkout is a merge with, and then others' changes would count
  # as this one's. The commit's own text names its parents even where a shallow clone hides them.
  read -r first second _ <<<"$(git cat-file commit HEAD | sed -n -e '/^$/,$d' -e 's/^parent //p' | tr '\n' ' ')"
  if [[ $second == "$PULL_REQUEST_HEAD" ]]; then
    target=$(commit "$first")
    base=$target
  else
    # The job has checked out the branch itself, which lacks what the target has gained since they parted.
    deepen=''
    [[ $(git rev-parse --is-shallow-repository) == false ]] || deepen=--unshallow
    git fetch --quiet --no-tags ${deepen:+"$deepen"} origin "refs/heads/$GITHUB_BASE_REF" "$PULL_REQUEST_HEAD"
    target=$(git rev-parse --verify FETCH_HEAD)
    base=$(git merge-base "$target" HEAD)
  fi
elif [[ -n $BASE ]]; then
  target=$(commit "$BASE")
  base=$target
fi

read -r -d '' -a trusted <<<"$TRUSTED" || true
for path in ${target:+"${trusted[@]}"}; do
  git rm -r --quiet --force --ignore-unmatch -- "$path"
  if git cat-file -e "$target:./$path" 2>/dev/null; then
    git restore --source "$target" --staged --worktree -- "$path"
  fi
done

input=(${base:+--base "$base"} ${CONFIG:+--config "$CONFIG"} --)
while IFS= read -r path; do
  input+=("$path")
done < <(lines "$PATHS")
shared=(${POLICY:+--policy "$POLICY"} "${input[@]}")

# A pull request can name any address, so its target says which may be contacted, even if it is not the base.
if [[ $FETCH == true ]]; then
  hosts=${target:-$(commit "${PULL_REQUEST_BASE:-HEAD}")}
  "$ARMGUARD" fetch --hosts-from "$hosts" "${input[@]}" ||
    echo "::warning title=armguard fetch::Not every source could be fetched. A change to one that is missing is unknown in the plan."
fi

status=0
"$ARMGUARD" validate --output github --strict="$STRICT" ${BASELINE:+--baseline "$BASELINE"} "${shared[@]}" || status=$?

# The plan is written even if there are errors, unless the input cannot be read.
if [[ -n $base && $PLAN == true && $status -lt 2 ]]; then
  plan=(plan --output markdown ${FAIL_ON:+--fail-on "$FAIL_ON"})
  while IFS= read -r pattern; do
    plan+=(--allow "$pattern")
  done < <(lines "${ALLOW:-}")
  planned=0
  "$ARMGUARD" "${plan[@]}" "${shared[@]}" >>"$GITHUB_STEP_SUMMARY" || planned=$?
  if ((planned == 1)); then
    echo "::error title=armguard plan::The change deletes something protected, or does what fail-on names. See the job summary."
  fi
  status=$((planned > status ? planned : status))
fi
exit "$status"
