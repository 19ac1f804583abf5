apiVersion: wedge/v1
kind: Scenario
name: aws/leaked-attachment
summary: A VolumeAttachment outlives its pod on a node that Karpenter is removing, so the instance is never terminated.
requires: {with: [aws-ebs-csi-driver, karpenter]}
nodes: [{group: fleet, zone: a, count: 0}]
workload: {ledger: Deployment}
precondition: volumeInUse
steps:
  - failCloud: {call: DetachVolume, code: UnauthorizedOperation}
  - &remove {delete: {kind: node, hosting: ledger, wait: false}}
control:
  summary: The detach works.
  steps: [*remove]
symptom: >-
  objects['nodeclaims'].exists(c, c.?status.?conditions.orValue([]).exists(s, s.reason == 'AwaitingVolumeDetachment'))
health: healthy && !objects['nodeclaims'].exists(c, has(c.metadata.deletionTimestamp))
grace: 2m # a node's launch, and a cloud disk's move
deadline: 8m30s # longer than the forced detach 6m + volume backoff 2m2s would take
expect:
  - {outcome: stuck}
explain:
  mechanism: >-
    Karpenter terminates an instance only once the VolumeAttachments of its node have gone, and by default it
    waits for ever. Here the attachment stays because its detach fails; a claim that was deleted by force can
    leave one too. Terminating the instance would free the volume.
  recognise: >-
    The NodeClaim has a deletion timestamp, and a condition with the reason AwaitingVolumeDetachment. The
    node has no pods but those of DaemonSets.
  safe:
    - Remove the cause of the VolumeAttachment's detachError. The next retry lets the termination go on.
    - Give the NodePool a terminationGracePeriod, which bounds the wait on the nodes that it makes from then on.
  unsafe:
    - Stripping the finalizers of the Node and the NodeClaim makes Karpenter skip the wait for every other volume too.
  upstream: https://github.com/kubernetes-sigs/karpenter/issues/1684
