name: armguard
description: Annotate a pull request with the faults in its Cluster API manifests for Azure.
inputs:
  paths:
    description: Files and folders to judge, one on each line.
    default: .
  policy:
    description: A file or folder with ARMPolicies and Namespaces.
    default: ""
  strict:
    description: Fail on warnings too.
    default: "false"
runs:
  using: composite
  steps:
  - uses: actions/setup-go@v6
    with:
      go-version-file: ${{ github.action_path }}/go.mod
      cache: false
  - shell: bash
    env:
      PATHS: ${{ inputs.paths }}
      POLICY: ${{ inputs.policy }}
      STRICT: ${{ inputs.strict }}
    run: |
      go -C "$GITHUB_ACTION_PATH" build -o "$RUNNER_TEMP/armguard" .
      paths=()
      while IFS= read -r path; do [[ -z $path ]] || paths+=("$path"); done <<<"$PATHS"
      "$RUNNER_TEMP/armguard" validate --output github --strict="$STRICT" ${POLICY:+--policy "$POLICY"} -- "${paths[@]}"
