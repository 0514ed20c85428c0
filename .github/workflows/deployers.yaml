name: Deployers
# The controllers take long to build, and only these files can change what they do.
on:
  pull_request:
    paths:
    - .github/workflows/deployers.yaml
    - hack/deployer-files.sh
    - hack/tools/deployers/**
    - hack/tools/kubernetes/**
    - hack/tools/kustomize/**
    - test/deployers/**
    - test/internal/**
  workflow_dispatch:
permissions:
  contents: read
jobs:
  deployers:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
    - uses: actions/checkout@v5
    - uses: actions/setup-go@v6
      with:
        go-version: 1.26.x
        check-latest: true
        cache-dependency-path: "**/go.sum"
    - name: Let the test make its network namespace
      run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
    - run: make test-deployers
