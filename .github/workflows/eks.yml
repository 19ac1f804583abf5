name: EKS
on:
  schedule:
    - cron: "43 3 * * 1"
    # This one only sweeps.
    - cron: "13 */6 * * *"
  workflow_dispatch:
    inputs:
      scenarios:
        description: Scenarios or families, separated by spaces
permissions: {}
env:
  AWS_REGION: ${{ vars.AWS_REGION || 'us-east-1' }}
jobs:
  trials:
    if: ${{ vars.AWS_ROLE_ARN != '' && github.event.schedule != '13 */6 * * *' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    concurrency: eks-trials
    permissions:
      contents: read
      id-token: write
    outputs:
      run: ${{ steps.id.outputs.run }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/setup
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.AWS_ROLE_ARN }}
          aws-region: ${{ env.AWS_REGION }}
          # These cannot be renewed, so they outlast the job.
          role-duration-seconds: 18000
      - run: |
          read -r -a scenarios <<<"$SCENARIOS"
          wedge run --provider=eks --yes --expires=4h --out=out -- "${scenarios[@]}"
        env:
          SCENARIOS: ${{ inputs.scenarios || 'scale/replace-nodes node-loss/node-deleted labels/removed-then-restart' }}
      - id: id
        if: ${{ always() && hashFiles('out/results.json') != '' }}
        run: echo "run=$(jq -r .run out/results.json)" >>"$GITHUB_OUTPUT"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: eks
          path: out
          overwrite: true
          retention-days: 30

  # A job of its own, so that it runs even if the trials' runner was lost.
  sweep:
    needs: trials
    if: ${{ always() && vars.AWS_ROLE_ARN != '' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/setup
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.AWS_ROLE_ARN }}
          aws-region: ${{ env.AWS_REGION }}
          role-duration-seconds: 7200
      - if: ${{ needs.trials.outputs.run != '' }}
        run: wedge sweep --provider=eks "--run=$RUN"
        env:
          RUN: ${{ needs.trials.outputs.run }}
      - if: ${{ always() }}
        run: wedge sweep --provider=eks
