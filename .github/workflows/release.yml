name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - run: make dist
        env:
          VERSION: ${{ github.ref_name }}
      - run: find dist -maxdepth 1 -type f -exec gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes {} +
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
