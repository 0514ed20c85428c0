name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  release:
    runs-on: ubuntu-latest
    env:
      VERSION: ${{ github.ref_name }}
      # The repository variable names where the images will be pushed.
      IMAGE: ${{ vars.IMAGE_REPOSITORY || 'armguard' }}:${{ github.ref_name }}
      GH_TOKEN: ${{ github.token }}
    steps:
    - uses: actions/checkout@v5
    - uses: actions/setup-go@v6
      with:
        go-version-file: go.mod
    - run: make release
    - run: gh release create "$VERSION" --draft --generate-notes "out/runtime-extension-armguard/$VERSION"/*
