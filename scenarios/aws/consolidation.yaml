apiVersion: wedge/v1
kind: Scenario
name: aws/consolidation
summary: Room appears on another node, so Karpenter removes the node under a StatefulSet.
requires: {with: [aws-ebs-csi-driver, karpenter]}
nodes: [{zone: a, count: 0}]
workload: {ledger: StatefulSet, claims: [{name: ledger, zone: a}]}
precondition: volumeInUse
steps:
  - resizeGroup: {group: a, to: 1}
  - wait: {until: "objects['nodeclaims'].size() == 0"}
control:
  summary: No room appears, so the node stays.
  steps:
    - assert: {name: node-stays, that: "objects['nodeclaims'].size() == 1", for: 3m}
symptom: volumeOnLostNode || volumeInUseElsewhere
grace: 1m30s # a cloud disk can take a minute to be made or moved
deadline: 9m30s # pod GC 1m + forced detach 6m + volume backoff 2m2s, if Karpenter does not wait for the detach
expect:
  - {outcome: unaffected}
explain:
  mechanism: >-
    Karpenter taints the node, evicts its pods, and terminates the instance only once their VolumeAttachments
    have gone. The driver's node pod tolerates the taint, so it stays to unmount the volume.
  recognise: >-
    The pod has an Evicted event that says Underutilized, and is running on another node within a minute.
  safe:
    - Nothing needs fixing. To keep a pod from being moved, annotate it with karpenter.sh/do-not-disrupt.
  unsafe:
    - Setting the driver's node.tolerateAllTaints to false without a toleration for karpenter.sh/disrupted can
      remove the driver before the volume is unmounted.
  upstream: https://karpenter.sh/docs/concepts/disruption/
