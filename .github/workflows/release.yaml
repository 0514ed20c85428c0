name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
# go.mod names the oldest Go that can build armguard, which lacks later security fixes. So the jobs take the newest patch.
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
        go-version: 1.26.x
        check-latest: true
    - run: make release
    - run: gh release create "$VERSION" --draft --generate-notes "out/runtime-extension-armguard/$VERSION"/*
