name: Before an upgrade
run-name: Upgrade from ${{ inputs.from }} to ${{ inputs.to }}
on:
  workflow_dispatch:
    inputs:
      from:
        description: The version that runs now
        required: true
      to:
        description: The version to go to
        required: true
      with:
        description: A component for both sides, by name or file
      config:
        description: A config file, for several components or accepted failures
      scenarios:
        description: Names, families or files; the default is the whole catalogue
permissions:
  contents: read
jobs:
  upgrade:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/setup
      - run: hack/github/install
      - run: hack/github/trials upgrade out
        env:
          INPUT_PROVIDER: local
          INPUT_FROM: ${{ inputs.from }}
          INPUT_TO: ${{ inputs.to }}
          INPUT_WITH: ${{ inputs.with }}
          INPUT_CONFIG: ${{ inputs.config }}
          INPUT_SCENARIOS: ${{ inputs.scenarios }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: report
          path: out
          overwrite: true
