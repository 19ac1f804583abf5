apiVersion: wedge/v1
kind: Scenario
name: rwo/rolling-update
summary: A rolling update puts the new pod on another node. It waits for the volume, and the old pod waits for it.
requires:
  driver: [attaches]
  realTime: the rollout deadline is measured against a timestamp
nodes: [{zone: a, count: 2}]
workload: {ledger: Deployment, placement: apart}
steps:
  - rollOut: {strategy: RollingUpdate}
control:
  summary: The strategy is Recreate.
  steps:
    - rollOut: {strategy: Recreate}
symptom: rolloutDeadlocked || volumeInUseElsewhere
deadline: 10m15s # the rollout deadline 10m
expect:
  - {outcome: stuck, evidence: timed out progressing}
  - {with: guard-rwo, outcome: unaffected}
