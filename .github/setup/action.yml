name: Set up wedge
description: Builds wedge from this checkout and puts it on the PATH.
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: go.mod
    - run: |
        make build
        echo "$PWD/bin" >>"$GITHUB_PATH"
      shell: bash
