apiVersion: wedge/v1
kind: Scenario
name: rwo/rolling-update
summary: A rolling update puts the new pod on another node. It waits for the volume, and the old pod waits for it.
requires:
  driver: [attaches]
nodes: [{zone: a, count: 2}]
workload: {ledger: Deployment, placement: apart}
steps:
  - rollOut: {strategy: RollingUpdate}
control:
  summary: The strategy is Recreate.
  steps:
    - rollOut: {strategy: Recreate}
symptom: rolloutDeadlocked || volumeInUseElsewhere
grace: 1m30s # a cloud disk can take a minute to be made or moved
deadline: 10m15s # the rollout deadline 10m
expect:
  - {outcome: stuck, evidence: timed out progressing}
  - {with: guard-rwo, outcome: unaffected}
explain:
  mechanism: >-
    With one replica, a rolling update may add a pod but may not remove one until the new one is ready. On
    another node, the new pod cannot have the volume until the old one is gone. After ten minutes the
    Deployment reports ProgressDeadlineExceeded, and does nothing about it.
  recognise: >-
    The old pod runs. The new one, of another ReplicaSet, is in ContainerCreating with "already used by pod(s)".
  safe:
    - Use the Recreate strategy, in the cluster and in the manifest. A patch must also set rollingUpdate to null.
  unsafe:
    - Deleting the old pod is a race with its replacement, and the next rollout sticks again.
    - Adding ReadWriteMany to a volume that is a block device lets two nodes mount one filesystem, which corrupts it.
  upstream: https://kubernetes.io/docs/concepts/workloads/controllers/deployment/#recreate-deployment
