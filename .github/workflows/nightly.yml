name: Nightly
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      reset-baseline:
        description: Forget earlier nights, after a change that was meant
        type: boolean
        default: false
permissions:
  contents: read
concurrency: nightly
jobs:
  trials:
    name: ${{ matrix.leg.provider }} ${{ matrix.leg.k8s }}, clock ${{ matrix.leg.clock }}, shard ${{ matrix.shard }}
    runs-on: ubuntu-24.04
    timeout-minutes: 300
    strategy:
      fail-fast: false
      matrix:
        leg:
          - {provider: local, k8s: "1.33", clock: auto}
          - {provider: local, k8s: "1.34", clock: auto}
          - {provider: local, k8s: "1.35", clock: auto}
          - {provider: local, k8s: "1.36", clock: auto}
          - {provider: local, k8s: "1.37", clock: auto}
          # These two would show an answer that is due to the fast clock, or to wedge's own nodes.
          - {provider: local, k8s: "1.34", clock: "1"}
          - {provider: kind, k8s: "1.34", clock: "1"}
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/setup
        with:
          programs: ${{ matrix.leg.provider }}-${{ matrix.leg.k8s }}
      - run: hack/github/install
      - if: ${{ !inputs.reset-baseline }}
        uses: actions/cache/restore@v5
        with:
          path: baseline
          key: baseline-${{ github.run_id }}
          restore-keys: baseline-
      - run: hack/github/trials run out --baseline=baseline "--seed=$GITHUB_RUN_NUMBER"
        env:
          INPUT_PROVIDER: ${{ matrix.leg.provider }}
          INPUT_K8S: ${{ matrix.leg.k8s }}
          INPUT_CLOCK: ${{ matrix.leg.clock }}
          INPUT_SHARD: ${{ matrix.shard }}/3
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: shard-${{ strategy.job-index }}
          path: out
          overwrite: true
          retention-days: 3

  verdict:
    needs: [trials, aws, aws-specs]
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
      issues: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/setup
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: shards
      - if: ${{ !inputs.reset-baseline }}
        uses: actions/cache/restore@v5
        with:
          path: baseline
          key: baseline-${{ github.run_id }}
          restore-keys: baseline-
      - run: hack/github/verdict shards baseline report
        env:
          SHARD_JOBS: ${{ needs.trials.result }}
      - uses: actions/cache/save@v5
        with:
          path: baseline
          key: baseline-${{ github.run_id }}-${{ github.run_attempt }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: report
          path: report
          overwrite: true
          retention-days: 30
      - if: ${{ !cancelled() && (github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch) }}
        run: hack/github/track-issue "$RESULT" report/summary.md "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
        env:
          RESULT: ${{ needs.aws.result == 'success' && needs.aws-specs.result == 'success' && job.status || 'failure' }}
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

  # This one pulls the published images, and the next builds the programs from their modules.
  aws:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/setup
        with:
          programs: aws
      - run: hack/github/install
      - run: hack/github/trials run out "--seed=$GITHUB_RUN_NUMBER"
        env:
          INPUT_PROVIDER: local
          INPUT_SCENARIOS: aws
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: aws
          path: out
          overwrite: true
          retention-days: 14

  aws-specs:
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/setup
        with:
          programs: aws-specs
      - run: hack/github/install
      - run: make test-aws
        env:
          WEDGE_SOURCES: conda,build
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: aws-specs
          path: bin/aws
          overwrite: true
          retention-days: 14

  explore:
    name: explore ${{ matrix.with }}
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        with: [release-dead-node, unpin-claims]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/setup
        with:
          programs: explore-${{ matrix.with }}
      - run: hack/github/install
      # Each night has another seed, and so another order and other pairs.
      - run: hack/github/trials explore out --for=1h "--seed=$GITHUB_RUN_NUMBER"
        env:
          INPUT_PROVIDER: local
          INPUT_WITH: ${{ matrix.with }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: explore-${{ matrix.with }}
          path: out
          overwrite: true
          retention-days: 14
